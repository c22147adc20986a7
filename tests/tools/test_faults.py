"""Whatever goes wrong, a file that a command writes is the old one or the new one, whole."""

import os
import pickle
import resource
import signal
import subprocess
import sys
from itertools import count
from pathlib import Path

import numpy as np
import pytest

from llm_server import LlmServer
from support import DEMO, ENVIRONMENT, ROOT, argv, failure, jsonl, keywords, needs_encoder, planted, run, texts, written
from vaglio.archive import Archive
from vaglio_tools import COMMANDS

SOURCES = ROOT / "tests" / "stored" / "sources"
RECORDS = jsonl(
    record | {"summary": "a", "article": "b", "pred": record["labels"], "votes": [{"pred": record["labels"]}]}
    for record in planted(30, keywords)
)
WRITERS = {
    "to-jsonl": (DEMO / "reviews.csv", "--text Recensione -o"),
    "tag": (RECORDS, "-o"),
    "featurize": (RECORDS, "--3d -o"),
    "train-svm": (RECORDS, "--folds 1 --c 1 --weighting idf --balance 0 -o"),
    "train-bilstm": (RECORDS, "--folds 1 --epochs 1 --units 4 -o"),
    "train-encoder": (RECORDS, "--folds 1 --epochs 1 -o"),
    "predict": (RECORDS, f"{SOURCES.parent / '1' / 'svm.model'} -o"),
    "describe": (b"", f"{SOURCES.parent / '1' / 'svm.model'} -o"),
    "llm-judge": (RECORDS, "--model m --no-cache -o"),
    "vote": (RECORDS, "-o"),
    "score": (RECORDS, "--html"),
    "from-jsonl": (RECORDS, "-o"),
    "build-lexicon": (SOURCES / "polarity.csv", "polarity - -o"),
    "train-tagger": (SOURCES / "reviews.conllu", "--lang it --no-lexicon --epochs 1 - -o"),
}


def killed(moment, *command, stdin):
    """The exit status of a command whose last argument is its output."""
    arguments = [sys.executable, ROOT / "tests" / "killed.py", str(moment), command[-1].parent, *argv(*command)[3:]]
    return subprocess.run(arguments, input=stdin, stdout=subprocess.DEVNULL, env=ENVIRONMENT).returncode


@pytest.mark.parametrize("name", [pytest.param(name, marks=[needs_encoder] * ("encoder" in name)) for name in COMMANDS])
def test_a_missing_folder_a_full_disk_a_kill_and_two_runs_at_once(name, tmp_path, request):
    content, options = WRITERS[name]
    if name == "train-encoder":
        options = f"--pretrained {request.getfixturevalue('tiny_encoder')} {options}"
    content = content if isinstance(content, bytes) else content.read_bytes()
    (folder := tmp_path / "folder").mkdir()
    output, source = written(folder / "out", "old"), written(tmp_path / "in", content)

    def full_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200))

    with LlmServer() as server:
        command = [name, *(["--base-url", server.url] if name == "llm-judge" else []), *options.split()]

        def start(stdin):
            return subprocess.Popen(argv(*command, output), stdin=stdin, stdout=subprocess.DEVNULL, env=ENVIRONMENT)

        assert "cannot write" in failure(*command, folder / "no" / "out", stdin=content)
        assert "free space" in failure(*command, output, stdin=content, preexec_fn=full_disk)
        assert [path.read_text() for path in folder.iterdir()] == ["old"]

        with start(subprocess.PIPE) as reading:
            if content:  # More than a pipe holds, so the command is at work.
                reading.stdin.write(content + b"\n" * 200_000)
            reading.kill()
        assert output.read_text() == "old"

        assert killed("writing", *command, output, stdin=content) == -signal.SIGXFSZ
        assert killed("os.rename", *command, output, stdin=content) == -signal.SIGKILL
        assert output.read_text() == "old"

        whole = max(map(Path.read_bytes, folder.iterdir()), key=len)  # The draft that was about to be renamed.
        with source.open() as first, source.open() as second:
            assert [process.wait() for process in [start(first), start(second)]] == [0, 0]
        assert output.read_bytes() == whole


def test_a_kill_at_any_step_of_writing_leaves_the_old_file_or_the_new(tmp_path):
    output, found = tmp_path / "out", []
    for moment in count(1):
        status = killed(moment, "vote", "-o", written(output, "old"), stdin=RECORDS)
        found.append(output.read_bytes())
        if status == 0:
            break
    new = run("vote", stdin=RECORDS).stdout
    assert (found[0], found[-2], set(found)) == (b"old", new, {b"old", new})


def test_a_killed_command_leaves_no_worker(tmp_path):
    source = written(tmp_path / "in", texts("Una camera pulita.") * 100_000)
    with subprocess.Popen(argv("tag", "--jobs", 2, source), stdout=subprocess.PIPE, env=ENVIRONMENT) as process:
        process.stdout.read(1 << 21)
        workers = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
        assert len(workers) == 2
        process.kill()
        process.stdout.read()  # The pipe ends only when the workers, which inherited it, are gone.


def test_a_model_may_be_replaced_while_predict_reads_it(svm_model, tmp_path):
    model, line, pipe = written(tmp_path / "m", svm_model.read_bytes()), jsonl(texts("Wifi lento.")), subprocess.PIPE
    with subprocess.Popen(argv("predict", model), stdin=pipe, stdout=pipe, env=ENVIRONMENT, bufsize=0) as process:
        process.stdin.write(line)
        before = process.stdout.readline()
        run("train-svm", *WRITERS["train-svm"][1].split(), model, stdin=RECORDS)
        process.stdin.write(line)
        assert process.stdout.readline() == before != run("predict", model, stdin=line).stdout


def test_a_strangers_model_runs_no_code(tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "sprung"),)

    real = Archive.open(SOURCES.parent / "1" / "svm.model")
    pickled = np.frombuffer(pickle.dumps(Trap()), np.uint8)
    forgeries = [
        pickled,
        Archive.pack("model", real.meta | {"learner": "os"}, real.arrays).content,
        Archive.pack("model", real.meta, dict(real.arrays) | {"tagger": pickled}).content,
        Archive.pack("model", {}, {}).content,
    ]
    for forgery in forgeries:
        failure("predict", written(tmp_path / "m", forgery.tobytes()), stdin=texts("a"))
    assert not (tmp_path / "sprung").exists()
