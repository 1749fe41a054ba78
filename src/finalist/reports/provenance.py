"""What is needed to reproduce a result."""

import hashlib
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple, Self

from finalist import __version__
from finalist.errors import printable
from finalist.reports.figures import shortened
from finalist.reports.parts import Block, Code, Pairs, Prose, Section

_LIBRARIES = ("numpy", "scipy")  # their random streams and special functions set the figures
_LONGEST_VALUE = 300


class Input(NamedTuple):
    name: str
    sha256: str | None
    """None for a pipe, which cannot be read twice."""

    @classmethod
    def of(cls, path: Path, content: bytes | None = None) -> Self:
        """`content` is what came through `path`, if that is a pipe and its bytes were kept."""
        if content is not None:
            return cls(str(path), hashlib.sha256(content).hexdigest())
        if str(path) == "-" or path.is_fifo() or path.is_char_device():
            return cls(str(path), None)
        with path.open("rb") as file:
            return cls(str(path), hashlib.file_digest(file, "sha256").hexdigest())


def files_in(inputs: Iterable[str | os.PathLike[str] | None]) -> list[Path]:
    """A folder stands for the files in it, bar hidden ones and earlier reports."""
    files: list[Path] = []
    for path in (Path(each) for each in inputs if each is not None):
        files += _files_under(path) if path.is_dir() else [path]
    return list(dict.fromkeys(files))


def _files_under(folder: Path) -> list[Path]:
    return [
        path
        for path in sorted(folder.rglob("*"))
        if path.is_file()
        and path.suffix.lower() not in (".html", ".htm")
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    ]


def provenance(
    inputs: Sequence[Input], options: Mapping[str, Any], command: str | None = None
) -> Section:
    blocks: list[Block] = [Code(printable(command))] if command else []
    hashes = [(printable(name), sha256 or "unknown: it was piped in") for name, sha256 in inputs]
    if hashes:
        blocks.append(Pairs("Inputs, with their SHA-256", hashes))
    elif not command:
        blocks.append(Prose(["The data came from memory, and no file was named as its source."]))
    if options:
        blocks.append(Pairs("Options", [(name, _text(value)) for name, value in options.items()]))
    versions = [("finalist", __version__), *((name, version(name)) for name in _LIBRARIES)]
    return Section("To reproduce it", [*blocks, Pairs("Versions", versions)])


def _text(value: Any) -> str:
    """An object's address changes from run to run, so it is left out."""
    text = re.sub(r" at 0x[0-9A-Fa-f]+", "", re.sub(r"\n\s*", " ", str(value)))
    return shortened(printable(text), _LONGEST_VALUE)
