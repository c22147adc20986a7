"""What every learner must do."""

import math
import random

import pytest

from support import accuracy, keywords, planted, texts
from vaglio.learning.bilstm.learner import BiLstm
from vaglio.learning.bilstm.network import Architecture
from vaglio.learning.bilstm.options import BiLstmOptions
from vaglio.learning.svm.learner import Svm

RECORDS, NEW = planted(160, keywords), planted(60, keywords, seed=1)


@pytest.fixture(
    params=[Svm(), BiLstm(BiLstmOptions(Architecture(units=12), epochs=6, learning_rate=0.01))], ids=["svm", "bilstm"]
)
def learner(request):
    return request.param


def answers(records):
    return {record["id"]: (record["pred"], record["prob"]) for record in records}


def test_binary_one_of_n_soft_and_missing_labels(fit, learner):
    records = [
        r
        | {
            "labels": {"wifi": r["labels"]["wifi"], "soft": 0.2 + 0.7 * r["labels"]["wifi"]}
            if n % 2
            else {"mood": r["labels"]["mood"]}
        }
        for n, r in enumerate(planted(300, keywords))
    ]
    fitted = fit(learner, records)
    assert [{key: r[key] for key in ("id", "text", "labels")} for r in fitted.out_of_fold] == records
    predicted = fitted.predict(NEW)
    assert min(accuracy(predicted, "wifi"), accuracy(predicted, "mood")) > 0.93
    # Had a missing label counted as 0, these would be halved.
    for label, low, high in (("wifi", 0.8, 1), ("soft", 0.7, 0.97)):
        probs = [r["prob"][label] for r in predicted if r["labels"]["wifi"]]
        assert low < sum(probs) / len(probs) < high
    assert all(sum(r["prob"]["mood"].values()) == pytest.approx(1, abs=1e-4) for r in predicted)


def test_shuffled_labels_score_no_better_than_chance(fit, learner):
    """Each text stands three times, so a copy that leaked into another fold would be recalled."""
    once = planted(200, lambda generator, filler: (filler(6), {"x": generator.randint(0, 1)}))
    records = [r | {"text": text} for r in once for text in (r["text"], r["text"].upper(), r["text"] + " !")]
    assert accuracy(fit(learner, records).out_of_fold, "x") < 0.5 + 2.5 * math.sqrt(0.25 / 200)


def test_a_held_out_label_has_no_say_in_its_own_prediction(fit, learner):
    """Softening a label leaves the folds as they are, and must leave the answers of its own fold alone."""
    before = fit(learner, RECORDS).out_of_fold
    in_first = [r["predicted_by"]["source"].endswith("/1") for r in before]
    softened = [
        r | {"labels": r["labels"] | {"wifi": 0.45 + 0.1 * r["labels"]["wifi"]}} if first else r
        for r, first in zip(RECORDS, in_first, strict=True)
    ]
    after = fit(learner, softened).out_of_fold
    same = [a["prob"] == b["prob"] and a["pred"] == b["pred"] for a, b in zip(before, after, strict=True)]
    assert same == in_first


def test_the_order_of_the_input_makes_no_difference(fit, learner):
    shuffled = random.Random(0).sample(RECORDS, len(RECORDS))
    assert answers(fit(learner, RECORDS).out_of_fold) == answers(fit(learner, shuffled).out_of_fold)


def test_thin_and_constant_labels_are_named_and_keep_their_sign(fit, learner, caplog):
    records = [r | {"labels": {"rare": int(n == 0), "never": 0, "always": 1}} for n, r in enumerate(RECORDS[:20])]
    for record in fit(learner, records).predict(NEW):
        assert record["pred"] == {"always": 1, "never": 0, "rare": 0}
        assert record["prob"]["never"] < 0.5 < record["prob"]["always"]
    assert all(repr(label) in caplog.text for label in records[0]["labels"])


def test_a_signal_at_the_end_of_30000_tokens_is_used(fit, learner):
    long = " ".join(["albergo finestra strada giorno tavolo"] * 6000)
    without, with_signal = fit(learner, RECORDS).predict(texts(long, long + " wifi"))
    assert with_signal["prob"]["wifi"] > without["prob"]["wifi"] + 0.2


def test_a_teacher_fills_in_only_what_is_not_annotated(fit, learner):
    taught = [
        r
        | {
            "labels": {"wifi": r["labels"]["wifi"]},
            "pred": {"wifi": 1 - r["labels"]["wifi"], "mood": r["labels"]["mood"] if n % 5 else None},
        }
        for n, r in enumerate(RECORDS)
    ]
    fitted = fit(learner, taught, teacher=True)
    assert [r["labels"] for r in fitted.out_of_fold] == [r["labels"] for r in taught]
    assert min(accuracy(fitted.predict(NEW), label) for label in ("wifi", "mood")) > 0.9


def test_a_teachers_probability_comes_before_its_answer(fit):
    taught = [
        {"text": r["text"], "pred": {"wifi": 0}, "prob": {"wifi": 0.1 + 0.8 * r["labels"]["wifi"]}} for r in RECORDS
    ]
    assert accuracy(fit(Svm(), taught, teacher=True).predict(NEW), "wifi") > 0.9


def test_learners_share_their_folds_and_keep_groups_whole(fit, learner):
    records = [record | {"hotel": n % 20} for n, record in enumerate(RECORDS)]
    folds = [
        [(r["hotel"], r["predicted_by"]["source"][-1]) for r in fit(x, records, group="hotel").out_of_fold]
        for x in (learner, Svm(1, "idf", 0))
    ]
    assert folds[0] == folds[1]
    assert len(set(folds[0])) == 20


def test_one_fold_makes_one_member_and_no_dishonest_prediction(fit, learner):
    fitted = fit(learner, RECORDS, folds=1)
    assert fitted.archive.meta["members"] == 1
    assert sum("pred" in record for record in fitted.out_of_fold) == 16
    assert all(("pred" in record) != record.get("in_training", False) for record in fitted.out_of_fold)


def test_implications_hold_even_against_the_data(fit):
    records = [r | {"labels": {"left": 1 - r["labels"]["wifi"], "right": r["labels"]["wifi"]}} for r in RECORDS]
    fitted = fit(Svm(), records, implies=("left=right",))
    predicted = fitted.out_of_fold + fitted.predict(NEW)
    assert any(record["prob"]["left"] > 0.8 for record in predicted)
    assert all(record["pred"]["left"] <= record["pred"]["right"] for record in predicted)


def test_explanations_point_at_the_signal(fit, learner):
    for record in fit(learner, RECORDS).predict([r for r in NEW if r["labels"]["wifi"]][:10], explain=True):
        for label, word in (("wifi", "wifi"), ("mood", record["pred"]["mood"])):
            explanation = record["explanation"][label]
            assert explanation["words"][0]["word"] == word
            assert explanation["words"][0]["effect"] > 0
            assert ("features" in explanation) == (learner.name == "svm")
