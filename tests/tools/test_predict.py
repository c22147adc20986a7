import shutil

import pytest

from support import DEMO, ENVIRONMENT, failure, run, texts, written


def probabilities(records):
    return [probability for record in records for probability in record["prob"].values()]


def test_every_text_gets_an_answer_in_order(model):
    records = run("predict", model, stdin=texts("ottimo", "", " ", "zzqx")).records
    assert [record["id"] for record in records] == ["0", "1", "2", "3"]
    assert all(0 <= probability <= 1 for probability in probabilities(records))


def test_neighbours_and_jobs_make_no_difference(model):
    (alone,) = run("predict", model, stdin=texts("che bello")).records
    many = texts(*["che bello", "camera sporca " * 250] * 300)
    records = run("predict", model, "--jobs", 2, stdin=many).records
    assert [record["id"] for record in records] == [record["id"] for record in many]
    assert probabilities(records[::2]) == pytest.approx(probabilities([alone] * 300), abs=1e-5)


def test_it_needs_neither_tensorflow_nor_liblinear(model):
    imports = run("predict", model, stdin=texts("a"), env=ENVIRONMENT | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert " numpy\n" in imports
    assert "tensorflow" not in imports
    assert "liblinear" not in imports


def test_the_demo_is_learned(svm_model):
    predicted = run("predict", svm_model, DEMO / "test.jsonl").stdout
    run("score", "--task", "absita", "--fail-under", "acd=0.6", stdin=predicted)


def test_a_new_prediction_replaces_all_of_an_old_one(svm_model):
    old = {"text": "bello", "pred": {"x": 1}, "votes": [], "error": "e", "tokens": {}, "features": {}, "mine": [1]}
    assert run("predict", svm_model, stdin=[old]).records == (
        run("predict", svm_model, stdin=[{"text": "bello", "mine": [1]}]).records
    )


def test_an_ensemble_is_the_vote_over_its_models(svm_model, bilstm_model, demo_lines, tmp_path):
    both = run("predict", "-m", svm_model, "-m", bilstm_model, stdin=demo_lines)
    files = [written(tmp_path / m.name, run("predict", m, stdin=demo_lines).stdout) for m in (svm_model, bilstm_model)]
    assert all(len(record["votes"]) == 2 for record in both.records)
    for voted in (run("vote", stdin=both.stdout).records, run("vote", *files).records):
        assert [record["pred"] for record in voted] == [record["pred"] for record in both.records]
        assert probabilities(voted) == pytest.approx(probabilities(both.records), abs=1e-5)


def test_members_can_be_counted(svm_model, demo_lines):
    members = run("predict", svm_model, "--members", stdin=demo_lines)
    yeses = [sum(vote["pred"]["staff_presence"] for vote in record["votes"]) for record in members.records]
    assert max(yeses) == 5
    for option, needed in ((["--at-least", 1], 1), (["--majority"], 3), (["--at-least", 5], 5)):
        voted = run("vote", *option, stdin=members.stdout).records
        assert [record["pred"]["staff_presence"] for record in voted] == [int(n >= needed) for n in yeses]


def test_explain(svm_model):
    (record,) = run("predict", svm_model, "--explain", stdin=texts("Il wifi era lento")).records
    assert record["explanation"]["wifi_presence"]["words"][0]["word"] == "wifi"
    assert record["explanation"]["wifi_presence"]["features"]


def test_a_damaged_model_is_refused(svm_model, tmp_path):
    half = written(tmp_path / "half", svm_model.read_bytes()[: svm_model.stat().st_size // 2])
    assert "damaged" in failure("predict", half, stdin=texts("a"))
    assert "not a vaglio model" in failure("predict", DEMO / "test.jsonl")


def test_a_model_needs_no_other_file(tmp_path, demo_lines):
    (folder := tmp_path / "made").mkdir()
    run("build-lexicon", "import", "-o", folder / "my.lexicon", stdin="wifi 1 0\ncamera 0 1\n")
    run("train-svm", DEMO / "train.jsonl", "--c", 1, "--folds", 2, "--lexicon", "my.lexicon", "-o", "m", cwd=folder)
    before = run("predict", folder / "m", stdin=demo_lines).stdout
    moved = shutil.move(folder / "m", tmp_path / "other name")
    shutil.rmtree(folder)
    assert run("predict", moved, stdin=demo_lines).stdout == before
    assert list(run("describe", moved).records[0]["recipe"]["lexicons"]) == ["my"]
