"""Results as strict JSON: infinity is the string "inf", and an absent figure is null."""

import json
import math
from dataclasses import asdict, is_dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from finalist.reports.fit_report import FitReport


def as_json(result: Any) -> str:
    return json.dumps(_strict(result), indent=2, allow_nan=False)


def fit_summary(report: "FitReport") -> dict[str, Any]:
    """The keys of a Selection speak of the hold-out if there is one, else of cross-validation."""
    fit, selection, model = report.fit, report.fit.selection, report.fit.model
    assert selection is not None  # a command always picks its own α
    evidence, null = fit.holdout or (selection, selection.candidates[0].estimate)
    return {
        **asdict(evidence),
        "without_features": null,
        "cross_validation": selection if fit.holdout else None,
        "target": report.target,
        "family": model.family,
        "classes": None if model.classes is None else model.classes.tolist(),
        "training_rows": fit.rows,
        "outputs": model.outputs,
        "penalty": type(fit.objective.penalty).__name__,
        fit.objective.penalty.scale.name: fit.alpha,
        "gap": fit.gap,
        "intercept": np.asarray(model.intercept).tolist(),
        "exact": fit.exact,
        "groups": model.kept() if report.kernel_weights is None else None,
        "kernel_weights": report.kernel_weights,
        "curves": report.curves,
        "centres": report.centres,
        "stability": fit.stability_by_name(),
    }


def _strict(value: Any) -> Any:
    if is_dataclass(value) and not isinstance(value, type):
        return _strict(asdict(value))
    if isinstance(value, dict):
        return {key: _strict(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(each) for each in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    return value
