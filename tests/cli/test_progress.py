import os
import subprocess
import sys

import pytest

from finalist.progress import tracked, watching, working
from tests.cli.terminal import on_a_terminal

# Each step lasts until the test sends a line.
JOB = """
import sys
import finalist.bars
from finalist.cli.running import command, note
from finalist.progress import tracked

finalist.bars.PATIENCE = float(sys.argv[1])

@command
def job():
    for _ in tracked("ab", "[bold]模型 \\x1b[2J"):
        sys.stdin.readline()
    note("[red]a note")
    print("the result")

job()
"""
WIPE = "\x1b[2K"


def test_tracked_counts_for_whoever_watches():
    with watching() as steps, working("outer"):
        seen = [
            (item, [(step.caption, step.done, step.total) for step in steps])
            for item in tracked("ab", "inner")
        ]
    assert seen == [
        ("a", [("outer", 0, None), ("inner", 0, 2)]),
        ("b", [("outer", 0, None), ("inner", 1, 2)]),
    ]
    assert steps == []


def test_tracked_is_lazy_and_needs_no_watcher_or_length():
    source = iter(range(5))
    assert next(tracked(source, "items")) == 0
    assert list(tracked(source, "items")) == [1, 2, 3, 4]


def test_a_step_that_is_left_early_ends():
    with watching() as steps:
        for _ in tracked(iter("abc"), "items", total=3):
            assert steps[0].total == 3
            break
        assert steps == []


@pytest.mark.parametrize("piped", [False, True])
def test_bars_show_names_as_text_and_are_wiped_before_any_output(piped):
    streams = {"stdout": subprocess.PIPE} if piped else {}
    with on_a_terminal([sys.executable, "-c", JOB, 0], **streams) as terminal:
        for done in range(2):
            terminal.wait_for(rf"\[bold\]模型 \\x1b\[2J .*{done}/2")
            terminal.type("\n")
        assert terminal.finish() == 0
        if piped:
            assert terminal.process.stdout.read() == b"the result\n"
    assert f"{WIPE}[red]a note" in terminal.raw
    assert ("the result" in terminal.text) != piped
    assert terminal.raw.rfind("\x1b[?25h") > terminal.raw.rfind("\x1b[?25l")  # the cursor is back


def test_a_short_job_draws_nothing():
    with on_a_terminal([sys.executable, "-c", JOB, "inf"], stdin=subprocess.DEVNULL) as terminal:
        terminal.finish()
    assert terminal.raw.splitlines() == ["[red]a note", "the result"]


def test_nothing_is_drawn_into_a_pipe():
    slow = JOB.replace("sys.stdin.readline()", "import time; time.sleep(0.3)")
    coloured = os.environ | {"FORCE_COLOR": "1", "TERM": "xterm"}
    done = subprocess.run([sys.executable, "-c", slow, "0"], capture_output=True, env=coloured)
    assert (done.stdout, done.stderr) == (b"the result\n", b"[red]a note\n")


def test_a_command_that_waits_for_its_input_says_so(tmp_path):
    os.mkfifo(pipe := tmp_path / "slow.csv")
    with on_a_terminal([sys.executable, "-m", "finalist", "select", pipe, "--scores"]) as terminal:
        terminal.wait_for(r"\d:\d\d")
        pipe.write_text("a,b\n" + "1,0\n" * 30)
        assert terminal.finish() == 0
    assert f"{WIPE}Pick a" in terminal.raw


def test_a_race_draws_its_bar():
    race = "import finalist; finalist.race([lambda rows: [int(input())]] * 1, [0])"
    with on_a_terminal([sys.executable, "-c", race]) as terminal:
        terminal.wait_for("1 still in .*0/1")
        terminal.type("1\n")
        assert terminal.finish() == 0
