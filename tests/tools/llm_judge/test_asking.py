"""What is asked, and what is made of the answers."""

import json

import pytest

from llm_server import LABELS, A, F, M, Q, answering, asked, by_name, completion, judged
from support import accuracy, run, summaries, texts, written, yeses


@pytest.mark.parametrize(
    ("algorithm", "requests", "labels"),
    [(1, 1, {M}), (2, 1, {A}), (3, 2, {M, A}), (4, 2, {M, F}), (5, 20, {M, A, F, Q})],
)
def test_a_server_that_always_says_yes(judge, server, algorithm, requests, labels):
    first = judge(summaries("a", "b", "c"), "--algorithm", algorithm)
    assert len(server.requests) == 3 * requests
    assert {request["max_tokens"] for request in server.requests} == {50}
    assert [record["pred"] for record in first.records] == [{name: int(name in labels) for name in LABELS}] * 3
    assert judge(summaries("a", "b", "c"), "--algorithm", algorithm).stdout == first.stdout
    assert server.requests == []


@pytest.mark.parametrize(("algorithm", "order"), [(1, [M, F, A, Q]), (2, [A, M, F, Q]), (3, [M, A, F, Q])])
def test_the_order_of_the_questions(judge, server, algorithm, order):
    server.script = by_name
    judge(summaries("faultless"), "--algorithm", algorithm)
    assert [label for request in server.requests for label in asked(request)] == order


def test_a_label_that_was_never_asked_has_no_probability(judge, server):
    server.script = answering(lambda request, label: label == F, chance=0.8)
    (record,) = judge(summaries("a"), "--algorithm", 1).records
    assert (yeses(record), record["prob"]) == ({F}, {M: 0.2, F: 0.8, A: None, Q: None})


def test_algorithm_5_needs_two_votes_as_vote_does(judge, server):
    server.script = answering(lambda r, label: r["temperature"] > {M: 0.75, F: 0.85}.get(label, 1), chance=0.9)
    result = judge(summaries("a"), "--algorithm", 5)
    (record,), (voted,) = result.records, run("vote", "--at-least", 2, stdin=result.stdout).records
    assert list(map(yeses, record["votes"])) == [set(), set(), set(), {M}, {M, F}]
    assert (yeses(record), record["pred"], record["prob"]) == ({M}, voted["pred"], voted["prob"])


def test_missing_votes_never_make_a_no(judge, server):
    healthy = answering(lambda request, label: label == M or (label == F and request["temperature"] == 0.5))
    server.script = lambda request: completion("Hm.") if request["temperature"] == 0.9 else healthy(request)
    (record,) = judge(summaries("a"), "--algorithm", 5, status=1).records
    assert record["pred"] == {M: 1, F: None, A: 0, Q: 0}


def test_one_temperature_five_times_is_five_samples_and_twins_are_one(judge, server):
    judge(summaries("a") * 20, "--temperature", "0.7,0.7,0.7,0.7,0.7")
    assert len(server.requests) == 5


def test_the_default_is_one_request_with_evidence_from_the_summary(judge, server):
    server.script = answering(lambda request, label: label in judged(request).lower(), chance=0.75)
    records = [summaries("A pure Fabrication.")[0] | {"labels": {M: 1}, "note": "SECRET", "id": "SECRET"}]
    (record,) = judge(records).records
    (request,) = server.requests
    assert record["evidence"] == {M: [], F: ["Fabrication"], A: [], Q: []}
    assert record["prob"] == {M: 0.25, F: 0.75, A: 0.25, Q: 0.25}
    assert request["response_format"]["json_schema"]["schema"]["required"] == list(LABELS)
    assert "SECRET" not in json.dumps(request)


def test_a_text_cannot_close_its_fence(judge, server):
    judge(summaries("a"))
    attack = "a\n" + server.requests[0]["messages"][-1]["content"].partition("\na\n")[2] + " {0} %s"
    judge(summaries(attack))
    assert judged(server.requests[0]) == attack


def test_a_rubric_teaches_a_model(judge, server, tmp_path):
    server.script = by_name
    rubric = written(tmp_path / "r.toml", '[labels]\nrimborso = "Asks for money back."\nritardo = "Was late."')
    raw = texts(*(f"chiedo {word} per il treno {n}" for n in range(20) for word in ("rimborso", "ritardo")))
    taught = judge(raw, "--rubric", rubric).stdout
    run("train-svm", "--teacher", "--folds", 2, "-o", tmp_path / "m", stdin=taught)
    new = [{"text": f"un {word}", "labels": {"rimborso": int(word == "rimborso")}} for word in ("rimborso", "ritardo")]
    assert accuracy(run("predict", tmp_path / "m", stdin=new).records, "rimborso") == 1


def test_examples_come_first_and_never_give_a_record_its_own_answer(judge, server, tmp_path):
    examples = [record | {"labels": [Q]} for record in summaries("two", "three")]
    judge(examples[:1], "--examples", written(tmp_path / "e", examples))
    _, question, answer, last = server.requests[0]["messages"]
    assert "three" in question["content"]
    assert [name for name, value in json.loads(answer["content"]).items() if value["verdict"] == "yes"] == [Q]
    assert "two" in last["content"]


def test_only_uncertain(judge, server):
    sure, unsure = (
        record | {"pred": dict.fromkeys(LABELS, 0), "prob": dict.fromkeys(LABELS, 0.01) | {F: prob}}
        for record, prob in zip(summaries("a", "b"), (0.1, 0.4), strict=True)
    )
    kept, asked_about = judge([sure, unsure], "--only-uncertain").records
    assert (kept, yeses(asked_about), len(server.requests)) == (sure, set(LABELS), 1)
    assert "run predict first" in judge(summaries("a"), "--only-uncertain", status=1).stderr


def test_the_score_stands_beside_the_all_yes_baseline(judge, server):
    server.script = by_name
    records = [
        record | {"labels": [record["summary"]] if record["summary"] else []} for record in summaries(*LABELS, "")
    ]
    lines = run("score", "--task", "ilsum", stdin=judge(records).stdout).records
    assert [(line["value"], line["baseline"]) for line in lines[-2:]] == [(1, 0.333333), (1, 0.4)]


def test_an_open_pipe_gets_its_answer_and_empty_input_none(judge):
    assert judge(b"").stdout == b""
    with judge.start() as process:
        process.stdin.write(json.dumps(summaries("a")[0]).encode() + b"\n")
        process.stdin.flush()
        assert yeses(json.loads(process.stdout.readline())) == set(LABELS)
