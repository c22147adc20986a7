import pytest

from support import accuracy, failure, jsonl, keywords, planted, run, written

RECORDS = planted(80, keywords)
QUICK = ("--folds", 2, "--c", 1, "--weighting", "idf", "--balance", 0)


@pytest.mark.parametrize(
    ("trainer", "shape"), [(["train-svm"], "--2d"), (["train-bilstm", "--units", 8, "--epochs", 2], "--3d")]
)
def test_jobs_and_pipes_make_no_difference(trainer, shape, tmp_path):
    alone = run(*trainer, "--folds", 2, "--jobs", 1, "-o", tmp_path / "a", stdin=RECORDS)
    featurized = run("featurize", shape, stdin=run("tag", stdin=RECORDS).stdout).stdout
    piped = run(*trainer, "--folds", 2, "--jobs", 2, "-o", tmp_path / "b", stdin=featurized)
    assert (alone.stdout, alone.stderr) == (piped.stdout, "")
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
    assert [record["id"] for record in piped.records] == [record["id"] for record in RECORDS]


def test_without_a_name_the_model_is_named_after_its_content(tmp_path):
    result = run("train-svm", *QUICK, stdin=RECORDS, cwd=tmp_path)
    (model,) = tmp_path.iterdir()
    assert result.stderr == f"saved {model.name}\n"
    assert model.name == f"svm-{run('describe', model).records[0]['digest'][:6]}.model"


def test_a_config_file_gives_options_and_the_command_line_wins(tmp_path):
    config = written(tmp_path / "c.toml", 'folds = 3\nc = 0.5\nweighting = "nb"\nwithout = ["pos"]\npaper = true\n')
    run("train-svm", "--config", config, "--folds", 2, "-o", tmp_path / "m", stdin=RECORDS)
    (described,) = run("describe", tmp_path / "m").records
    assert (described["members"], described["settings"]["c"], described["recipe"]["without"]) == (2, 0.5, ["pos"])
    assert described["training"]["paper"]
    assert "'fold' is not an option" in failure("train-svm", "--config", written(config, "fold = 3"), status=2)


def test_the_architectures_combine(tmp_path):
    aux = written(tmp_path / "aux", [{"text": record["text"], "label": "x"} for record in planted(20, keywords, 1)])
    options = ("--stl", "--layers", 2, "--hierarchical", "--task-lstm", "--aux", aux, "--paper", "--units", 4)
    run("train-bilstm", *options, "--folds", 1, "--epochs", 1, "-o", tmp_path / "m", stdin=RECORDS)
    (described,) = run("describe", tmp_path / "m").records
    asked = {"units": 4, "layers": 2, "hierarchical": True, "task_lstm": True, "stl": True}
    assert described["settings"]["architecture"].items() >= asked.items()
    assert described["training"]["aux_records"] == [20]
    assert list(run("predict", tmp_path / "m", stdin=RECORDS[:1]).records[0]["pred"]) == ["mood", "wifi"]


def test_a_model_remembers_its_text_field_and_learns_from_a_teacher(tmp_path):
    taught = [{"body": record["text"], "pred": record["labels"]} for record in RECORDS]
    run("train-svm", *QUICK, "--teacher", "--text-field", "body", "-o", tmp_path / "m", stdin=taught)
    new = [{"body": record["text"], "labels": record["labels"]} for record in planted(30, keywords, 1)]
    assert accuracy(run("predict", tmp_path / "m", stdin=new).records, "mood") > 0.9


def test_stale_tokens_and_features_are_made_again(tmp_path):
    blank = run("featurize", "--2d", stdin=[record | {"text": "niente"} for record in RECORDS]).records
    edited = [old | {"text": record["text"]} for old, record in zip(blank, RECORDS, strict=True)]
    assert accuracy(run("train-svm", *QUICK, "-o", tmp_path / "m", stdin=edited).records, "wifi") > 0.9


def test_mixed_recipes_and_the_wrong_shape_are_refused(tmp_path):
    whole, less = (run("featurize", "--2d", *more, stdin=RECORDS).stdout for more in ([], ["--without", "pos"]))
    assert "stdin:81: the features have another recipe" in failure("train-svm", stdin=whole + less, cwd=tmp_path)
    assert "needs --3d" in failure("train-bilstm", stdin=whole, cwd=tmp_path)


def test_a_lexicon_that_was_rebuilt_since_featurize_is_refused(tmp_path):
    run("build-lexicon", "import", "-o", tmp_path / "v", stdin="wifi 1 0\n")
    featurized = run("featurize", "--2d", "--lexicon", tmp_path / "v", stdin=RECORDS).stdout
    run("build-lexicon", "import", "-o", tmp_path / "v", stdin="wifi 0 1\n")
    assert str(tmp_path / "v") in failure("train-svm", stdin=featurized, cwd=tmp_path)


def test_mixed_types_are_placed(tmp_path):
    mixed = jsonl([*RECORDS, {"text": "a", "labels": {"wifi": "sì"}}])
    assert "stdin:81:" in failure("train-svm", stdin=mixed, cwd=tmp_path)
