"""Servers that fail, refuse and limit, and runs that are stopped."""

import json
import random
import signal
import sqlite3
import threading
import time
from contextlib import closing

import pytest

from llm_server import DROP, LABELS, M, always_yes, by_name, completion, error, judged
from support import run, summaries, wait_until, written, yeses

MANY = summaries(*(f"{n} {LABELS[n % 4]}" for n in range(300)))
FAILURES = {
    "unreadable": (completion("It depends."), "is not"),
    "cut off": (completion("No, the", "length"), "cut off"),
    "refusal": (completion(None, refusal="I will not."), "refused"),
    "filter": (completion("no", "content_filter"), "filter"),
    "null": (completion(None), "empty"),
    "too long": (error(400, "max_tokens is too large", type="exceed_context_size_error"), "too long"),
    "error in a 200": (error(200, "upstream broke"), "upstream broke"),
    "cut in silence": (completion("no", prompt_tokens=2048), "read only 2048"),
}


def cached(judge):
    with closing(sqlite3.connect(judge.cache)) as database:
        return database.execute("SELECT count(*) FROM answers").fetchone()[0]


@pytest.mark.parametrize("mode", [[], ["--algorithm", 1], ["--batch"]], ids=["default", "paper", "batch"])
def test_a_record_without_an_answer_is_null_and_only_it_is_asked_again(judge, server, tmp_path, mode):
    records = summaries("fine", *FAILURES)
    records[-1]["article"] = "word " * 4000
    server.script = lambda r: FAILURES[judged(r)][0] if judged(r) in FAILURES else always_yes(r)
    result = judge(records, *mode, "--retries", 1, "-o", tmp_path / "out", status=1)
    fine, *failed = map(json.loads, (tmp_path / "out").read_text().splitlines())
    assert "8 of 9 records" in result.stderr
    assert (fine["pred"][M], "error" in fine) == (1, False)
    for record, (_, cause) in zip(failed, FAILURES.values(), strict=True):
        assert record["pred"] == dict.fromkeys(LABELS)
        assert cause in record["error"]
    server.script = always_yes
    judge(records, *mode)
    assert sorted(map(judged, server.requests)) == sorted(FAILURES)


def test_records_without_an_answer_do_not_stop_the_next_command(judge, server):
    server.script = lambda request: completion("?")
    lines = run("score", stdin=judge([summaries("a")[0] | {"labels": {M: 0}}], status=1).stdout).records
    assert [line["value"] for line in lines if line["metric"] == "accuracy"] == [0]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (error(401, "Incorrect API key provided: sk-test-0123456789"), "refuses the key"),
        (error(404, "The model `m` does not exist"), "no such model"),
        ((400, {"detail": "Server is pinned to 'other'; requested 'm'."}), "no such model"),
        (error(429, "Over quota for sk-test-0123456789", type="insufficient_quota"), "quota is exhausted"),
        (error(429, "Daily limit", {"Retry-After": "7200"}), "a wait of 7200 s"),
    ],
)
def test_what_stops_the_run_at_once(judge, server, answer, cause):
    server.script = lambda request: answer
    result = judge(MANY, "--concurrency", 4, status=1)
    assert cause in result.stderr
    assert len(server.requests) <= 4
    assert list(result.records[-1]) == ["vaglio_error"]
    assert judge.key not in result.stderr + result.stdout.decode()


def test_a_server_that_is_not_there(judge, server):
    server.__exit__()
    assert "cannot connect" in judge(MANY, status=1).stderr


def test_the_key_is_sent_and_kept_nowhere(judge, server):
    server.script = lambda r: completion(f"Yes. {judge.key}") if judged(r) == "a" else error(400, f"Bad: {judge.key}")
    result = judge(summaries("a", "b"), "--algorithm", 1, status=1)
    assert server.keys == {f"Bearer {judge.key}"}
    kept = [result.stdout, result.stderr.encode(), *(path.read_bytes() for path in judge.cache.parent.iterdir())]
    assert (cached(judge), judge.key.encode() in b"".join(kept)) == (1, False)


