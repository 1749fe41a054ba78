"""The saved-model format: arrays in a safetensors file, and all else as JSON in its header."""

import json
import os
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save as serialise

from finalist import __version__
from finalist.arrays import Array
from finalist.atomic import write_atomically
from finalist.errors import InputError
from finalist.files import expansion_record, kernel_record, sparse_record
from finalist.models.sparse.expansions.fitting import ExpandedFit
from finalist.models.sparse.kernels.fitting import KernelFit
from finalist.models.sparse.tuning import SparseFit

if TYPE_CHECKING:
    from finalist.models.sparse.tuned import TunedEstimator

FORMAT_VERSION = 1
Fit: TypeAlias = SparseFit | KernelFit | ExpandedFit
_KINDS = {SparseFit: "sparse", KernelFit: "kernels", ExpandedFit: "expanded"}
_RECORDS: dict[str, Any] = {
    "sparse": sparse_record,
    "kernels": kernel_record,
    "expanded": expansion_record,
}


def save(model: Any, path: str | os.PathLike[str]) -> None:
    """Write a fitted model of finalist's own. A failure leaves any older file as it was."""
    fit = getattr(model, "fit_", model)
    if not isinstance(fit, Fit):
        name = type(model).__name__
        if hasattr(model, "_adopt"):
            raise InputError(f"This {name} is not fitted.", "Call its fit method first.")
        raise InputError(f"A {name} cannot be saved: it is not one of finalist's own plain models.")
    kind = _KINDS[type(fit)]
    record, arrays = _RECORDS[kind].to_record(fit)
    header = json.dumps({"kind": kind, "written_by": __version__, **record})
    metadata = {"finalist": str(FORMAT_VERSION), "model": header, "sha256": _digest(header, arrays)}
    write_atomically(path, serialise(arrays, metadata))


def load(path: str | os.PathLike[str]) -> "TunedEstimator":
    """Read what `save` or `finalist fit --save` wrote. Nothing in the file is run."""
    fit = load_fit(path)
    from finalist.models.sparse import estimators
    from finalist.models.sparse.kernels import estimators as kernels

    return kernels.estimator_of(fit) if isinstance(fit, KernelFit) else estimators.estimator_of(fit)


def load_fit(path: str | os.PathLike[str]) -> Fit:
    """As `load`, without the wait for scikit-learn."""
    with Path(path).open("rb") as file:
        ours = b'"__metadata__"' in file.read(64)
    damaged = InputError(f"{path} is cut off or damaged.", "Copy it again, or fit it again.")
    foreign = InputError(f"{path} is not a finalist model.", "Make one with finalist fit --save.")
    try:
        with safe_open(path, "numpy") as tensors:
            metadata = tensors.metadata() or {}
            if "finalist" not in metadata:
                raise foreign
            if metadata["finalist"] != str(FORMAT_VERSION):
                raise InputError(
                    f"{path} has format version {metadata['finalist']}; "
                    f"this finalist reads version {FORMAT_VERSION}.",
                    "Upgrade finalist.",
                )
            arrays = {name: tensors.get_tensor(name) for name in tensors.keys()}  # noqa: SIM118
    except SafetensorError:
        raise (damaged if ours else foreign) from None
    header = metadata.get("model", "")
    if metadata.get("sha256") != _digest(header, arrays):
        raise damaged
    try:
        record = json.loads(header)
        fit: Fit = _RECORDS[record["kind"]].from_record(record, arrays)
    except (KeyError, TypeError, ValueError) as error:
        raise damaged from error
    return fit


def _digest(header: str, arrays: dict[str, Array]) -> str:
    digest = sha256(header.encode())
    for name in sorted(arrays):
        digest.update(np.ascontiguousarray(arrays[name]).tobytes())
    return digest.hexdigest()
