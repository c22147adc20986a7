from dataclasses import asdict
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import accuracy, keywords, planted
from vaglio.arrays import bounds_of
from vaglio.features.stage import FeatureOptions, FeatureStage
from vaglio.learning.bilstm import network
from vaglio.learning.bilstm.learner import BiLstm
from vaglio.learning.bilstm.network import Architecture
from vaglio.learning.bilstm.options import BiLstmOptions, Dropout
from vaglio.learning.bilstm.scorer import BiLstmScorer
from vaglio.learning.calibration import probabilities
from vaglio.learning.model import Model
from vaglio.records.labels import Label, LabelSet

LABELS = LabelSet((Label("a"), Label("m", ("x", "y", "z"))))
TEXTS = ["Camera pulita. Wifi lento! Torneremo.", "", "che bello", "parola nuova. " * 150]
ARCHITECTURES = {
    "mtl": {},
    "paper": {"attention": False, "word_width": 0},
    "layers": {"layers": 2},
    "hierarchical": {"hierarchical": True},
    "task-lstm": {"task_lstm": True},
    "all": {"layers": 2, "hierarchical": True, "task_lstm": True},
}
RECORDS, NEW = planted(160, keywords), planted(60, keywords, seed=1)


def small(**architecture):
    return BiLstm(BiLstmOptions(Architecture(units=12, **architecture), epochs=8, learning_rate=0.01))


class Twins:
    """One network on TensorFlow, as it is trained, and in numpy, as it predicts."""

    def __init__(self, architecture, weights=None, labels=LABELS):
        self.stage = FeatureStage.choose("3d", FeatureOptions(), {})
        self.architecture, self.labels = architecture, labels
        self.features = self.stage.extractor(self.stage.tags.tagger(TEXTS))
        vocabulary = np.unique(self.features.rows[:, -3])[::2]
        width, random = self.stage.extractor.width, np.random.default_rng(0)
        initial = network.initial_weights(architecture, labels, width, len(vocabulary), np.zeros(labels.width), random)
        self.weights = weights or {k: (3 * v).astype(np.float32) for k, v in initial.items()} | {
            "vocabulary": vocabulary
        }

    def in_numpy(self, weights=None):
        named = {f"network0/{name}": array for name, array in (weights or self.weights).items()}
        settings = {"architecture": asdict(self.architecture)}
        return BiLstmScorer(settings, self.labels, self.stage.extractor, [named], {})(self.features)[0]

    def on_tensorflow(self, weights):
        from vaglio.backend import tf
        from vaglio.learning.bilstm.graph import TensorOperations

        tokens, layout = network.arranged(self.features, self.architecture)
        vectors = np.pad(self.stage.extractor.vectors(self.features.rows), ((0, 1), (0, 0)))[tokens]
        words = np.append(network.word_rows(self.features.rows, self.weights["vocabulary"]), 0)[tokens]
        ops = TensorOperations(Dropout(0, 0, 0, 0, 0), 0, 0)
        layout = network.Layout(*(tf.constant(part, tf.int32) for part in layout))
        return network.logits(
            ops, self.architecture, self.labels, weights, ops.embed(tf.constant(vectors), words, weights), layout
        )


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_numpy_equals_tensorflow_and_every_weight_has_the_true_gradient(name):
    from vaglio.backend import tf

    twins = Twins(Architecture(units=5, **ARCHITECTURES[name]))
    variables = {key: tf.Variable(array) for key, array in twins.weights.items() if key != "vocabulary"}
    with tf.GradientTape() as tape:
        logits = twins.on_tensorflow(variables)
        total = tf.reduce_sum(logits[:3])
    np.testing.assert_allclose(twins.in_numpy(), logits.numpy(), atol=1e-4)
    for key, gradient in tape.gradient(total, variables).items():
        gradient = tf.convert_to_tensor(gradient).numpy()
        step = 1e-3 * gradient / (length := np.linalg.norm(gradient))
        up, down = (twins.in_numpy(twins.weights | {key: twins.weights[key] + s})[:3].sum() for s in (step, -step))
        assert length > 0, key
        assert (up - down) / 2e-3 == pytest.approx(length, rel=0.05, abs=2e-3), key


def test_predict_gives_the_trained_networks_probabilities(fit):
    from vaglio.backend import tf

    fitted = fit(small(), RECORDS, folds=1)
    model, prefix = Model(fitted.archive), "member0/network0/"
    weights = {
        name.removeprefix(prefix): array for name, array in fitted.archive.arrays.items() if name.startswith(prefix)
    }
    logits = Twins(Architecture(units=12), weights, model.labels).on_tensorflow(
        {k: tf.constant(v) for k, v in weights.items()}
    )
    expected = probabilities(model.labels, model.decision.calibration.logits(logits.numpy()))
    found = [
        [*r["prob"]["mood"].values(), r["prob"]["wifi"]] for r in fitted.predict([{"text": text} for text in TEXTS])
    ]
    np.testing.assert_allclose(found, expected, atol=1e-5)


