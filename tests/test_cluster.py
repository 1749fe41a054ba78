"""A real cluster of two worker processes gives the in-memory result, even if one is lost."""

import os
import signal
import socket
from dataclasses import asdict

import dask.array as da
import dask.dataframe as dd
import joblib
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster, get_task_stream
from sklearn.linear_model import LogisticRegression

from finalist import DataWarning, InputError, LossTable, evaluate, select
from finalist.cli.cluster import on_cluster
from finalist.errors import point_out
from finalist.files.decoding import Decoding
from finalist.files.parquet import StreamedFile
from finalist.models.sparse import L1, GroupL2, SparseClassifier, SparseRegressor, fit_path
from finalist.risk.folds import out_of_fold_losses
from tests.conftest import assert_alike

ROWS = 20_000


@pytest.fixture(scope="module")
def cluster():
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(n_workers=2, processes=True, **options) as cluster:
        yield cluster


@pytest.fixture
def client(cluster):
    with Client(cluster) as client:
        client.wait_for_workers(2, timeout=60)
        yield client


def killer(marker):
    """A function that returns its argument, but kills the first worker that calls it."""
    home = os.getpid()

    def passing(value):
        if os.getpid() != home and not marker.exists():
            marker.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return value

    return passing


def assert_same_selection(found, expected, **options):
    assert_alike(asdict(select(found, **options)), asdict(select(expected, **options)))


@pytest.mark.parametrize("declared", [None, (0, 1)])
def test_an_array_survives_a_lost_worker(declared, client, random, tmp_path):
    losses, weights = random.beta(2, 5, (ROWS, 8)), random.integers(3, size=ROWS)
    spread = da.from_array(losses, (3000, 5))
    spread = spread.map_blocks(killer(tmp_path / "lost"), meta=losses[:0])
    options = {"range": declared, "max_weight": 2}
    table = LossTable(spread, weights=da.from_array(weights), **options)
    assert (tmp_path / "lost").exists()
    assert_same_selection(table, LossTable(losses, weights=weights, **options), tolerance="1se")


def test_a_filtered_frame_of_predictions(client, random):
    frame = pd.DataFrame(random.choice(["cat", "dog", "owl"], (3000, 4)), columns=[*"yabc"])
    frame = frame.assign(b=frame.y.where(frame.index % 3 > 0, "cat"), row=frame.index)
    tables = [
        LossTable.from_predictions(kept.y, kept[[*"abc"]])
        for kept in (each[each.row > 700] for each in (dd.from_pandas(frame, 6), frame))
    ]
    assert_same_selection(*tables)


def test_a_bad_value_on_a_worker_is_named(client):
    losses = np.zeros((900, 2))
    losses[811, 1] = np.nan
    with pytest.raises(InputError, match="'b', row 811 "):
        LossTable(da.from_array(losses, 100), "ab")


def test_losses_that_a_lost_worker_held_are_made_again(client, random):
    X = random.normal(size=(4000, 3))
    y = np.sort(
        np.where(X[:, 0] + random.logistic(size=4000) > 0, "yes", "no")
    )  # parts lack a class
    models = [LogisticRegression(C=C).fit(X[::7], y[::7]) for C in (1e-3, 1)]
    table = evaluate(models, da.from_array(X, (500, 3)), y, loss="brier")
    os.kill(next(iter(client.run(os.getpid).values())), signal.SIGKILL)
    assert_same_selection(table, evaluate(models, X, y, loss="brier"))


def test_folds_run_on_the_workers_and_their_warnings_come_back(client, tmp_path):
    passing = killer(tmp_path / "lost")

    def scorer(training, held_out):
        point_out("From a fold.")
        return passing(np.full((len(held_out), 1), os.getpid()))

    folds = [(np.arange(1), np.array([row])) for row in range(4)]
    with joblib.parallel_config("dask", n_jobs=-1), pytest.warns(DataWarning) as caught:
        rows, processes = out_of_fold_losses([scorer], folds)
    assert (rows.tolist(), len(caught), (tmp_path / "lost").exists()) == ([0, 1, 2, 3], 4, True)
    assert os.getpid() not in processes


def test_a_cross_validated_fit_is_the_local_one(client, random):
    X = random.normal(size=(120, 30))
    y = X[:, 0] + random.normal(size=120) > 0
    local = SparseClassifier(L1()).fit(X, y)
    with joblib.parallel_config("dask", n_jobs=-1):
        spread = SparseClassifier(L1()).fit(X, y)
    assert_alike(asdict(spread.selection_), asdict(local.selection_))


