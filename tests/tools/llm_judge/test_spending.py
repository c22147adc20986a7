"""Estimates, budgets and batches."""

import sqlite3
from contextlib import closing

import pytest

from llm_server import DROP, LABELS, by_name, error
from support import summaries, wait_until, written

RECORDS = summaries(*(f"{n} {LABELS[n % 4]}" for n in range(20)))
PRICES = ("--input-price", 1000, "--output-price", 2000)


def test_a_dry_run_counts_what_is_missing_and_sends_nothing(judge, server, tmp_path):
    options = ("--algorithm", 3, "--dry-run", *PRICES, "-o", written(tmp_path / "out", "old"))
    (before,) = judge(RECORDS, *options).records
    assert (before["requests"], before["fewest_requests"], before["output_tokens"]) == (80, 40, 80 * 50)
    assert before["cost"] == pytest.approx(before["input_tokens"] / 1000 + 8)
    assert (server.requests, judge.cache.exists(), (tmp_path / "out").read_text()) == ([], False, "old")
    judge(RECORDS[:5], "--algorithm", 3)
    (after,) = judge(RECORDS, *options).records
    assert (after["cached"], after["requests"]) == (10, 60)


@pytest.mark.parametrize("mode", [[], ["--batch"]], ids=["live", "batch"])
def test_max_requests_stops_and_resumes(judge, server, tmp_path, mode):
    for status, sent in ((1, 8), (1, 8), (0, 4)):
        result = judge(RECORDS, *mode, "--max-requests", 8, "-o", tmp_path / "out", status=status)
        assert (len(server.requests), (tmp_path / "out").exists()) == (sent, not status)
        assert ("--max-requests 8" in result.stderr) == bool(status)


def test_max_cost_is_never_passed(judge, server):
    assert "--max-cost 2" in judge(RECORDS, "--algorithm", 5, "--max-cost", 2, *PRICES, status=1).stderr
    assert 1.6 < len(server.requests) * (100 * 1000 + 10 * 2000) / 1e6 <= 2
    assert "both prices" in judge(RECORDS, "--max-cost", 2, status=2).stderr


@pytest.mark.parametrize(("algorithm", "rounds"), [(1, 4), (3, 3), (5, 1)])
def test_a_batch_asks_what_a_live_run_does(judge, server, algorithm, rounds):
    server.script = by_name
    live, sent = judge(RECORDS, "--algorithm", algorithm, "--no-cache").stdout, len(server.requests)
    assert judge(RECORDS, "--algorithm", algorithm, "--batch").stdout == live
    assert (len(server.requests), len(server.batches)) == (sent, rounds)


def test_what_a_batch_loses_goes_into_the_next(judge, server):
    mishaps = [DROP, error(500, "Oops")]
    server.script = lambda request: mishaps.pop() if mishaps else by_name(request)
    assert len(judge(RECORDS, "--batch").records) == 20
    assert (len(server.requests), len(server.batches)) == (22, 2)


@pytest.mark.parametrize("noted", [True, False])
def test_a_batch_is_picked_up_after_a_restart(judge, server, tmp_path, noted):
    server.batches_may_end = False
    with judge.start(written(tmp_path / "in", RECORDS), "--batch") as process:
        wait_until(lambda: server.batches)
        with closing(sqlite3.connect(judge.cache)) as database:
            wait_until(lambda: database.execute("SELECT count(job) FROM batched").fetchone()[0])
            process.kill()
            if not noted:
                database.executescript("UPDATE batched SET job = NULL")
    server.batches_may_end = True
    assert len(judge(RECORDS, "--batch").records) == 20
    assert (server.requests, len(server.batches)) == ([], 1)
