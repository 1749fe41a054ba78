"""How the solver's functions are compiled, and kept in Numba's disk cache."""

from collections.abc import Callable
from functools import cache, wraps
from hashlib import sha256
from inspect import isfunction
from pathlib import Path
from threading import Lock
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.extending import overload_method, register_jitable

from finalist.progress import announce

Function = TypeVar("Function", bound=Callable[..., Any])
Interface = TypeVar("Interface", bound=type)

# Sums may be reordered, which vectorises them. NaN and infinity keep their meaning.
_OPTIONS = {"fastmath": {"reassoc", "contract", "nsz"}, "error_model": "numpy"}
_INNER_OPTIONS = {**_OPTIONS, "no_cfunc_wrapper": True}
_LEAF_OPTIONS = {**_INNER_OPTIONS, "_nrt": False}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls."""
    return _cached(function, _INNER_OPTIONS)


def bare_kernel(function: Function) -> Function:
    """As `kernel`, for one that neither makes nor returns an array."""
    return _cached(function, _LEAF_OPTIONS)


def _cached(function: Function, options: dict[str, Any]) -> Function:
    # Numba checks only the kernel's own file for changes, and not the code that it calls.
    function.__qualname__ += f"_{_source_hash()}"
    return cast(Function, numba.njit(function, cache=True, nogil=True, **options))


def inner(function: Function) -> Function:
    """Let kernels call a function."""
    return cast(Function, register_jitable(**_INNER_OPTIONS)(function))


def leaf(function: Function) -> Function:
    """As `inner`, for one that neither makes nor returns an array: its slices then cost nothing."""
    return cast(Function, numba.njit(function, no_cpython_wrapper=True, **_LEAF_OPTIONS))


def inlined(function: Function) -> Function:
    """As `leaf`, for one that mostly calls others: Numba optimises those anew at each level."""
    return cast(Function, numba.njit(function, inline="always", **_LEAF_OPTIONS))


def interface(protocol: Interface) -> Interface:
    """Let kernels call the protocol's methods on any NamedTuple that has them.

    Unlike jitclasses and functions passed as arguments, such tuples load from the disk cache.
    Each method is a `leaf`.
    """
    for name, member in vars(protocol).items():
        if isfunction(member) and not name.startswith("_"):
            _expose(member)
    return protocol


def _expose(method: Callable[..., Any]) -> None:
    name = method.__name__

    @wraps(method)  # Numba matches a call's arguments against this signature
    def implementation(self: Any, *arguments: Any) -> Any:
        return getattr(self.instance_class, name)

    # Inlined, since passing a tuple of arrays takes longer than most methods do.
    options = {"strict": False, "jit_options": {**_LEAF_OPTIONS, "forceinline": True}}
    overload_method(numba.types.BaseNamedTuple, name, **options)(implementation)


@cache
def _source_hash() -> str:
    sources = sorted(Path(__file__).parent.rglob("*.py"))
    return sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:12]


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Explain the wait, once in a process."""

    given = Lock()

    def on_start(self, started: Any) -> None:
        module = started.data["dispatcher"].py_func.__module__ or ""  # a jitclass's parts have none
        if module.startswith(__package__) and self.given.acquire(blocking=False):
            announce("Compiling the solver for this kind of fit; later runs skip this.")

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
