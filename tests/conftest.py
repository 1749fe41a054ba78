import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from typer.testing import CliRunner

from finalist.cli import app

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets, which is kept outside the project."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        stop = pytest.fail if os.environ.get("FINALIST_REQUIRE_DATA") else pytest.skip
        stop("the public data sets are not in ../shared/data")
    return folder


@pytest.fixture
def random():
    return np.random.default_rng(20)


@pytest.fixture
def run():
    """Run a command, and check its exit status."""

    def run(*arguments, status=0):
        result = CliRunner().invoke(app, [str(each) for each in arguments], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture
def run_json(run):
    def refuse(constant):
        raise AssertionError(f"{constant} is not strict JSON")

    return lambda *arguments, status=0: json.loads(
        run(*arguments, "--json", status=status).stdout, parse_constant=refuse
    )


@pytest.fixture
def write(tmp_path):
    """Write text, bytes or a mapping of columns to a file, and return its path."""

    def write(content, name="table.csv"):
        if isinstance(content, dict):
            rows = [content, *zip(*content.values(), strict=True)]
            content = "".join(",".join(map(str, row)) + "\n" for row in rows)
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture(scope="session")
def program():
    """Find a program on PATH, or skip the test."""

    def find(name):
        stop = pytest.fail if os.environ.get("FINALIST_REQUIRE_PROGRAMS") else pytest.skip
        return shutil.which(name) or stop(f"{name} is not installed")

    return find


def assert_alike(found, expected, place=""):
    """Nested results that differ only by the order of their sums."""
    if isinstance(expected, dict):
        assert found.keys() == expected.keys(), place
        for key in expected:
            assert_alike(found[key], expected[key], f"{place}.{key}")
    elif isinstance(expected, list | tuple):
        for position, pair in enumerate(zip(found, expected, strict=True)):
            assert_alike(*pair, f"{place}[{position}]")
    elif isinstance(expected, float):
        assert found == pytest.approx(expected, rel=1e-5, abs=1e-9), place
    else:
        assert found == expected, place
