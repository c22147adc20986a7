"""What all commands must do alike."""

import gzip
import json
import resource
import runpy
import select
import signal
import subprocess
import time

import pytest

from support import DEMO, ENVIRONMENT, ROOT, argv, failure, jsonl, run, texts, written
from vaglio_tools import COMMANDS

QUICK_SVM = ("train-svm", "--c", 1, "--weighting", "idf", "--balance", 0, "--folds", 2)
RECORD = {"id": 10**24 + 1, "text": "Non era\npulita.\u2028\x85", "labels": {"a": 1}, "votes": [{"pred": {"a": 1}}]}
LINE = jsonl([RECORD])


@pytest.fixture(params=["tag", "featurize --2d", "featurize --3d", "predict", "vote"])
def filter_(request):
    return ["predict", request.getfixturevalue("svm_model")] if request.param == "predict" else request.param.split()


def started(*arguments):
    pipe = subprocess.PIPE
    return subprocess.Popen(argv(*arguments), stdin=pipe, stdout=pipe, stderr=pipe, env=ENVIRONMENT)


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_has_a_launcher_an_entry_point_and_an_example(name):
    assert "Example:" in run(name, "--help").stdout.decode()
    assert f'vaglio" {name} ' in (ROOT / "bin" / name).read_text()
    assert f"    {name} = vaglio_tools.{name.replace('-', '_')}:main" in (ROOT / "setup.cfg").read_text()
    assert "--help" in failure(name, "--no-such-option", status=2)


def test_the_man_pages_follow_the_help():
    pages = runpy.run_path(str(ROOT / "man" / "generate.py"))["pages"]()
    assert pages == {path.name: path.read_text() for path in (ROOT / "man").glob("*.1")}, "run: make man"


def test_empty_input_gives_empty_output(filter_):
    result = run(*filter_)
    assert (result.stdout, result.stderr) == (b"", "")


@pytest.mark.parametrize("command", ["train-svm", "train-bilstm", "score", "build-lexicon embeddings", "train-tagger"])
def test_empty_input_cannot_be_learned_from_or_scored(command, tmp_path):
    failure(*command.split(), cwd=tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_files_and_ways_of_saving_give_what_stdin_gives(filter_, tmp_path):
    clean = run(*filter_, stdin=LINE * 2)
    assert [(record["id"], record["text"]) for record in clean.records] == [(RECORD["id"], RECORD["text"])] * 2
    windows = written(tmp_path / "a.gz", gzip.compress(b"\xef\xbb\xbf" + LINE[:-1] + b"\r\n\r\n" + LINE[:-1]))
    result = run(*filter_, windows, "-o", tmp_path / "out")
    assert (result.stdout, result.stderr, (tmp_path / "out").read_bytes()) == (b"", "", clean.stdout)


def test_a_bad_line_is_placed_and_spares_the_old_output(filter_, tmp_path):
    output = written(tmp_path / "out", "old")
    assert "stdin:3: bad JSON" in failure(*filter_, "-o", output, stdin=LINE * 2 + b'{"text": \n')
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_rejects(filter_, tmp_path):
    result = run(*filter_, "--rejects", tmp_path / "bad", stdin=LINE + b"oops\n" + LINE)
    assert len(result.records) == 2
    assert "1 of 3 lines" in result.stderr
    assert json.loads((tmp_path / "bad").read_text())["content"] == "oops"


def test_a_line_on_an_open_pipe_gets_its_answer(filter_):
    with started(*filter_) as process:
        for _ in range(2):
            process.stdin.write(LINE)
            process.stdin.flush()
            assert select.select([process.stdout], [], [], 60)[0]
            assert json.loads(process.stdout.readline())["id"] == RECORD["id"]


def test_head_ends_the_command_quietly(filter_, tmp_path):
    with started(*filter_, written(tmp_path / "many", LINE * 20_000)) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_a_failure_travels_down_the_pipe_and_nothing_is_saved(tmp_path):
    tagged = run("tag", stdin=(DEMO / "train.jsonl").read_bytes() + b"oops\n", status=1)
    featurized = run("featurize", "--2d", stdin=tagged.stdout, status=1)
    trained = run(*QUICK_SVM, "-o", tmp_path / "m", stdin=featurized.stdout, status=1)
    assert tagged.records[-1] == featurized.records[-1] == trained.records[-1]
    assert "tag: stdin:131:" in failure("score", stdin=trained.stdout)
    assert list(tmp_path.iterdir()) == []


def test_the_output_is_checked_before_the_input_is_read(filter_, tmp_path):
    assert "cannot write" in failure(*filter_, "-o", tmp_path / "no" / "out", stdin="oops")


def test_a_full_disk_leaves_the_old_model(tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

    old = written(tmp_path / "m", "old")
    assert "cannot write" in failure(*QUICK_SVM, DEMO / "train.jsonl", "-o", old, preexec_fn=limit)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_signal_midway_leaves_the_old_output(tmp_path):
    old = written(tmp_path / "out", "old")
    with started("tag", "-o", old) as process:
        process.stdin.write(LINE * 5000)  # more than the output's buffer holds
        process.stdin.flush()
        while not any(path.stat().st_size > 3 for path in tmp_path.glob(".out*") if path.exists()):
            assert process.poll() is None
            time.sleep(0.2)
        process.terminate()
        assert (process.wait(), process.stderr.read()) == (-signal.SIGTERM, b"")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_training_data_is_not_overwritten_by_its_model(tmp_path):
    data = written(tmp_path / "data", texts("a"))
    assert "would overwrite" in failure("train-svm", data, "-o", data, status=2)
