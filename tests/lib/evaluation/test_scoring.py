import random

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from sklearn import metrics

from vaglio.errors import VaglioError
from vaglio.evaluation.outcomes import Sheet
from vaglio.evaluation.scoring import Comparison, ScoreOptions, score


@pytest.fixture
def scores(stream_of):
    def scores(records, gold=None, against=None, **settings):
        options = ScoreOptions(**settings)
        keep = [options.group_field] if options.group_field else []
        sheet, *others = (x and Sheet.read(stream_of(x), keep) for x in (records, gold, against))
        lines = score(Comparison.of(sheet, options, *others), options)
        return {" ".join(filter(None, (x.get("group"), x["metric"], x["label"]))): x for x in lines}

    return scores


def paired(gold, pred, names):
    return [
        {"labels": dict(zip(names, g, strict=True)), "pred": dict(zip(names, p, strict=True))}
        for g, p in zip(gold.tolist(), pred.tolist(), strict=True)
    ]


@pytest.mark.parametrize("seed", range(15))
def test_binary_labels_agree_with_scikit_learn(scores, seed):
    generator = np.random.default_rng(seed)
    gold, pred = (generator.random((2, generator.integers(1, 60), 3)) < [0.5, 0.2, 0.02]).astype(int)
    found = scores(paired(gold, pred, "abc"))
    per_label = metrics.precision_recall_fscore_support(gold, pred, average=None, zero_division=0)
    expected = {
        f"{m} {x}": v
        for m, row in zip(("precision", "recall", "f1"), per_label, strict=False)
        for x, v in zip("abc", row, strict=True)
    }
    expected |= {
        f"{mean}_f1": metrics.f1_score(gold, pred, average=mean, zero_division=0) for mean in ("micro", "macro")
    }
    expected["accuracy"] = metrics.accuracy_score(gold, pred)
    assert {key: line["value"] for key, line in found.items()} == pytest.approx(expected, abs=1e-6)
    assert all(line["low"] <= line["value"] <= line["high"] for line in found.values())


@pytest.mark.parametrize("seed", range(15))
def test_classes_agree_with_scikit_learn(scores, seed):
    gold, pred = np.random.default_rng(seed).choice([2, 3, 4, 5], (2, 25), p=[0.5, 0.3, 0.17, 0.03])
    found = scores([{"label": g, "pred": {"label": str(p)}} for g, p in zip(gold.tolist(), pred, strict=True)])
    expected = [
        *metrics.precision_recall_fscore_support(gold, pred, average="macro", zero_division=0)[:3],
        metrics.accuracy_score(gold, pred),
    ]
    assert [
        found[key]["value"] for key in ("precision label", "recall label", "macro_f1", "micro_f1")
    ] == pytest.approx(expected, abs=1e-6)


def test_the_official_metrics_agree_with_scikit_learn(scores):
    gold, pred = np.random.default_rng(0).integers(0, 2, (2, 80, 4))

    def macro(truth, answers, **options):
        return metrics.f1_score(truth, answers, average="macro", **options)

    def micro(columns):
        return metrics.f1_score(gold[:, columns], pred[:, columns], average="micro")

    each, wrong = [macro(gold[:, n], pred[:, n]) for n in range(4)], gold.any(axis=1)
    tasks = {
        "absita": ("a_presence b_presence a_positive a_negative", {"acd": micro([0, 1]), "acp": micro([2, 3])}),
        "ironita": (
            "irony sarcasm",
            {"irony": each[0], "sarcasm": macro(gold[:, :2] @ [2, 1], pred[:, :2] @ [2, 1], labels=[0, 2, 3])},
        ),
        "sentipolc": (
            "subj opos oneg iro",
            {"subjectivity": each[0], "polarity": np.mean(each[1:3]), "irony": each[3]},
        ),
        "haspeede": ("hate", {"haspeede": each[0]}),
        "gxg": ("female", {"gxg": (gold[:, 0] == pred[:, 0]).mean()}),
        "ilsum": (
            "misrepresentation fabrication false_attribution incorrect_quantities",
            {"macro_f1_all": macro(gold, pred), "macro_f1_erroneous": macro(gold[wrong], pred[wrong])},
        ),
    }
    for task, (names, expected) in tasks.items():
        width = len(names.split())
        found = scores(paired(gold[:, :width], pred[:, :width], names.split()), task=task)
        assert {name: found[name]["value"] for name in expected} == pytest.approx(expected, abs=1e-6)


def test_a_null_label_is_not_scored_and_a_null_answer_is_wrong(scores, caplog):
    found = scores(
        [
            {"labels": {"a": 1, "b": None}, "pred": {"a": 1, "b": 1}},
            {"labels": {"a": 0, "b": 0.7}, "pred": {"a": None, "b": 1}},
        ]
    )
    assert (found["f1 b"]["value"], found["f1 b"]["n"]) == (1, 1)
    assert (found["accuracy"]["value"], found["unanswered"]["value"]) == (0.5, 0.5)
    assert "1 of 2 records lack an answer" in caplog.text


def test_a_gold_label_that_is_not_predicted_is_an_error(scores):
    with pytest.raises(VaglioError, match="'b' is not in 'pred'"):
        scores([{"labels": {"a": 1, "b": 0}, "pred": {"a": 1}}])


def right(count, wrong):
    return [{"id": n, "labels": {"a": n % 2}, "pred": {"a": (n + (n < wrong)) % 2}} for n in range(count)]


@pytest.mark.parametrize("count", [400, 40_000])
def test_the_interval_is_the_binomial_one(scores, count):
    line = scores(right(count, count // 5))["accuracy"]
    assert line["high"] - line["low"] == pytest.approx(2 * 1.96 * (0.16 / count) ** 0.5, rel=0.12)


def test_the_order_of_the_records_makes_no_difference(scores):
    assert scores(right(100, 30)) == scores(random.Random(0).sample(right(100, 30), 100))


def test_the_paired_test(scores):
    same, close, far = (scores(right(200, 20), against=right(200, wrong)[::-1])["accuracy"] for wrong in (20, 21, 40))
    assert (same["p"], same["difference"]) == (1, 0)
    assert close["p"] > 0.3
    assert (far["p"] < 0.01, far["against"], far["difference"]) == (True, 0.8, 0.1)


def test_gold_from_another_file_groups_and_the_baseline(scores):
    records = right(10, 2)
    gold = [{"id": r["id"], "labels": r["labels"], "genre": "low" if r["id"] < 4 else "high"} for r in records]
    found = scores([{"id": r["id"], "pred": r["pred"]} for r in records[::-1]], gold, by="genre", baseline=True)
    assert [found[key]["value"] for key in ("accuracy", "low accuracy", "high accuracy")] == [0.8, 0.5, 1]
    assert found["accuracy"]["baseline"] == 0.5


@settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.sampled_from([0, 1]), st.sampled_from([0, 1, None])), min_size=1, max_size=12))
def test_accuracy_is_the_share_of_right_answers_and_unannotated_records_change_nothing(scores, pairs):
    records = [{"labels": {"a": gold}, "pred": {"a": answer}} for gold, answer in pairs]
    found, padded = scores(records), scores([*records, {"labels": {"a": None}, "pred": {"a": 1}}])
    assert found["accuracy"]["value"] == pytest.approx(np.mean([gold == answer for gold, answer in pairs]), abs=1e-6)
    assert all(line["low"] <= line["value"] <= line["high"] for line in found.values())
    assert {name: line["value"] for name, line in found.items()} == {name: padded[name]["value"] for name in found}
