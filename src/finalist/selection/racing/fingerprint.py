"""A hash of a value's content that stays the same from one process to the next."""

import json
from dataclasses import fields, is_dataclass
from functools import partial
from hashlib import sha256
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from finalist.errors import InputError


def fingerprint(value: Any) -> str:
    try:
        return sha256(json.dumps(value, default=_plain).encode()).hexdigest()
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(
            f"A checkpoint cannot recognise these rows or this loss again ({error}).",
            "Pass ids as X, and let the candidates look them up and return their own losses.",
        ) from error


def _plain(value: Any) -> Any:
    if isinstance(value, bytes):
        return sha256(value).hexdigest()
    if isinstance(value, set | frozenset):
        return sorted(map(fingerprint, value))
    if isinstance(value, partial):
        return [value.func, value.args, value.keywords]
    if isinstance(value, FunctionType):
        if value.__module__.startswith("finalist."):
            return "finalist"
        closure = [cell.cell_contents for cell in value.__closure__ or ()]
        return [value.__code__, value.__defaults__, closure]
    if isinstance(value, CodeType):
        return [value.co_code, value.co_consts, value.co_names]
    if hasattr(value, "tocsr"):
        matrix = value.tocsr()
        return [matrix.indptr, matrix.indices, matrix.data]
    if hasattr(value, "__array__"):
        array = np.asarray(value)
        return array.tolist() if array.dtype.kind in "OUS" else [array.shape, array.tobytes()]
    if is_dataclass(value):
        return [getattr(value, field.name) for field in fields(value)]
    if " at 0x" not in repr(value):
        return repr(value)
    return vars(value)
