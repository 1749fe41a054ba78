"""How long jobs tell a caller what they are doing."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from typing import TypeVar

from finalist.bars import Step, drawing

Item = TypeVar("Item")

_listener: ContextVar[Callable[[str], None] | None] = ContextVar("listener", default=None)
_steps: ContextVar[list[Step] | None] = ContextVar("steps", default=None)


def announce(message: str) -> None:
    """Pass `message` to whoever listens."""
    if listener := _listener.get():
        listener(message)


@contextmanager
def working(caption: str, total: int | None = None) -> Iterator[Step]:
    """Tell whoever watches that this step is in hand until the block ends."""
    step, steps = Step(caption, total), _steps.get()
    steps = [] if steps is None else steps
    steps.append(step)
    try:
        yield step
    finally:
        steps.remove(step)


def tracked(items: Iterable[Item], caption: str, total: int | None = None) -> Iterator[Item]:
    """Yield the items. Each counts as done when the next is asked for."""
    if total is None and isinstance(items, Sized):
        total = len(items)
    with working(caption, total) as step:
        for item in items:
            yield item
            step.done += 1


@contextmanager
def listening(listener: Callable[[str], None]) -> Iterator[None]:
    """Send the announcements made inside the block to `listener`."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


@contextmanager
def watching() -> Iterator[list[Step]]:
    """Yield a list that always holds the steps in hand inside the block, the outermost first."""
    steps: list[Step] = []
    token = _steps.set(steps)
    try:
        yield steps
    finally:
        _steps.reset(token)


@contextmanager
def showing_progress() -> Iterator[None]:
    """Draw the steps of the block once it has run for a second, on a terminal or in a notebook."""
    on_screen = sys.stderr is not None and (sys.stderr.isatty() or "ipykernel" in sys.modules)
    if not on_screen or _steps.get() is not None:
        yield
        return
    with watching() as steps, drawing(steps):
        yield


@contextmanager
def progress_bar(shown: bool = True) -> Iterator[Callable[[str, int, int], None]]:
    """Yield a function of (caption, done, total), for a job whose total changes as it goes."""
    with showing_progress() if shown else nullcontext(), working("") as step:

        def show(caption: str, done: int, total: int) -> None:
            step.caption, step.done, step.total = caption, done, total

        yield show
