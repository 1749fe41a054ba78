"""Draw the steps of a long job on standard error."""

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass, field
from threading import Event, RLock, Thread
from typing import TYPE_CHECKING, Any, TextIO, cast

from finalist.errors import printable

if TYPE_CHECKING:
    from rich.live import Live
    from rich.table import Table

PATIENCE = 1.0
"""How many seconds a job may be silent before its bars appear."""
_TICK = 0.1


@dataclass(eq=False)
class Step:
    """Some work in hand. `total` is None where it cannot be counted."""

    caption: str
    total: int | None = None
    done: int = 0
    began: float = field(default_factory=time.monotonic)


@contextmanager
def drawing(steps: list[Step]) -> Iterator[None]:
    """Show whatever `steps` holds, from a thread, so that one long call does not freeze it."""
    bars = _Bars(steps)
    painter = Thread(target=bars.paint, daemon=True)
    with ExitStack() as stack:
        if sys.stderr.isatty():  # and not a notebook, where bars have a place of their own
            stack.enter_context(redirect_stdout(cast(TextIO, _Wiping(sys.stdout, bars))))
            stack.enter_context(redirect_stderr(cast(TextIO, _Wiping(sys.stderr, bars))))
        painter.start()
        try:
            yield
        finally:
            bars.finished.set()
            painter.join()


class _Bars:
    def __init__(self, steps: list[Step]) -> None:
        self.finished = Event()
        self._steps, self._screen, self._lock = steps, sys.stderr, RLock()
        self._idle = Step("Working")
        self._last_output = self._idle.began
        self._live: Live | None = None

    def paint(self) -> None:
        while not self.finished.wait(_TICK):
            with self._lock:
                if time.monotonic() - self._last_output >= PATIENCE:
                    self._draw()
        with self.wiped():
            pass

    @contextmanager
    def wiped(self) -> Iterator[None]:
        with self._lock:
            if live := self._live:
                self._live = None
                live.stop()
            yield
            self._last_output = time.monotonic()

    def _draw(self) -> None:
        from rich.console import Console
        from rich.live import Live

        if self._live is None:
            self._live = Live(
                console=Console(file=self._screen),
                auto_refresh=False,
                transient=True,
                redirect_stdout=False,
                redirect_stderr=False,
            )
            self._live.start()
        self._live.update(_table(self._steps.copy() or [self._idle]), refresh=True)


def _table(steps: list[Step]) -> "Table":
    from rich.progress_bar import ProgressBar
    from rich.table import Table
    from rich.text import Text

    table = Table.grid(padding=(0, 1))
    for step in steps:
        count = f"{step.done:,}/{step.total:,}" if step.total else f"{step.done or ''}"
        minutes, seconds = divmod(int(time.monotonic() - step.began), 60)
        table.add_row(
            Text(printable(step.caption), no_wrap=True, overflow="ellipsis"),  # never markup
            ProgressBar(step.total, step.done, width=24),
            count,
            f"{minutes}:{seconds:02}",
        )
    return table


class _Wiping:
    """A stream that takes the bars off the screen before it writes.

    Rich's own redirection would send results to standard error, and wrap their lines.
    """

    def __init__(self, stream: TextIO, bars: _Bars) -> None:
        self._stream, self._bars = stream, bars

    def write(self, text: str) -> int:
        with self._bars.wiped():
            return self._stream.write(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)
