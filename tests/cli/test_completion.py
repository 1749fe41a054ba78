"""Tab in real shells, and the examples in --help."""

import os
import shlex
import subprocess
import sys

import pytest
from typer.main import get_command

from finalist.cli import app
from tests.cli.terminal import on_a_terminal

CASES = {
    "finalist sel": "select",
    "finalist fit --rep": "--report",
    "finalist fit --family pois": "poisson",
    "finalist select resu": "results.csv",
    "finalist fit --groups resu": "results.csv",
}
SHELLS = {"bash": (["--norc"], ""), "zsh": (["-f"], "autoload compinit; compinit -u -D; ")}


@pytest.fixture
def home(tmp_path, monkeypatch):
    """A folder with the command on PATH, and a file to complete."""
    (tmp_path / "finalist").write_text(
        f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -m finalist "$@"\n'
    )
    (tmp_path / "finalist").chmod(0o755)
    (tmp_path / "results.csv").touch()
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    for name in ("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    return tmp_path


@pytest.mark.parametrize("shell", SHELLS)
def test_tab_completes(shell, program, home):
    flags, setup = SHELLS[shell]
    with on_a_terminal([program(shell), *flags, "-i"], cwd=home) as terminal:
        terminal.type(f'{setup}eval "$(finalist --show-completion)"; echo ready$?\n')
        terminal.wait_for("ready0")
        for number, (typed, word) in enumerate(CASES.items()):
            terminal.type(f"{typed}\t\x01echo got$(({number})) \n")  # Ctrl-A: to the line's start
            terminal.wait_for(rf"got{number} finalist.*\n")
            assert f"got{number} {typed.rpartition(' ')[0]} {word}" in terminal.text


def test_fish_completes(program, home):
    asked = "; ".join(f"complete --do-complete '{typed}'" for typed in CASES)
    script = f"finalist --show-completion | source; {asked}"
    done = subprocess.run([program("fish"), "-c", script], cwd=home, capture_output=True, text=True)
    assert [line.split("\t")[0] for line in done.stdout.splitlines()] == [*CASES.values()]


@pytest.mark.parametrize("name", get_command(app).commands)
def test_help_gives_examples_that_parse(name, run):
    lines = [line.strip() for line in run(name, "--help").stdout.splitlines()]
    examples = [shlex.split(line)[2:] for line in lines if line.startswith(f"finalist {name} ")]
    assert examples
    for arguments in examples:
        get_command(app).commands[name].make_context(name, arguments)
