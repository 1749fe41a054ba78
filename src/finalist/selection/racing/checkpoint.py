"""A race's finished evaluations, kept in a file that is only ever added to.

The first line is a JSON object that says which race this is. Each later line holds a candidate's
name, some rows, and its values on them; a null takes back an earlier value.
"""

import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from finalist.atomic import write_atomically
from finalist.errors import InputError

FORMAT_VERSION = 1
_MARK = "finalist race"


class Checkpoint:
    """With no path it keeps nothing. `identity` must match that of an existing file."""

    def __init__(self, path: str | os.PathLike[str] | None, identity: dict[str, Any]) -> None:
        self._path = None if path is None else Path(path)
        self._header = {_MARK: FORMAT_VERSION, **identity}

    def resume(self) -> Iterator[tuple[str, list[int], list[float]]]:
        """Yield what is recorded, or start the file."""
        path = self._path
        if path is None:
            return
        if not path.exists() or path.stat().st_size == 0:
            write_atomically(path, _line(self._header))
        content = path.read_bytes()
        *lines, torn = content.split(b"\n")
        self._check_header(lines[0] if lines else b"")
        for number, line in enumerate(lines[1:], 2):
            try:
                record = json.loads(line)
                yield record["candidate"], record["rows"], record["values"]
            except (ValueError, KeyError, TypeError):
                problem = f"Line {number} of {path} is damaged."
                raise InputError(problem, "Delete that line; the rest will be used.") from None
        if torn:  # a write that a crash cut short
            os.truncate(path, len(content) - len(torn))

    def record(self, candidate: str, rows: list[int], values: Sequence[float | None]) -> None:
        if self._path is not None:
            with self._path.open("ab") as file:
                file.write(_line({"candidate": candidate, "rows": rows, "values": values}))
                file.flush()
                os.fsync(file.fileno())

    def _check_header(self, line: bytes) -> None:
        try:
            header = json.loads(line)
            version = header[_MARK]
        except (ValueError, KeyError, TypeError):
            problem = f"{self._path} exists, and is not a race's checkpoint."
            raise InputError(problem, "Choose another name.") from None
        if version != FORMAT_VERSION:
            raise InputError(f"{self._path} has format version {version}.", "Upgrade finalist.")
        if changed := [key for key, value in self._header.items() if header.get(key) != value]:
            raise InputError(
                f"{self._path} is of another race: it differs in its {' and '.join(changed)}.",
                "Undo that change to resume, or name a new checkpoint.",
            )


def _line(record: dict[str, Any]) -> bytes:
    return json.dumps(record).encode() + b"\n"
