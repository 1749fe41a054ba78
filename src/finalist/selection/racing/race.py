"""The race itself."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from finalist.arrays import distinct_names, one_per_row
from finalist.bounds.arguments import checked_count, checked_delta, checked_tolerance
from finalist.errors import InputError
from finalist.progress import progress_bar
from finalist.risk.evaluate import first_positions, named_candidates
from finalist.risk.losses import LossLike, as_loss
from finalist.risk.measure import Measure
from finalist.risk.table import LossTable
from finalist.risk.target import Target
from finalist.selection.racing.examples import Examples
from finalist.selection.racing.ledger import Ledger
from finalist.selection.racing.outcome import Ending, Entries, Race, outcome
from finalist.selection.racing.standings import Standings


def race(
    candidates: Mapping[Any, Any] | Iterable[Any],
    X: Any,
    y: Any = None,
    *,
    loss: LossLike | None = None,
    positive: Any = None,
    range: tuple[float, float] | None = None,
    higher_is_better: bool = False,
    tolerance: float = 0.0,
    confidence: float = 0.95,
    budget: int | None = None,
    batch_size: int = 32,
    checkpoint: str | os.PathLike[str] | None = None,
    progress: bool = True,
    random_state: int = 0,
) -> Race:
    """Evaluate candidates batch by batch in a shuffled order, and drop those surely beaten.

    Parameters
    ----------
    candidates
        A list or mapping, in order of preference. Each is called with a batch of X's rows and
        returns one loss for each, or yields them one by one so that each is kept at once.
    X
        Independent rows: a list, an array or a data frame.
    y, loss, positive
        With these, candidates return predictions, as in `evaluate`.
    range
        The least and largest value that any row could have, unless the loss knows them.
        Without either, values must be 0 or 1.
    higher_is_better
        The candidates return scores.
    tolerance
        A candidate is dropped once it is surely worse than another by more than this. The race
        ends once the first still in is surely within this of all the others.
    budget
        The most evaluations, of one candidate on one row, to use in all.
    checkpoint
        A file that every finished evaluation is added to. The same call resumes from it, and
        the budget may be raised.
    progress
        Show a bar, where standard error is a terminal.
    """
    names, models = named_candidates(candidates)
    names, copy_of = distinct_names(names), first_positions(models)
    distinct = {names[j]: models[j] for j in dict.fromkeys(copy_of)}
    examples = _examples(X, y, loss, positive, distinct)
    measure = _measure(examples, range, higher_is_better)
    tolerance, delta = checked_tolerance(tolerance), checked_delta(confidence)
    full = examples.rows * len(distinct)
    allowed = full if budget is None else min(checked_count(budget, "budget", len(distinct)), full)
    batch_size = checked_count(batch_size, "batch_size")
    order = np.random.default_rng(random_state).permutation(examples.rows)
    ledger = Ledger(examples, distinct, measure, order, checkpoint)
    low, high = measure.loss_range
    standings = Standings(examples.rows, len(distinct), tolerance / (high - low), delta)

    ending: Ending | None = None
    with progress_bar(shown=progress) as show:
        while ending is None:
            alive, start = standings.alive, standings.rows
            rows = ledger.affordable(alive, order[start : start + batch_size], allowed)
            if len(rows) == 0 and start == 0:
                raise InputError(f"The checkpoint has already used the budget of {allowed:,}.")
            if len(rows) == 0:
                ending = "rows" if start == examples.rows else "budget"
                break
            most = min(allowed, ledger.paid + len(alive) * (examples.rows - start))
            for column in alive.tolist():
                show(f"{len(alive)} still in", ledger.paid, most)
                ledger.fill(column, rows)
            standings.add((measure.sign * ledger.values[np.ix_(rows, alive)] - low) / (high - low))
            ending = "settled" if len(distinct) > 1 and standings.settled() else None

    assumed = range is None and (examples.loss is None or not examples.loss.measure.range)
    table = LossTable(
        ledger.values[np.ix_(order[: standings.rows], standings.alive)],
        measure=replace(measure, assumed=assumed),
    )
    seen = np.arange(examples.rows)[:, None] < standings.seen
    means = np.where(seen, ledger.values[order], 0.0).sum(axis=0) / standings.seen
    entries = Entries(
        names, np.unique(copy_of, return_inverse=True)[1].tolist(), means.tolist(), ledger.paid
    )
    return outcome(entries, table, standings, tolerance, float(confidence), ending)


def _examples(
    X: Any, y: Any, loss: LossLike | None, positive: Any, models: dict[str, Any]
) -> Examples:
    if (y is None) != (loss is None):
        raise InputError("Give both y and `loss=`, or neither if the candidates return losses.")
    examples = Examples(X, None, None)
    if examples.rows == 0:
        raise InputError("X has no rows.")
    if loss is not None:
        return Examples(
            X, Target.checked(one_per_row(y, examples.rows, "y"), positive), as_loss(loss)
        )
    for name in (name for name, model in models.items() if not callable(model)):
        raise InputError(f"{name!r} cannot be called.", "For an estimator, give y and `loss=`.")
    return examples


def _measure(examples: Examples, declared: tuple[float, float] | None, higher: bool) -> Measure:
    if examples.loss is not None and higher:
        raise InputError("A loss is better when lower.", "Drop `higher_is_better=` or `loss=`.")
    own = Measure("score" if higher else "loss", higher)
    measure = (examples.loss.measure if examples.loss else own).within(declared)
    if measure.range is None:
        return replace(measure, range=(0.0, 1.0), pass_fail=True)
    if not measure.bounded:
        raise InputError(f"A race needs a range for the {measure.name}.", "Declare one: `range=`.")
    return measure
