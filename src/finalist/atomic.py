"""Write a file whole or not at all, and never over an input."""

import os
import shutil
from pathlib import Path
from uuid import uuid4

from finalist.errors import InputError


def check_destination(path: Path | None, *inputs: Path | None) -> None:
    """Refuse, before any work is done, a place that cannot or must not be written."""
    if path is None:
        return
    if path.is_dir() or not path.resolve().parent.is_dir():
        raise InputError(f"Cannot write {path}: it must be a file in a folder that exists.")
    if path.is_file() and any(each and each.exists() and path.samefile(each) for each in inputs):
        raise InputError(f"{path} is an input, and would be overwritten.", "Choose another name.")


def write_atomically(path: str | os.PathLike[str], content: bytes) -> None:
    """Replace the file at `path` in one step, so that a failure leaves the old one as it was."""
    if Path(path).is_char_device() or Path(path).is_fifo():
        Path(path).write_bytes(content)  # a rename would put a plain file in its place
        return
    target = Path(path).resolve()
    draft = target.with_name(f".{uuid4().hex}.part")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from error
    finally:
        draft.unlink(missing_ok=True)
