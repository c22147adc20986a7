import numpy as np
import orjson
import pytest

from vaglio.arrays import sigmoid
from vaglio.learning.decision import Decision
from vaglio.records.labels import Label, LabelSet


def fitted(logits, scores, tuned=True):
    targets = (np.random.default_rng(1).random(logits.shape) < sigmoid(logits)).astype(np.float32)
    labels = LabelSet(tuple(Label(str(n)) for n in range(logits.shape[1])))
    return Decision.fit(labels, scores, targets, targets.sum(axis=0), (), tuned), targets


def test_overconfident_scores_are_calibrated():
    logits = np.random.default_rng(0).normal(0, 2, (5000, 1))
    decision, _ = fitted(logits, 3 * logits + 1)
    assert decision(3 * logits + 1).prob == pytest.approx(sigmoid(logits), abs=0.04)


def test_a_label_of_two_percent_gets_its_own_threshold():
    logits = np.random.default_rng(0).normal([0, -4.5], [2, 1.1], (5000, 2))
    decision, targets = fitted(logits, logits)
    assert decision.thresholds[1] < 0.25 < 0.45 < decision.thresholds[0]
    assert (decision(logits).choice[:, 1] * targets[:, 1]).sum() > 5


def test_labels_with_few_positives_share_a_threshold():
    logits = np.random.default_rng(0).normal([-5, -5.5], [1.5, 2], (200, 2))
    decision, targets = fitted(logits, logits)
    assert all(0 < count < 10 for count in targets.sum(axis=0))
    assert decision.thresholds[0] == decision.thresholds[1] != 0.5


def test_untuned_thresholds_keep_the_learners_own_choice():
    logits = np.random.default_rng(0).normal(-2, 2, (500, 1))
    assert (fitted(logits, logits + 1, tuned=False)[0](logits + 1).choice == (logits + 1 >= 0)).all()


def test_a_label_gains_where_no_other_applies_if_every_text_has_one():
    random = np.random.default_rng(0)
    targets = np.eye(3)[random.integers(0, 3, 3000)]
    scores = 2 * (2 * targets - 1 + random.normal(size=targets.shape)) - 0.7
    decision = Decision.fit(LabelSet(tuple(map(Label, "abc"))), scores, targets, targets.sum(axis=0), (), True)
    alone, beside_another = Decision.from_json(orjson.loads(orjson.dumps(decision.to_json())))(
        np.array([[-0.7, -5, -5], [-0.7, 5, -5]])
    ).prob[:, 0]
    assert alone > 0.75 > 0.25 > beside_another
