"""How long jobs tell a caller what they are doing."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")

_listener: ContextVar[Callable[[str], None] | None] = ContextVar("listener", default=None)


def announce(message: str) -> None:
    """Pass `message` to whoever listens."""
    if listener := _listener.get():
        listener(message)


@contextmanager
def listening(listener: Callable[[str], None]) -> Iterator[None]:
    """Send the announcements made inside the block to `listener`."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


@contextmanager
def progress_bar(shown: bool = True) -> Iterator[Callable[[str, int, int], None]]:
    """Yield a function of (caption, done, total), which draws only on a terminal."""
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    hidden = not (shown and (console.is_terminal or console.is_jupyter))
    with Progress(console=console, transient=True, disable=hidden, redirect_stdout=False) as bar:
        task = bar.add_task("")
        yield lambda caption, done, total: bar.update(
            task, description=caption, completed=done, total=total
        )


def tracked(items: Iterable[Item], caption: str, total: int | None = None) -> Iterator[Item]:
    yield from items
