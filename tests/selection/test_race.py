import shutil
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.linear_model import LogisticRegression

from finalist import InputError, LossTable, PredictorError, cost_matrix, race, select

ROWS = 600
LOSSES = np.random.default_rng(0).random((ROWS, 4)) < [0.6, 0.22, 0.2, 0.4]


class Meter:
    """Candidates that count their finished evaluations, and can break down after some."""

    def __init__(self, fail_after=np.inf, error=RuntimeError):
        self.paid, self.fail_after, self.error = Counter(), fail_after, error
        self.candidates = {name: self.candidate(column) for column, name in enumerate("abcd")}

    def candidate(self, column):
        def call(batch):
            for row in batch:
                if self.paid.total() >= self.fail_after:
                    raise self.error("the service is down")
                self.paid[column, row] += 1
                yield LOSSES[row, column]

        return call

    def race(self, **options):
        return race(self.candidates, range(ROWS), **options)


def test_losers_are_dropped_and_the_rest_match_the_full_table():
    meter = Meter()
    result = meter.race()
    full = select(LossTable(LOSSES, "abcd"))
    assert (result.pick, result.estimate, result.ended_by) == (full.pick, full.estimate, "rows")
    assert result.contenders == ("b", "c")
    seen = result.rows_evaluated
    assert seen["a"] < seen["d"] < seen["b"] == seen["c"] == ROWS
    assert result.evaluations == meter.paid.total() == len(meter.paid) == sum(seen.values())
    rows_of_a = [row for column, row in meter.paid if column == 0]
    assert result.candidates[0].estimate == LOSSES[rows_of_a, 0].mean()
    assert max(rows_of_a) > ROWS / 2


def test_a_tolerance_settles_early_on_the_first_good_enough():
    result = Meter().race(tolerance=0.15)
    assert (result.pick, result.ended_by) == ("b", "settled")
    assert result.regret <= 0.15
    assert result.rows < ROWS


@pytest.mark.parametrize("budget", [4, 130, 501])
def test_the_budget_is_never_passed(budget):
    meter = Meter()
    assert meter.race(budget=budget).ended_by == "budget"
    assert budget - 4 < meter.paid.total() <= budget


@pytest.mark.parametrize(("error", "raised"), [(OSError, PredictorError), (KeyboardInterrupt,) * 2])
def test_no_finished_evaluation_is_lost(error, raised, tmp_path):
    meter, checkpoint = Meter(333, error), tmp_path / "race.jsonl"
    with pytest.raises(raised):
        meter.race(checkpoint=checkpoint)
    with checkpoint.open("a") as file:
        file.write('{"candidate": "a", "ro')  # as a power cut would leave it
    meter.fail_after = np.inf
    assert (
        meter.race(checkpoint=checkpoint) == Meter().race() == Meter(0).race(checkpoint=checkpoint)
    )
    assert set(meter.paid.values()) == {1}


def test_the_budget_can_be_raised(tmp_path):
    meter = Meter()
    meter.race(budget=150, checkpoint=tmp_path / "c")
    assert meter.race(checkpoint=tmp_path / "c") == Meter().race()
    assert set(meter.paid.values()) == {1}


def test_a_checkpoint_of_format_version_1_opens(tmp_path):
    shutil.copy(Path(__file__).with_name("race_version_1.jsonl"), tmp_path / "c")
    result = race({"only": lambda batch: 1 / 0}, ["p", "q", "r"], checkpoint=tmp_path / "c")
    assert result.estimate == pytest.approx(1 / 3)


def test_another_race_or_a_foreign_file_is_refused_and_kept(tmp_path):
    meter, checkpoint = Meter(), tmp_path / "c"
    meter.race(budget=8, checkpoint=checkpoint)
    before = checkpoint.read_bytes()
    with pytest.raises(InputError, match="differs in its random_state"):
        meter.race(checkpoint=checkpoint, random_state=1)
    with pytest.raises(InputError, match="differs in its data"):
        race(meter.candidates, range(1, ROWS + 1), checkpoint=checkpoint)
    del meter.candidates["a"]
    with pytest.raises(InputError, match="differs in its candidates"):
        meter.race(checkpoint=checkpoint)
    assert checkpoint.read_bytes() == before
    checkpoint.write_text("my notes")
    with pytest.raises(InputError, match="not a race's checkpoint"):
        meter.race(checkpoint=checkpoint)
    assert checkpoint.read_text() == "my notes"


