"""Folders of lm-evaluation-harness logs."""

import json

import pytest

EARLY, LATE = "2025-01-02T03-04-05.000006", "2025-02-02T03-04-05"


@pytest.fixture
def log(tmp_path):
    """Write a log. `filters` maps each to its documents' scores."""

    def log(model, filters, task="quiz", time=EARLY, **changes):
        lines = [
            {
                "doc_id": number,
                "doc": {"question": number or "first"},
                "target": str(number),
                "filtered_resps": ["4"],
                "filter": name,
                "metrics": ["acc"],
                "doc_hash": f"{task}{number}",
                "acc": score,
                **changes,
            }
            for name, scores in filters.items()
            for number, score in enumerate(scores)
        ]
        lines = [{key: v for key, v in line.items() if v is not None} for line in lines]
        path = tmp_path / model / f"samples_{task}_{time}.jsonl"
        path.parent.mkdir(exist_ok=True)
        path.write_text("".join(json.dumps(line) + "\n" for line in lines))
        return path

    return log


@pytest.fixture
def estimates(run_json, tmp_path):
    def estimates(*options):
        result = run_json("select", tmp_path, "--scores", *options)
        return {each["name"]: each["estimate"] for each in result["candidates"]}

    return estimates


@pytest.fixture
def refusal(run, tmp_path):
    return lambda *options: run("select", tmp_path, "--scores", *options, status=2).stderr


def test_real_logs_by_parent_folder_or_file(run_json, data):
    root = data / "lm_eval"
    files = sorted(root.glob("*/*.jsonl"))
    expected = {
        file.parent.name: sum(json.loads(line)["exact_match"] for line in lines) / 3
        for file in files
        for lines in [file.read_text("utf-8").splitlines()]
    }
    for paths in ([root], [root / "base", root / "tuned"], files):
        result = run_json("select", *paths, "--scores")
        assert {c["name"]: c["estimate"] for c in result["candidates"]} == pytest.approx(expected)
        assert result["rows"] == 3


def test_filters_are_asked_for_and_never_averaged(log, estimates, refusal, run):
    file = log("a", {"strict": [0, 0], "flexible": [1, 0]})
    log("b", {"strict": [1, 0], "flexible": [1, 1]})
    assert "several filters: 'flexible', 'strict'. Choose with --filter" in refusal()
    assert estimates("--filter", "strict") == {"a": 0, "b": 0.5}
    assert "Did you mean 'strict'" in refusal("--filter", "stric")
    renamed = file.rename(file.with_name("a.jsonl"))
    assert "several filters" in run("select", renamed, "--scores", status=2).stderr


def test_metrics_are_asked_for(log, estimates, refusal):
    log("a", {"none": [0, 1]}, metrics=["acc", "acc_norm", "bleu"], acc_norm=True, bleu=["x", "y"])
    assert "several metrics: 'acc', 'acc_norm', 'bleu'. Choose with --metric" in refusal()
    assert estimates("--metric", "acc_norm") == {"a": 1}
    assert "line 1, column 'bleu': This metric is not one number" in refusal("--metric", "bleu")


def test_tasks_are_asked_for_or_pooled(log, estimates, refusal, run_json, tmp_path):
    for model, score in (("a", 0), ("b", 1)):
        log(model, {"none": [1, score]}, "mmlu_law")
        log(model, {"none": [0, 0, score]}, "mmlu_art")
    log("a", {"none": [1]}, "other")
    assert "several tasks: 'mmlu_art', 'mmlu_law', 'other'" in refusal()
    assert estimates("--task", "mmlu_law") == {"a": 0.5, "b": 1}
    assert estimates("--task", "mmlu_*") == {"a": 0.2, "b": 0.6}
    assert "b has no log of 'other'" in refusal("--task", "other")
    assert "'b' lacks 1 of 3 examples: 'other/0'" in refusal("--task", "other,mmlu_law")
    pooled = run_json("select", tmp_path, "--scores", "--task", "mmlu_*", "--cluster", "task")
    assert (pooled["rows"], pooled["units"]) == (5, 2)


def test_runs_are_asked_for(log, estimates, refusal):
    log("a", {"none": [0, 0]})
    log("a", {"none": [1, 0]}, time=LATE)
    log("b", {"none": [1, 1]})
    assert "several runs of 'quiz'" in refusal()
    assert estimates("--runs", "latest") == {"a": 0.5, "b": 1}
    assert estimates("--runs", "average") == {"a": 0.25, "b": 1}
    assert estimates("--runs", "apart") == {f"a {EARLY}": 0, f"a {LATE}": 0.5, "b": 1}


@pytest.mark.parametrize("key", ["doc_hash", "target"])
def test_other_documents_under_the_same_ids(key, log, refusal):
    log("a", {"none": [0, 1]})
    file = log("b", {"none": [0, 1]}, **{key: "changed"})
    assert f"{file}, line 1, column '{key}': 'changed' differs" in refusal()


def test_old_logs_name_neither_filter_nor_metrics(log, estimates, refusal):
    log("a", {"only": [0, 1]}, filter=None, metrics=None)
    assert estimates() == {"a": 0.5}
    log("a", {"strict": [0, 1], "flexible": [1, 1]}, filter=None, metrics=None)
    assert "does not say for which filters" in refusal()


def test_a_folder_with_no_logs(refusal):
    assert "--log_samples" in refusal()
