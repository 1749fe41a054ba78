"""Pick one model from an ordered list, and say how far the pick can be trusted."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from finalist import bounds as bounds
    from finalist.errors import ConvergenceWarning as ConvergenceWarning
    from finalist.errors import DataWarning as DataWarning
    from finalist.errors import InputError as InputError
    from finalist.errors import PredictorError as PredictorError
    from finalist.files.saved import load as load
    from finalist.files.saved import save as save
    from finalist.models.search import Search as Search
    from finalist.reports.plots.candidates import plot_candidates as plot_candidates
    from finalist.reports.plots.costs import plot_costs as plot_costs
    from finalist.reports.plots.path import plot_cross_validation as plot_cross_validation
    from finalist.reports.plots.path import plot_groups as plot_groups
    from finalist.reports.plots.path import plot_path as plot_path
    from finalist.reports.report import Report as Report
    from finalist.reports.report import report as report
    from finalist.risk.evaluate import evaluate as evaluate
    from finalist.risk.losses import cost_matrix as cost_matrix
    from finalist.risk.losses import pinball as pinball
    from finalist.risk.table import LossTable as LossTable
    from finalist.selection.confidence import ConfidenceSet as ConfidenceSet
    from finalist.selection.confidence import confidence_set as confidence_set
    from finalist.selection.planning import plan as plan
    from finalist.selection.planning import plan_from_pilot as plan_from_pilot
    from finalist.selection.racing.outcome import Race as Race
    from finalist.selection.racing.race import race as race
    from finalist.selection.result import Selection as Selection
    from finalist.selection.rule import erm as erm
    from finalist.selection.select import select as select

__version__ = "0.1.0"

# Names load on first use, so that a command pays only for the libraries that it needs.
_HOMES = {
    "ConfidenceSet": "selection.confidence",
    "ConvergenceWarning": "errors",
    "DataWarning": "errors",
    "InputError": "errors",
    "LossTable": "risk.table",
    "PredictorError": "errors",
    "Race": "selection.racing.outcome",
    "Report": "reports.report",
    "Search": "models.search",
    "Selection": "selection.result",
    "confidence_set": "selection.confidence",
    "cost_matrix": "risk.losses",
    "erm": "selection.rule",
    "evaluate": "risk.evaluate",
    "load": "files.saved",
    "pinball": "risk.losses",
    "plan": "selection.planning",
    "plan_from_pilot": "selection.planning",
    "plot_candidates": "reports.plots.candidates",
    "plot_costs": "reports.plots.costs",
    "plot_cross_validation": "reports.plots.path",
    "plot_groups": "reports.plots.path",
    "plot_path": "reports.plots.path",
    "race": "selection.racing.race",
    "report": "reports.report",
    "save": "files.saved",
    "select": "selection.select",
}
__all__ = ["bounds", *_HOMES]


def __getattr__(name: str) -> Any:
    if name == "bounds":
        return import_module("finalist.bounds")
    if name not in _HOMES:
        raise AttributeError(f"module 'finalist' has no attribute {name!r}")
    return getattr(import_module(f"finalist.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(__all__)
