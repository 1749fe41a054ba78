import os
import pickle
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from safetensors.numpy import save_file
from sklearn.base import clone
from sklearn.linear_model import Ridge

from finalist import InputError, load, save
from finalist.models.sparse import L1, GroupL2, SparseClassifier, SparseRegressor

X = pl.DataFrame(
    {"a": np.sin(np.arange(60.0)), "b": np.cos(np.arange(60.0) ** 2), "kind": ["é", "z"] * 30}
)
Y = (X["a"] + 0.5 * X["b"] + (X["kind"] == "z") + np.sin(np.arange(60.0) ** 3)).to_numpy()


@pytest.fixture(scope="module")
def classifier():
    penalty = GroupL2({"waves": ["a", "b"]}, ungrouped="keep")
    return SparseClassifier(penalty, holdout=0.3).fit(X, np.where(Y > 0.5, "high", "low"))


@pytest.fixture
def path(classifier, tmp_path):
    save(classifier, tmp_path / "m.model")
    return tmp_path / "m.model"


def test_everything_comes_back(classifier, path):
    loaded = load(path)
    assert np.array_equal(loaded.predict_proba(X), classifier.predict_proba(X))
    assert np.array_equal(loaded.predict(X), classifier.predict(X))
    assert loaded.get_params() == classifier.get_params()
    for name in ("selection_", "holdout_", "groups_", "alpha_", "gap_", "features_"):
        assert getattr(loaded, name) == getattr(classifier, name)


def test_a_model_of_plain_arrays_can_be_refitted(tmp_path):
    matrix = X.drop("kind").to_numpy()
    model = SparseRegressor(GroupL2(np.array([[0], [1]]), np.array([1.0, 2.0])), alpha=0.05)
    save(model.fit(matrix, Y), tmp_path / "m")
    assert np.array_equal(clone(load(tmp_path / "m")).fit(matrix, Y).coef_, model.coef_)


def test_a_file_of_format_version_1_opens():
    model = load(Path(__file__).with_name("sparse_version_1.model"))
    new = pl.DataFrame({"kind": ["z"], "b": [1.0], "a": [2.0]})
    coefs = {name: coef for group in model.groups_.values() for name, coef in group.items()}
    expected = model.intercept_ + 2 * coefs["a"] + coefs["b"]
    assert model.decision_function(new) == pytest.approx([expected])
    assert (model.predict(new).tolist(), model.holdout_.rows) == (["high"], 18)


@pytest.mark.parametrize("kept", [0.02, 0.5, 0.999])
def test_a_cut_off_file(kept, path):
    content = path.read_bytes()
    path.write_bytes(content[: int(kept * len(content))])
    with pytest.raises(InputError, match="cut off or damaged"):
        load(path)


def test_a_changed_coefficient(path):
    content = bytearray(path.read_bytes())
    content[-3] ^= 1
    path.write_bytes(content)
    with pytest.raises(InputError, match="damaged"):
        load(path)


def test_a_later_format(path):
    path.write_bytes(path.read_bytes().replace(b'"finalist":"1"', b'"finalist":"7"'))
    with pytest.raises(InputError, match=r"format version 7.*Upgrade"):
        load(path)


def test_foreign_files_are_refused_and_never_run(tmp_path):
    class Trap:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    (tmp_path / "pickle").write_bytes(pickle.dumps(Trap()))
    (tmp_path / "empty").touch()
    save_file({"weights": np.ones(3)}, tmp_path / "network")
    for name in ("pickle", "empty", "network"):
        with pytest.raises(InputError, match="not a finalist model"):
            load(tmp_path / name)
    assert not (tmp_path / "ran").exists()


def test_a_failed_write_leaves_the_old_file(path, monkeypatch):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    before = path.read_bytes()
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        save(SparseRegressor(L1(), alpha=1).fit(X, Y), path)
    assert (path.read_bytes(), list(path.parent.iterdir())) == (before, [path])


def test_what_cannot_be_saved(tmp_path):
    with pytest.raises(InputError, match="Ridge cannot be saved"):
        save(Ridge(), tmp_path / "m")
    with pytest.raises(InputError, match="not fitted"):
        save(SparseRegressor(L1()), tmp_path / "m")
