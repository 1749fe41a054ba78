"""Find what is to be shown in whatever a caller passed."""

from typing import Any

from finalist.errors import InputError
from finalist.reports.fit_report import FitReport, Fitted
from finalist.selection.result import Selection


def selection_of(result: Any) -> Selection:
    if isinstance(result, Selection):
        return result
    if hasattr(result, "selection_"):
        return picked(result.selection_)
    raise _refusal(result, "a Selection, or a fitted model with selection_")


def picked(selection: Selection | None) -> Selection:
    if selection is None:
        raise InputError(
            "This model was not picked from a list.", "Leave out `alpha=`, and fit it again."
        )
    return selection


def fit_report_of(result: Any) -> FitReport:
    fit = getattr(result, "fit_", result)
    if isinstance(fit, FitReport):
        return fit
    if isinstance(fit, Fitted):
        return FitReport.of(fit)
    raise _refusal(result, "a fitted sparse or kernel model")


def _refusal(result: Any, wanted: str) -> InputError:
    fitted = any(name.endswith("_") for name in getattr(result, "__dict__", ()))
    remedy = "Call its fit method first." if hasattr(result, "fit") and not fitted else ""
    return InputError(f"This takes {wanted}; got a {type(result).__name__}.", remedy)
