"""A program on a pseudo-terminal."""

import os
import re
import select
import subprocess
from contextlib import contextmanager

import pytest

pty = pytest.importorskip("pty")
_HUNG = 120  # seconds of silence


class Terminal:
    def __init__(self, process, screen):
        self.process, self._screen, self._seen = process, screen, b""

    @property
    def raw(self):
        return self._seen.decode(errors="replace")

    @property
    def text(self):
        return re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", self.raw)

    def type(self, keys):
        os.write(self._screen, keys.encode())

    def wait_for(self, pattern):
        while not re.search(pattern, self.text):
            assert self._read(), f"{pattern!r} never showed in {self.text!r}"

    def finish(self):
        while self._read():
            pass
        return self.process.wait()

    def _read(self):
        assert select.select([self._screen], [], [], _HUNG)[0], f"hung after {self.text!r}"
        try:
            more = os.read(self._screen, 4096)
        except OSError:  # Linux's way to say that the other end has closed
            return False
        self._seen += more
        return bool(more)


@contextmanager
def on_a_terminal(command, environment=(), **streams):
    screen, device = pty.openpty()
    settings = {"TERM": "xterm", "COLUMNS": "100", "PYTHONUTF8": "1", **dict(environment)}
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], device) | streams
    arguments = [str(each) for each in command]
    with subprocess.Popen(
        arguments, env=os.environ | settings, start_new_session=True, **streams
    ) as process:
        os.close(device)
        try:
            yield Terminal(process, screen)
        finally:
            process.kill()
            os.close(screen)