def test_only_sentences_separate_what_a_hierarchical_first_layer_reads():
    for hierarchical, runs in ((True, [0, 3, 6, 8]), (False, [0, 8])):
        twins = Twins(Architecture(hierarchical=hierarchical))
        assert network.arranged(twins.features.take(np.array([0])), twins.architecture)[1].token_runs.tolist() == runs


@pytest.mark.parametrize(
    ("architecture", "parts"),
    [
        ({"stl": True}, {"network0/tokens0", "network1/tokens0"}),
        ({"layers": 2}, {"network0/tokens0", "network0/tokens1"}),
        ({"hierarchical": True}, {"network0/tokens0", "network0/sentences"}),
        ({"task_lstm": True}, {"network0/tokens0", "network0/task0", "network0/task1"}),
        (
            {"stl": True, "hierarchical": True, "task_lstm": True},
            {f"network{n}/{part}" for n in (0, 1) for part in ("tokens0", "sentences", "task0")},
        ),
    ],
)
def test_each_architecture_is_stored_and_predicts(fit, architecture, parts):
    fitted = fit(small(**architecture), RECORDS, folds=1)
    assert {name[8:-10] for name in fitted.archive.arrays if name.endswith("/recurrent")} == parts
    assert min(accuracy(fitted.predict(NEW), label) for label in ("wifi", "mood")) > 0.9


@pytest.mark.parametrize("architecture", [{}, {"hierarchical": True}])
def test_the_order_of_sentences_is_learned(fit, architecture):
    """No bag of words has this signal. In a hierarchical network only the sentences' Bi-LSTM can see it."""

    def order(generator, filler):
        first, second = generator.sample(["Wifi", "Colazione"], 2)
        return f"{first} {filler(2)}. {second} {filler(2)}.", {"x": int(first == "Wifi")}

    assert accuracy(fit(small(**architecture), planted(200, order), folds=1).predict(planted(60, order, 1)), "x") > 0.9


@pytest.mark.parametrize("architecture", [{}, {"task_lstm": True}, {"stl": True}])
def test_an_extra_task_is_learned_from_and_never_output(fit, architecture):
    extra = [r | {"labels": {"other": r["labels"]["wifi"]}} for r in planted(60, keywords, seed=2)]
    opposite = [r | {"labels": {"other": 1 - r["labels"]["other"]}} for r in extra]
    first, second = (fit(small(**architecture), RECORDS, aux=[aux], folds=1).predict(NEW) for aux in (extra, opposite))
    assert set(first[0]["pred"]) == {"wifi", "mood"}
    assert accuracy(first, "wifi") > 0.9
    assert first[0]["prob"] != second[0]["prob"]


def test_an_extra_tasks_copies_of_held_out_texts_stay_out(fit):
    seen = []

    class Spy(BiLstm):
        def fit(self, examples, splits, *rest):
            seen.extend((examples.features, split) for split in splits)
            return super().fit(examples, splits, *rest)

    fit(Spy(BiLstmOptions(Architecture(units=2), epochs=1)), RECORDS, aux=[RECORDS])
    for features, split in seen:
        trained, unseen = (
            {features.take(np.array([n])).rows.tobytes() for n in rows}
            for rows in (split.train, [*split.tune, *split.held_out])
        )
        assert len(split.train) == 2 * len(trained)
        assert not trained & unseen


def test_the_papers_settings(fit):
    fitted = fit(BiLstm(small().options.as_in_the_paper()), RECORDS, folds=3, paper=True)
    settings = fitted.archive.meta["settings"]
    assert (settings["optimizer"], settings["dropout"]["inputs"], settings["dropout"]["recurrent"]) == (
        "rmsprop",
        0.5,
        0.5,
    )
    predicted = fitted.predict(NEW + [{"text": text, "labels": {}} for text in TEXTS], members=True)
    assert accuracy(predicted, "wifi") > 0.9
    assert all(r["pred"]["wifi"] == (sum(vote["pred"]["wifi"] for vote in r["votes"]) >= 2) for r in predicted)


@given(st.lists(st.integers(1, 12), min_size=1, max_size=20))
def test_every_run_is_read_in_order_from_a_clean_state(lengths):
    from vaglio.learning.bilstm.recurrence import _lanes

    read, written = _lanes(bounds_of(lengths))
    assert len(read) == max(lengths)
    for direction in (0, 1):
        lanes = "".join(f" 0 {' '.join(map(str, lane))} 0 " for lane in read[:, direction].T)
        for start, end in pairwise(bounds_of(lengths)):
            rows = [2 * item + direction + 1 for item in range(start, end)][:: 1 - 2 * direction]
            assert f" 0 {' '.join(map(str, rows))} 0 " in lanes
    assert read.ravel()[written.ravel()].tolist() == list(range(1, 2 * sum(lengths) + 1))
