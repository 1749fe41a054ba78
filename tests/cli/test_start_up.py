"""What a fresh process loads and compiles."""

import os
import subprocess
import sys

import pytest

HEAVY = {"numba", "sklearn", "matplotlib", "jinja2", "scipy.stats"}


def finalist(*arguments, flags=(), **environment):
    command = [sys.executable, *flags, "-m", "finalist", *map(str, arguments)]
    return subprocess.run(
        command, capture_output=True, text=True, check=True, env=os.environ | environment
    )


def modules_loaded(*arguments):
    lines = finalist(*arguments, flags=["-X", "importtime"]).stderr.splitlines()
    return {line.rpartition("|")[2].strip() for line in lines}


def test_help_loads_no_numerical_library():
    loaded = modules_loaded("--help")
    assert "typer" in loaded
    assert not loaded & {"numpy", "polars", *HEAVY}


@pytest.mark.parametrize("values", [[0, 1], [0.5, 7]])
def test_select_loads_nothing_heavy(values, write):
    loaded = modules_loaded("select", write({"a": values * 20, "b": values[::-1] * 20}), "--scores")
    assert "polars" in loaded
    assert not loaded & HEAVY


def test_only_the_first_fit_compiles_and_only_what_it_needs(write, tmp_path, random):
    file = write({name: random.normal(size=30) for name in "yab"})
    arguments = "fit", file, "--target", "y", "--save", tmp_path / "m"
    settings = {"NUMBA_CACHE_DIR": str(tmp_path / "cache"), "NUMBA_DEBUG_CACHE": "1"}
    first, second = finalist(*arguments, **settings), finalist(*arguments, **settings)
    assert first.stderr.count("Compiling") == 1
    assert len(list(tmp_path.rglob("*follow*.nbc"))) == 1
    assert "data saved" in first.stdout
    assert "data saved" not in second.stdout
    assert "Compiling" not in second.stderr
    assert not modules_loaded("predict", tmp_path / "m", file) & HEAVY
