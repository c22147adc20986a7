"""`make test-live`: the protocol against `transformers serve`. Its model is too small for its answers to be right."""

import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from llm_server import LABELS
from support import ENVIRONMENT, Result, argv, jsonl

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
ARTICLE = "The council opened a library on Monday. It holds 4,000 books."
RECORDS = [{"id": n, "article": ARTICLE, "summary": f"A new library holds {n} books."} for n in ("4,000", "90,000")]


@pytest.fixture(scope="module")
def base_url():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [Path(sys.executable).with_name("transformers"), "serve", MODEL, "--host", "127.0.0.1", "--port", port]
    with subprocess.Popen(list(map(str, command)), env=ENVIRONMENT) as server:
        try:
            while not is_listening(port):
                assert server.poll() is None
                time.sleep(1)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.terminate()


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def judge(base_url, *options):
    command = argv("llm-judge", "--base-url", base_url, "--model", MODEL, "--concurrency", 1, *options)
    done = subprocess.run(command, input=jsonl(RECORDS), capture_output=True, env=ENVIRONMENT, check=False)
    return Result(done.returncode, done.stdout, done.stderr.decode())


@pytest.mark.parametrize("mode", [(), ("--algorithm", 1), ("--per-label",)], ids=["default", "paper", "per-label"])
def test_every_record_gets_answers_or_a_reason(base_url, tmp_path, mode):
    result = judge(base_url, "--cache", tmp_path / "cache", *mode)
    assert [record["id"] for record in result.records] == [record["id"] for record in RECORDS]
    for record in result.records:
        assert set(record["pred"]) == set(LABELS)
        assert (None in record["pred"].values()) == ("error" in record)
        assert "request" not in record.get("error", ""), "the server did not answer"
    assert result.status == any("error" in record for record in result.records)


def test_an_unknown_model_stops_the_run(base_url):
    result = judge(base_url, "--no-cache", "--model", "no-such-model")
    assert (result.status, result.stderr.count("\n")) == (1, 1)
    assert not any("pred" in record for record in result.records)