def reasoning_model(request):
    for name, status in (("max_tokens", 400), ("temperature", 400), ("logprobs", 403), ("response_format", 400)):
        if name in request:
            return error(status, f"Unsupported parameter: '{name}'")
    return always_yes(request) if request["max_completion_tokens"] > 2000 else completion("", "length")


def terse_server(request):
    return error(400, "Bad request") if {"top_logprobs", "response_format"} & request.keys() else always_yes(request)


@pytest.mark.parametrize("script", [reasoning_model, terse_server])
@pytest.mark.parametrize("mode", [[], ["--batch"]], ids=["live", "batch"])
def test_what_a_server_refuses_is_left_out(judge, server, script, mode):
    server.script = script
    assert [yeses(record) for record in judge(MANY[:10], *mode, "--concurrency", 1).records] == [set(LABELS)] * 10
    assert mode or len(server.requests) <= 14
    judge(MANY[:10], *mode)
    assert server.requests == []


def test_a_run_that_needs_the_temperature_says_so(judge, server):
    server.script = reasoning_model
    assert "refuses a temperature" in judge(MANY, "--algorithm", 5, status=1).stderr
    judge(MANY[:1], "--algorithm", 5, "--temperature", "default,default")


@pytest.mark.parametrize(
    ("first", "options"),
    [(error(429, "Slow down", {"Retry-After": "1"}), []), (None, ["--rpm", 60]), (None, ["--tpm", 50_000])],
)
def test_the_pace(judge, server, first, options):
    times = []

    def script(request):
        times.append(time.monotonic())
        return first if first and len(times) == 1 else always_yes(request)

    server.script = script
    judge(MANY[:3], "--concurrency", 1 if first else 3, *options)
    assert times[-1] - times[0] > 0.9


def test_a_fifth_of_the_requests_fail_and_the_run_is_killed(judge, server, tmp_path):
    server.script = by_name
    options = (written(tmp_path / "in", MANY), "--algorithm", 3, "--concurrency", 64)
    clean, needed = judge(b"", *options, "--no-cache").stdout, len(server.requests)
    generator, answered = random.Random(0), []

    def flaky(request):
        if generator.random() < 0.2:
            return generator.choice([error(429, "Slow down"), error(500, "Oops"), DROP])
        answered.append(request)
        return by_name(request)

    server.script = flaky
    with judge.start(*options, "-o", tmp_path / "out") as process:
        wait_until(lambda: len(answered) > needed / 3)
        process.kill()
    time.sleep(0.5)  # For the requests that the server had not yet read.
    kept = cached(judge)
    answered.clear()
    assert judge(b"", *options, "--retries", 12).stdout == clean
    assert 0 < len(answered) == needed - kept < needed


def test_ctrl_c_keeps_the_answers_that_are_under_way(judge, server, tmp_path):
    release = threading.Event()
    server.script = lambda request: release.wait() and always_yes(request)
    with judge.start(written(tmp_path / "in", MANY), "--concurrency", 4) as process:
        wait_until(lambda: len(server.requests) == 4)
        process.send_signal(signal.SIGINT)
        time.sleep(1)
        release.set()
        assert (process.wait(), process.stderr.read()) == (-signal.SIGINT, b"")
    assert cached(judge) == len(server.requests) == 4


def test_two_runs_share_a_cache_and_agree(judge, server, tmp_path):
    generator = random.Random(0)
    server.script = lambda request: completion(generator.choice(["yes", "no"]))
    options = (written(tmp_path / "in", MANY), "--algorithm", 1, "-o")
    with judge.start(*options, tmp_path / "a") as one, judge.start(*options, tmp_path / "b") as other:
        assert (one.wait(), other.wait()) == (0, 0)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


def test_another_file_is_not_taken_for_a_cache(judge, tmp_path):
    notes = written(tmp_path / "notes", "my notes " * 100)
    assert "not a database" in judge(MANY, "--cache", notes, status=1).stderr
    assert notes.read_text() == "my notes " * 100
