import json
import signal
from dataclasses import dataclass
from itertools import count

import hypothesis
import pytest

import vaglio_tools  # noqa: F401  Sets numpy's threads as the commands do.
from support import DEMO, IMPLIES, jsonl, run, save_tiny_encoder, written
from vaglio.archive import Archive
from vaglio.features.stage import FeatureOptions, FeatureStage
from vaglio.learning import training
from vaglio.learning.dataset import read_dataset
from vaglio.learning.model import Model
from vaglio.learning.predicting import PredictStage
from vaglio.records.stream import RecordStream

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100, database=None)
hypothesis.settings.load_profile("seeded")
# A job in a script's background ignores Ctrl-C, and so would the commands that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def stream_of(tmp_path):
    numbers = count()
    return lambda content, **options: RecordStream([written(tmp_path / f"in{next(numbers)}.jsonl", content)], **options)


def parsed(pieces):
    return [json.loads(line) for line in b"".join(pieces).split(b"\n") if line]


@dataclass
class Fitted:
    out_of_fold: list
    archive: Archive
    stream_of: object

    def predict(self, records, **options):
        stage = PredictStage([Model(self.archive)], **options)
        return parsed(self.stream_of(records).map(stage, stage.check))


@pytest.fixture
def fit(stream_of):
    """Trains in this process, which saves importing TensorFlow again for every test."""

    def fit(learner, records, *, aux=(), lexicons=(), without=(), stage=None, **settings):
        options = training.TrainingOptions(**{"folds": 2} | settings)
        stage = stage or FeatureStage.choose(learner.shape, FeatureOptions(lexicons=lexicons, without=without), {})
        dataset = read_dataset(stream_of(records), stage, teacher=options.teacher, group=options.group)
        extras = [read_dataset(stream_of(extra), stage, group=options.group) for extra in aux]
        trained = training.train(learner, stage, dataset, options, aux=extras)
        return Fitted(parsed(trained.records()), trained.model, stream_of)

    return fit


@pytest.fixture(scope="session")
def svm_model(tmp_path_factory):
    path = tmp_path_factory.mktemp("svm") / "svm.model"
    run("train-svm", DEMO / "train.jsonl", "--c", 1, "--weighting", "idf", "--balance", 0.5, *IMPLIES, "-o", path)
    return path


@pytest.fixture(scope="session")
def bilstm_model(tmp_path_factory):
    path = tmp_path_factory.mktemp("bilstm") / "bilstm.model"
    featurized = run("featurize", "--3d", stdin=run("tag", DEMO / "train.jsonl").stdout).stdout
    result = run(
        "train-bilstm", "--mtl", "--folds", 2, "--units", 16, "--epochs", 8, *IMPLIES, "-o", path, stdin=featurized
    )
    assert result.stderr == ""
    return path


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    return save_tiny_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(params=["svm_model", "bilstm_model"])
def model(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def demo_lines():
    return jsonl(map(json.loads, (DEMO / "test.jsonl").read_text("utf-8").splitlines()))
