"""A kernel fit as plain values and arrays. A change here needs a new format version."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from finalist.arrays import Array
from finalist.files import sparse_record
from finalist.files.sparse_record import as_plain
from finalist.models.sparse.encoding import Encoding
from finalist.models.sparse.kernels.basis import Basis
from finalist.models.sparse.kernels.fitting import KernelFit, KernelSettings
from finalist.models.sparse.kernels.kernel import Kernel, Kernels, named_kernels


def to_record(fit: KernelFit) -> tuple[dict[str, Any], dict[str, Array]]:
    basis = fit.basis
    linear, arrays = sparse_record.to_record(fit.linear)
    # The default kernels are spelt out, since a later release may have others.
    settings = fit.settings._replace(kernels=fit.settings.kernels or list(basis.kernels.values()))
    record = {
        "settings": as_plain(settings._asdict()),
        "encoding": as_plain(basis.encoding),
        "linear": linear,
    }
    own = {
        "centres": basis.centres,
        "factors": basis.factors,
        "landmarks": basis.landmarks,
        "projections": np.hstack(basis.projections),
    }
    return record, arrays | {name: np.ascontiguousarray(values) for name, values in own.items()}


def from_record(record: dict[str, Any], arrays: dict[str, Array]) -> KernelFit:
    linear = sparse_record.from_record(record["linear"], arrays)
    kernels = _kernels(record["settings"]["kernels"])
    basis = Basis(
        named_kernels(kernels),
        Encoding(**record["encoding"]),
        arrays["centres"],
        arrays["factors"],
        arrays["landmarks"],
        np.hsplit(arrays["projections"], linear.model.groups.starts[1:-1]),
    )
    return KernelFit(KernelSettings(**{**record["settings"], "kernels": kernels}), basis, linear)


def _kernels(record: Any) -> Kernels:
    if isinstance(record, Mapping):
        return {name: Kernel(**fields) for name, fields in record.items()}
    return [Kernel(**fields) for fields in record]
