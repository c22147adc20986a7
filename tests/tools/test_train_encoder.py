"""train-encoder, with a tiny BERT of random weights in a folder."""

import shutil

import numpy as np
import pytest

from support import accuracy, failure, needs_encoder, planted, run, texts
from vaglio.archive import section

pytestmark = needs_encoder
RATE = 0.002


def places(generator, filler):
    """`wifi` is 1 if the text has that word, and `place` is one of three, by another word."""
    wifi, place = generator.randint(0, 1), generator.choice(["mare", "monte", "fiume"])
    rest = " ".join(generator.choices(["albergo", "strada", "tavolo", "porta", "libro", "sedia"], k=4))
    return f"{'wifi' if wifi else 'muro'} {rest} {place}", {"wifi": wifi, "place": place}


def without(label, record):
    return record | {"labels": record["labels"] | {label: None}}


@pytest.fixture
def tune(fit, tiny_encoder):
    from vaglio.features.encoder import Encoder
    from vaglio.features.windows import WindowStage
    from vaglio.learning.encoder.learner import FineTuning
    from vaglio.tagging.stage import TagOptions, TagStage

    def tune(records, epochs=None, **options):
        stage = WindowStage(TagStage.choose(TagOptions(), {}), Encoder.pretrained(str(tiny_encoder), whole=True))
        return fit(FineTuning(epochs, learning_rate=RATE), records, stage=stage, **options)

    return tune


def test_the_model_is_one_file_and_the_same_for_any_jobs(tiny_encoder, tmp_path):
    own = shutil.copytree(tiny_encoder, tmp_path / "own")
    featurized = run("featurize", "--2d", stdin=planted(200, places)).stdout
    options = ["--pretrained", own, "--folds", 2, "--learning-rate", RATE]
    one, two = (run("train-encoder", *options, "-j", n, "-o", tmp_path / f"m{n}", stdin=featurized) for n in (1, 2))
    shutil.rmtree(own)
    assert one.stdout == two.stdout
    english = texts("", "the room was clean and the people were very kind " * 20)
    predicted = run("predict", tmp_path / "m2", stdin=planted(50, places, seed=1) + english)
    for records in (two.records, predicted.records[:50]):
        assert min(accuracy(records, "wifi"), accuracy(records, "place")) > 0.95
    assert two.stderr == predicted.stderr == ""


def test_a_null_label_is_not_learned_as_a_no_and_extra_tasks_stay_hidden(tune):
    records = [without("wifi", record) if "mare" in record["text"] else record for record in planted(300, places)]
    extra = [record | {"labels": {"other": record["labels"]["wifi"]}} for record in planted(50, places, seed=2)]
    predicted = tune(records, epochs=30, aux=[extra]).predict(planted(50, places, seed=1))
    assert accuracy(predicted, "wifi") > 0.95
    assert list(predicted[0]["prob"]) == ["place", "wifi"]


def test_neighbours_make_no_difference_and_the_end_of_a_long_text_counts(tune):
    fitted = tune(planted(200, places))
    long = "muro albergo strada tavolo porta mare " * 100
    records = texts("wifi porta mare", "", f"{long} wifi", long)
    together = fitted.predict(records, explain=True)
    alone = [fitted.predict([record])[0] for record in records]
    assert [r["prob"]["wifi"] for r in together] == pytest.approx([r["prob"]["wifi"] for r in alone], abs=1e-5)
    assert together[2]["prob"]["wifi"] > together[3]["prob"]["wifi"]
    assert together[0]["explanation"]["wifi"]["words"][0]["word"] == "wifi"


def test_the_model_keeps_the_mean_of_the_folds(tune, monkeypatch):
    from vaglio.features.encoder import Encoder
    from vaglio.learning.encoder import learner

    members, fit_split = [], learner._fit_split
    monkeypatch.setattr(learner, "_fit_split", lambda *task: members.append(fit_split(*task)) or members[-1])
    archive = tune(planted(60, places), epochs=2).archive
    stored = Encoder(archive.part("encoder"), "").network.state_dict()
    first, second = (section(member.weights, "network") for member in members)
    assert max(np.abs(first[name] - second[name]).max() for name in first) > 3e-3
    for name in first:
        np.testing.assert_allclose(stored[name], (first[name].astype("f4") + second[name]) / 2, atol=5e-4)


def test_the_layers_below_the_top_ones_stay_as_they_are(tiny_encoder, tmp_path):
    from vaglio.archive import Archive
    from vaglio.features.encoder import Encoder

    options = ["--pretrained", tiny_encoder, "--folds", 1, "--learning-rate", RATE, "--top-layers", 1]
    run("train-encoder", *options, "-o", tmp_path / "m", stdin=planted(60, places))
    before = Encoder.pretrained(str(tiny_encoder), whole=True).network
    after = Encoder(Archive.open(tmp_path / "m", "model").part("encoder"), "").network.state_dict()
    changed = {name for name, weight in before.state_dict().items() if not weight.equal(after[name])}
    top = f"encoder.layer.{before.config.num_hidden_layers - 1}."
    assert changed
    assert all(name.startswith(top) for name in changed)


def test_a_folder_without_an_encoder(tmp_path):
    assert "cannot load this encoder" in failure("train-encoder", "--pretrained", tmp_path, cwd=tmp_path)