def test_scores_in_a_range_mirror_losses():
    scores = {n: (lambda rows, j=j: 10.0 - 9 * LOSSES[rows, j]) for j, n in enumerate("abcd")}
    high, low = race(scores, np.arange(ROWS), range=(1, 10), higher_is_better=True), Meter().race()
    assert (high.pick, high.rows_evaluated) == (low.pick, low.rows_evaluated)
    assert (high.bound, high.regret) == pytest.approx((10 - 9 * low.bound, 9 * low.regret))


def test_the_same_candidate_twice_runs_and_counts_once():
    meter = Meter()
    meter.candidates["again"] = meter.candidates["c"]
    result, plain = meter.race(), Meter().race()
    assert (result.bound, result.evaluations) == (plain.bound, plain.evaluations)
    assert "again" in result.contenders


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_estimators_on_frames(frame, random):
    X = frame({"x": random.normal(size=400)})
    y = np.where(np.asarray(X["x"]) + random.normal(size=400) > 0, "up", "down")
    models = {
        "blind": lambda batch: np.full(len(batch), 0.5),
        "fitted": LogisticRegression().fit(X, y),
    }
    result = race(models, X, y, loss="brier", positive="up", batch_size=1)
    assert (result.pick, result.ended_by) == ("fitted", "settled")


@pytest.mark.parametrize(
    ("candidate", "options", "message"),
    [
        (lambda batch: [0.5 * (row == 7) for row in batch], {}, "'m', row 7.*neither 0 nor 1"),
        (lambda batch: [9 * (row == 7) for row in batch], {"range": (0, 5)}, "row 7.*outside"),
        (lambda batch: [np.nan if row == 7 else 0 for row in batch], {}, "row 7.*not a finite"),
        (lambda batch: ("x" if row == 7 else 0 for row in batch), {}, "row 7.*not a number"),
        (lambda batch: 0, {}, "one value for each"),
        (lambda batch: [0] * 99, {}, "one value for each"),
        (lambda batch: iter([0]), {}, "one value for each"),
        (list, {"y": range(10), "loss": "squared"}, "needs a range"),
        (list, {"loss": "zero-one"}, "both y and"),
        (list, {"budget": 0}, "budget"),
    ],
)
def test_bad_input(candidate, options, message):
    with pytest.raises(InputError, match=message):
        race({"m": candidate}, range(10), **options)


def test_changed_objects_and_losses_are_noticed(tmp_path):
    @dataclass
    class Question:
        hard: bool

    def start(name, X, loss):
        zeros = [lambda batch: np.zeros(len(batch))]
        return race(zeros, X, [0, 1], loss=loss, range=(0, 9), checkpoint=tmp_path / name)

    easy, costs = [Question(False)] * 2, cost_matrix([[0, 1], [9, 0]])
    assert start("a", easy, costs) == start("a", easy, cost_matrix([[0, 1], [9, 0]]))
    with pytest.raises(InputError, match="differs in its data"):
        start("a", [Question(True)] * 2, costs)
    with pytest.raises(InputError, match="differs in its loss"):
        start("a", easy, cost_matrix([[0, 9], [1, 0]]))
    start("b", easy, lambda y, guess: (y - guess) ** 2)
    with pytest.raises(InputError, match="differs in its loss"):
        start("b", easy, lambda y, guess: abs(y - guess))


def test_a_miscounted_batch_is_taken_back(tmp_path):
    with pytest.raises(InputError, match="one value for each"):
        race({"m": lambda batch: iter([1] * 5)}, range(8), checkpoint=tmp_path / "c")
    assert (
        race({"m": lambda batch: [0] * len(batch)}, range(8), checkpoint=tmp_path / "c").estimate
        == 0
    )


def test_the_budget_counts_what_an_earlier_run_paid_for(tmp_path):
    meter = Meter(500)
    with pytest.raises(PredictorError):
        meter.race(batch_size=300, checkpoint=tmp_path / "c")
    meter.fail_after = np.inf
    result = meter.race(budget=700, batch_size=8, checkpoint=tmp_path / "c")
    assert result.evaluations == meter.paid.total() <= 700