def test_a_tall_fit_comes_from_summed_moments(client, random, tmp_path, monkeypatch):
    monkeypatch.setattr("finalist.models.sparse.columns._MOST_CELLS_LOADED", 0)
    frame = pd.DataFrame(random.normal(size=(ROWS, 5)) + 100, columns=[*"abcde"])
    frame["site"] = np.sort(random.choice(["north", "south", "west"], ROWS))
    y = frame.a - frame.b + (frame.site == "west") + random.normal(size=ROWS)
    weights = random.integers(3, size=ROWS)
    spread = dd.from_pandas(frame, 7)
    spread = spread.map_partitions(killer(tmp_path / "lost"), meta=spread._meta)
    penalty = GroupL2([["a", "b"], ["c", "d", "e"], ["site"]])
    found, expected = (
        SparseRegressor(penalty, holdout=0.2, subsamples=2, max_gap=1e-8).fit(X, y, weights)
        for X in (spread, frame)
    )
    assert (tmp_path / "lost").exists()
    assert (found.selection_.pick, found.stability_) == (
        expected.selection_.pick,
        expected.stability_,
    )
    assert found.selection_.estimate == pytest.approx(expected.selection_.estimate)
    assert found.holdout_.bound == pytest.approx(expected.holdout_.bound, rel=1e-4)
    assert found.predict(spread) == pytest.approx(expected.predict(frame), abs=1e-3)


def test_other_fits_load_a_dask_array(client, random):
    X = random.normal(size=(60, 80))
    found, expected = (fit_path(each, X[:, 0], L1()) for each in (da.from_array(X, 25), X))
    assert found.coefs == pytest.approx(expected.coefs, abs=1e-5)


def test_the_commands_take_a_scheduler(client, run_json, random, tmp_path, monkeypatch):
    monkeypatch.setattr("finalist.files.parquet._PART_CELLS", 0)
    frame, file = pd.DataFrame(random.random((ROWS, 4)), columns=[*"abcy"]), tmp_path / "t.parquet"
    frame.assign(y=(frame.a + frame.y) / 2).to_parquet(file, row_group_size=3000)
    for arguments in ("select", file, "--scores", "--range", 0, 1), ("fit", file, "--target", "y"):
        with get_task_stream(client) as tasks:
            found = run_json(*arguments, "--scheduler", client.scheduler.address)
        expected = run_json(*arguments)
        assert len({task["worker"] for task in tasks.data}) == 2
        assert_alike(
            *([each["pick"], each["estimate"], each["bound"]] for each in (found, expected))
        )


def test_a_streamed_file_survives_a_lost_worker(client, random, tmp_path, monkeypatch):
    monkeypatch.setattr("finalist.files.parquet._PART_CELLS", 0)
    frame, path = pd.DataFrame(random.random((ROWS, 3)), columns=[*"abc"]), tmp_path / "t.parquet"
    frame.to_parquet(path, row_group_size=3000)
    file, passing = StreamedFile.open(path, always=True), killer(tmp_path / "lost")
    read = Decoding(file.columns, ()).blocks
    with on_cluster(client.scheduler.address):
        source = file.source(lambda part, columns: passing(read(part, columns)), file.columns)
        assert_same_selection(LossTable(source), LossTable(frame))
    assert (tmp_path / "lost").exists()


def test_a_scheduler_that_does_not_answer(run, write, monkeypatch):
    monkeypatch.setattr("finalist.cli.cluster._PATIENCE", 0.5)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        result = run("select", write({"a": [0, 1]}), "--scores", "--scheduler", address, status=2)
    assert "No Dask scheduler answers" in result.stderr


@pytest.mark.parametrize("method", ["disk", "p2p"])
def test_a_merge_must_be_persisted(method, client, random):
    frame = pd.DataFrame({"id": range(600), "y": random.integers(2, size=600)})
    sides = dd.from_pandas(frame, 4), dd.from_pandas(frame.rename(columns={"y": "a"}), 3)
    merged = sides[0].merge(sides[1], on="id", shuffle_method=method)
    with pytest.raises(InputError, match="comes from a shuffle"):
        LossTable.from_predictions(frame["y"].to_numpy(), merged[["a"]])
    if method == "p2p":  # the other works on one machine only
        merged = merged.persist()
        assert select(LossTable.from_predictions(merged["y"], merged[["a"]])).estimate == 0
