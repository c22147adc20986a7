"""--cluster, on a real scheduler and real workers on loopback."""

import json
import subprocess
import sys
from contextlib import ExitStack

import pytest

from support import DEMO, ENVIRONMENT, argv, failure, keywords, planted, run, wait_until, written

MANY = planted(30_000, keywords)


class Dask:
    def __init__(self, folder, stack):
        self._folder, self._stack = folder, stack
        file = folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", file)
        wait_until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        self.address = json.loads(file.read_text())["address"]
        self.workers = [self._start("worker", self.address, "--no-nanny", "--nthreads", n) for n in "12"]
        wait_until(lambda: (folder / "log").read_text().count("Registered to") == 2)

    def _start(self, *arguments):
        """In an empty folder, where no file of the command's can be found by a relative path."""
        command = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard"]
        with (self._folder / "log").open("a") as log:
            process = subprocess.Popen(
                [*command, "--dashboard-address", "127.0.0.1:0"],
                cwd=self._folder,
                env=ENVIRONMENT | {"OPENBLAS_NUM_THREADS": "1"},
                stdout=log,
                stderr=log,
            )
        self._stack.enter_context(process)
        self._stack.callback(process.kill)
        return process


@pytest.fixture
def dask(tmp_path_factory):
    with ExitStack() as stack:
        yield Dask(tmp_path_factory.mktemp("dask"), stack)


def midway(*arguments):
    pipe = subprocess.PIPE
    process = subprocess.Popen(argv(*arguments), stdout=pipe, stderr=pipe, env=ENVIRONMENT)
    return process, b"".join(process.stdout.readline() for _ in range(4000))


def test_filters_and_trainers_give_what_one_machine_gives(dask, tmp_path):
    for command in (["tag"], ["featurize", "--2d"]):
        assert run(*command, "--cluster", dask.address, stdin=MANY[:8000]) == run(*command, stdin=MANY[:8000])
    for command in (["train-svm"], ["train-bilstm", "--units", 8, "--epochs", 2]):
        command += [DEMO / "train.jsonl", "--folds", 2]
        assert run(*command, "--cluster", dask.address, "-o", tmp_path / "a") == run(*command, "-o", tmp_path / "b")
        assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


def test_a_killed_worker_and_a_removed_model_lose_nothing(dask, svm_model, tmp_path):
    model, records = written(tmp_path / "model", svm_model.read_bytes()), written(tmp_path / "in", MANY)
    expected = run("predict", model, records).stdout
    process, start = midway("predict", model, records, "--cluster", dask.address)
    with process:
        dask.workers[0].kill()
        model.unlink()
        assert start + process.stdout.read() == expected
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_a_lost_scheduler_is_an_error(dask, tmp_path):
    process, _ = midway("tag", written(tmp_path / "in", MANY), "--cluster", dask.address)
    with process:
        dask.scheduler.kill()
        assert b"vaglio_error" in process.stdout.read()
        (line,) = process.stderr.read().splitlines()
        assert (b"lost the scheduler" in line, process.wait()) == (True, 1)
    assert "no Dask scheduler answers" in failure("tag", "--cluster", dask.address)
