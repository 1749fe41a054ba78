"""Every penalty and family from the command line gives what the library does."""

import io

import numpy as np
import polars as pl
import pytest

from finalist import load
from finalist.models import sparse

GROUPS = {"first": ["a", "b"], "second": ["c", "d"], "third": ["e"]}
SETS = {"ab": ["a", "b"], "bc": ["b", "c"], "cde": ["c", "d", "e"]}


@pytest.fixture
def X(random):
    return {name: random.normal(size=80) for name in "abcde"}


@pytest.fixture
def y(X, random):
    return 2 * X["a"] - X["b"] + random.normal(size=80)


@pytest.fixture
def table(write, X, y):
    return write({**X, "y": y})


def long_form(groups, **more):
    rows = [(group, feature) for group, features in groups.items() for feature in features]
    return {"group": [g for g, _ in rows], "feature": [f for _, f in rows], **more}


@pytest.mark.parametrize(
    ("options", "groups", "penalty"),
    [
        ("--ridge 0.5 --non-negative", None, sparse.L1(ridge=0.5, positive=True)),
        ("--unpenalised c,E", None, sparse.L1([1, 1, 0, 1, 0])),
        ("--l1-ratio 0.3", GROUPS, sparse.GroupL2(GROUPS, l1_ratio=0.3)),
        ("--orthonormalize", GROUPS, sparse.GroupL2(GROUPS, orthonormalize=True)),
        ("--unpenalised third", GROUPS, sparse.GroupL2(GROUPS, {"third": 0})),
        ("", SETS, sparse.LatentGroupL2(SETS)),
        ("--penalty overlap", SETS, sparse.OverlapGroupL2(SETS)),
        ("--penalty mcp --gamma 2", GROUPS, sparse.GroupMCP(GROUPS, gamma=2)),
        ("--penalty scad", None, sparse.GroupSCAD()),
        ("--penalty subset --max-size 3", None, sparse.L0(max_size=3)),
    ],
)
def test_penalties(options, groups, penalty, X, y, table, write, run_json, tmp_path):
    files = ["--groups", write(long_form(groups), "groups.csv")] if groups else []
    saved = tmp_path / "saved.model"
    result = run_json("fit", table, "--target", "y", *files, *options.split(), "--save", saved)
    expected = sparse.SparseRegressor(penalty, subsamples=20 * bool(groups)).fit(X, y)
    assert (result["groups"], result["stability"]) == (expected.groups_, expected.stability_)
    assert (result["penalty"], result["exact"]) == (type(penalty).__name__, expected.exact_)
    loaded = load(saved)
    assert (loaded.groups_, loaded.stability_) == (expected.groups_, expected.stability_)
    assert np.array_equal(loaded.fit(X, y).predict(X), expected.predict(X))


def test_a_tree_file(X, y, table, write, run_json):
    tree = write("Child,Parent\ne,\nA,e\nb,a\nb,d\n", "tree.csv")
    expected = sparse.SparseRegressor(sparse.TreeL2({"a": "e", "b": ["a", "d"]})).fit(X, y)
    assert run_json("fit", table, "--target", "y", "--tree", tree)["groups"] == expected.groups_


def test_weights_in_a_groups_file(X, y, table, write, run_json):
    groups = write(long_form(GROUPS, weight=[1, 1, 9, 9, 0]), "groups.csv")
    expected = sparse.SparseRegressor(sparse.GroupL2(GROUPS, [1, 9, 0])).fit(X, y)
    assert run_json("fit", table, "--target", "y", "--groups", groups)["groups"] == expected.groups_


def test_accents_may_be_composed_or_not_and_signs_tell_groups_apart(X, y, write, run, tmp_path):
    composed, decomposed = "\u00e2ge", "a\u0302ge"
    table = write({**X, composed: y / 2 + X["e"], "y": y})
    names = {"group": [composed, decomposed, "CD4+", "CD4-", "1.2", "12"]}
    groups = write({**names, "feature": [decomposed, *"abcde"], "weight": [1] * 6}, "groups.csv")
    run("fit", table, "--target", "y", "--groups", groups, "--save", tmp_path / "m")
    assert list(load(tmp_path / "m").stability_) == [composed, "CD4+", "CD4-", "1.2", "12"]
    new = write({**X, decomposed: y / 2 + X["e"]}, "new.csv")
    assert (
        run("predict", tmp_path / "m", new).stdout == run("predict", tmp_path / "m", table).stdout
    )


def test_blanks_in_a_groups_file_cannot_be_ignored(table, write, run):
    groups = write("group,feature\ng,a\n,b\n,c\n", "groups.csv")
    message = run("fit", table, "--target", "y", "--groups", groups, status=2).stderr
    assert "line 3, column 'group': The cell is empty" in message
    assert "--ignore" not in message


@pytest.mark.parametrize(("encoding", "end"), [("utf-8", "\n"), ("utf-16", "\t\t\r\n")])
def test_gene_sets(encoding, end, table, write, run):
    lines = ["ab\t\tA\tb\tb", "bc\tnote\tb\tc\tzz", "", "gone\tna\tyy", "cde\tna\tc\td\te"]
    sets = write("".join(line + end for line in lines).encode(encoding), "sets.GMT")
    result = run("fit", table, "--target", "y", "--groups", sets)
    plain = run("fit", table, "--target", "y", "--groups", write(long_form(SETS), "groups.csv"))
    assert result.stdout == plain.stdout
    assert "'zz', 'yy'. That empties 1 of the sets." in result.stderr
    assert "overlap, in 2 of 5 features, so this is the latent group lasso" in result.stderr
    assert "100%  ab\n" in result.stdout


