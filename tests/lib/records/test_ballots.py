import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vaglio.errors import VaglioError
from vaglio.records.ballots import VoteStage, vote_over_files
from vaglio.records.stream import Batch, Places
from vaglio.records.voting import VotingRule


def ballot(prob, threshold=0.5, label="x"):
    origin = {"source": "m", "implies": [], "thresholds": {label: threshold}}
    return {"pred": {label: int(prob >= threshold)}, "prob": {label: prob}, "predicted_by": origin}


def decide_all(ballots, implies=(), **rule):
    stage, records = VoteStage(VotingRule(**rule), implies), [{"votes": votes} for votes in ballots]
    for record in records:
        stage.check(record)
    return list(map(json.loads, stage(Batch(records, Places("in", [1] * len(records)))).splitlines()))


def decide(*votes, **rule):
    return decide_all([list(votes)], **rule)[0]


@pytest.mark.parametrize(
    ("probs", "rule", "expected"),
    [
        ([0.9, 0.4, 0.4], {}, 1),
        ([0.9, 0.4, 0.4], {"majority": True}, 0),
        ([0.9, 0.4], {"majority": True}, 1),
        ([0.6, 0.1], {"majority": True}, 0),
        ([0.6, 0.6, 0, 0, 0], {"at_least": 2}, 1),
        ([1, 0.4, 0.4, 0.4, 0.4], {"at_least": 2}, 0),
        ([0.9, 0.4], {"weights": (1, 9)}, 0),
        ([0.6, 0, 0], {"majority": True, "weights": (3, 1, 1)}, 1),
    ],
)
def test_the_rules(probs, rule, expected):
    assert decide(*map(ballot, probs), **rule)["pred"] == {"x": expected}


def test_mean_probability_meets_mean_threshold():
    result = decide(ballot(0.3, 0.1), ballot(0.2, 0.3))
    assert (result["pred"], result["prob"], result["predicted_by"]["thresholds"]) == ({"x": 1}, {"x": 0.25}, {"x": 0.2})


def test_a_voter_without_the_label_or_an_answer_abstains():
    result = decide(ballot(0.7), ballot(0.1, label="y"), {"pred": {"x": None, "z": None}})
    assert result["pred"] == {"x": 1, "y": 0, "z": None}
    assert result["prob"]["x"] == 0.7
    assert "z" in result["error"]


def test_classes_from_voters_with_and_without_probabilities():
    likely = {"pred": {"m": "a"}, "prob": {"m": {"a": 0.6, "b": 0.4}}}
    result = decide(likely, {"pred": {"m": "c"}}, {"pred": {"m": "c"}}, {"pred": {"m": None}})
    assert result["pred"] == {"m": "c"}
    assert result["prob"]["m"] == pytest.approx({"a": 0.2, "b": 0.4 / 3, "c": 2 / 3}, abs=1e-5)


def test_a_voters_implications_hold_after_the_vote():
    origin = {"source": "m", "implies": ["sarcasm=irony"], "thresholds": {}}
    votes = [{"pred": {"irony": 0, "sarcasm": 0}, "predicted_by": origin}, {"pred": {"sarcasm": 1}}]
    assert decide(*votes, at_least=1)["pred"] == {"irony": 0, "sarcasm": 0}


votes = st.fixed_dictionaries({}, optional={"x": st.sampled_from([0, 1, None]), "m": st.sampled_from(["a", "b", None])})


@given(
    st.lists(
        st.lists(votes.filter(bool).map(lambda pred: {"pred": pred}), min_size=1, max_size=4), min_size=1, max_size=5
    )
)
def test_no_record_depends_on_its_neighbours(ballots):
    assert decide_all(ballots, majority=True) == [decide(*votes, majority=True) for votes in ballots]


def over_files(stream_of, *contents):
    output = b"".join(vote_over_files(list(map(stream_of, contents)), VoteStage(VotingRule())))
    return list(map(json.loads, output.splitlines()))


def test_files_join_by_id_in_the_first_ones_order(stream_of):
    first = [{"id": 1, "text": "a", **ballot(0.2)}, {"id": 2, **ballot(0.8)}]
    result = over_files(stream_of, first, [{"id": "2", **ballot(0.6)}, {"id": "1", **ballot(0.4)}])
    assert [(r["id"], r.get("text"), r["prob"]["x"]) for r in result] == [(1, "a", 0.3), (2, None, 0.7)]


@pytest.mark.parametrize(
    ("first", "second", "cause"),
    [
        ([{"id": 1}, {"id": 2}], [{"id": 1}, {"id": 3}], "lacks 1 of the ids"),
        ([{}, {}], [{}], "has 1 records"),
        ([{"text": "a"}, {"text": "b"}], [{"text": "b"}, {"text": "a"}], "is not record 1"),
        ([{"id": 1}, {"id": 1}, {"id": 2}], [{"id": 2}, {"id": 1}, {"id": 1}], "stands twice"),
    ],
)
def test_files_that_do_not_match_are_an_error(stream_of, first, second, cause):
    with pytest.raises(VaglioError, match=cause):
        over_files(stream_of, *([record | ballot(0.5) for record in records] for records in (first, second)))


@given(st.lists(st.sampled_from([0, 0.25, 0.5, 0.75, 1]), min_size=1, max_size=6), st.data())
def test_at_least_counts_yeses_in_any_order(probs, data):
    needed, shuffled = data.draw(st.integers(1, len(probs))), data.draw(st.permutations(probs))
    result = decide(*map(ballot, probs), at_least=needed)
    assert result["pred"] == {"x": int(sum(prob >= 0.5 for prob in probs) >= needed)}
    assert result == decide(*map(ballot, shuffled), at_least=needed)