def test_the_p53_pathway_is_found(data, run_json):
    groups = data / "p53_groups.csv"
    result = run_json("fit", data / "p53.parquet", "--target", "y", "--groups", groups)
    assert "p53Pathway" in result["groups"]
    assert max(result["stability"], key=result["stability"].get) == "p53Pathway"
    assert len(result["stability"]) == 308


def predicted(run, tmp_path, table, fit_options, *options):
    saved = tmp_path / "saved.model"
    text = run("fit", table, *fit_options.split(), "--save", saved).stdout
    return text, pl.read_csv(io.StringIO(run("predict", saved, table, *options).stdout))


def test_three_classes(X, y, write, run, tmp_path):
    labels = np.array(["low", "mid", "top"])[np.digitize(y, [-1, 1])]
    text, out = predicted(run, tmp_path, write({**X, "y": labels}), "--target y")
    expected = sparse.SparseClassifier(sparse.L1()).fit(X, labels)
    assert out.columns == ["prediction", "probability:low", "probability:mid", "probability:top"]
    assert out[:, 1:].to_numpy() == pytest.approx(expected.predict_proba(X))
    assert out["prediction"].to_list() == expected.predict(X).tolist()
    assert "a score for each class of y" in text


def test_several_targets(X, y, write, run, tmp_path):
    targets = {"y": y, "z": X["c"] - y}
    _, out = predicted(run, tmp_path, write(X | targets), "--target y,z")
    assert out.columns == ["prediction:y", "prediction:z"]
    expected = sparse.SparseRegressor(sparse.L1()).fit(X, targets).predict(X)
    assert out.to_numpy() == pytest.approx(expected)


def test_counts_with_an_offset_in_time(X, write, run, tmp_path, random):
    offset, day = random.uniform(0, 3, 80), random.permutation(80)
    counts = random.poisson(np.exp(offset + X["a"] / 2))
    table = write({**X, "n": counts, "log_years": offset, "day": day})
    options = "--target n --family poisson --offset log_years --time day"
    _, out = predicted(run, tmp_path, table, options, "--offset", "log_years")
    expected = sparse.SparseRegressor(sparse.L1(), family="poisson")
    expected.fit(X, counts, offset=offset, time=day)
    assert out["prediction"].to_numpy() == pytest.approx(expected.predict(X, offset))
    assert "Give --offset" in run("predict", tmp_path / "saved.model", table, status=2).stderr


def test_kernels(X, y, table, write, run, tmp_path):
    options = f"--target y --penalty kernels --groups {write(long_form(GROUPS), 'groups.csv')}"
    text, out = predicted(run, tmp_path, table, options)
    kernels = {name: sparse.Kernel("rbf", columns) for name, columns in GROUPS.items()}
    expected = sparse.KernelRegressor(kernels).fit(X, y)
    assert out["prediction"].to_numpy() == pytest.approx(expected.predict(X))
    assert f"{expected.kernel_weights_['first']:.3f}  first" in text
    assert load(tmp_path / "saved.model").kernel_weights_ == pytest.approx(expected.kernel_weights_)


@pytest.mark.parametrize(
    ("options", "name", "content", "message"),
    [
        ("--gamma 2", None, None, "Drop --gamma"),
        ("--penalty subset --non-negative", None, None, "Drop --non-negative"),
        ("--penalty tree", None, None, "Give --tree"),
        ("--unpenalised q", None, None, "no feature or group 'q'"),
        ("--target a --family poisson", None, None, "Only least squares takes several"),
        ("--family poisson", None, None, "column 'y': "),
        ("--time a --cluster b", None, None, "both clusters and time"),
        ("--groups", "g.gmt", "one\tna\ta\ntwo a b\n", "line 2: a GMT line has"),
        ("--groups", "g.gmt", "one\tna\ta\none\tna\tb\n", "line 2: an earlier set"),
        ("--groups", "g.gmt", "one\tna\tTP53\n", "No member of any set"),
        ("--groups", "g.csv", "group,feature,weight\ng,a,1\ng,b,2\n", "line 3, column 'weight'"),
        ("--tree", "t.csv", "child,parent\na,b\nb,q\n", "line 3, column 'parent'"),
        ("--tree", "t.csv", "child,parent\ntypo,NA\n", "line 2, column 'child'"),
        ("--tree", "t.csv", "child,parent,weight\na,b,2\n", "cannot hold weights"),
        ("--unpenalised a --tree", "t.csv", "child,parent\na,b\n", "may drop 'b'"),
        ("--unpenalised b --groups", "g.csv", "group,feature\nA,b\nB,a\n", "'b' is a column"),
        ("--groups", "g.csv", "group,feature\nOne,a\nONE,b\n", "may be meant as one"),
        ("--groups", "g.csv", "group,feature\nage,a\nage.,b\n", "differ only in punctuation"),
        ("--groups", "g.csv", "group,feature\nage.,a\nage,b\nage,c\n", "line 2, column 'group'"),
        ("--tree", "t.csv", "child,parent\na,b\nb,a\n", "cycle"),
    ],
)
def test_bad_input(options, name, content, message, table, write, run):
    file = [write(content, name)] if name else []
    assert message in run("fit", table, "--target", "y", *options.split(), *file, status=2).stderr
