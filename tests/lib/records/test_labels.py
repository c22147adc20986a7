import numpy as np
import pytest

from vaglio.errors import UsageError, VaglioError
from vaglio.records import implications
from vaglio.records.columns import GoldColumns, merged
from vaglio.records.labels import Label, LabelSet, gold_of
from vaglio.records.stream import Places


def columns_of(*records):
    gold = GoldColumns()
    gold.add(list(map(gold_of, records)), Places("in", list(range(1, len(records) + 1))))
    return gold


@pytest.mark.parametrize(
    ("values", "classes"),
    [
        ([0, 1, 1.0, True, None], ()),
        ([0.2, 1], ()),
        (["b", "a"], ("a", "b")),
        ([0, 1, 3.0], ("0", "1", "3")),
        ([-1, 1], ("-1", "1")),
    ],
)
def test_values_decide_the_type(values, classes):
    assert columns_of(*({"labels": {"x": value}} for value in values)).label_set().labels == (Label("x", classes),)


@pytest.mark.parametrize(
    ("records", "cause"),
    [
        ([{"label": 1}, {"label": "yes"}], "in:2: .* one type"),
        ([{"label": 0.5}, {"label": 3}], "one type"),
        ([{"label": "a"}, {"labels": ["a"]}], "in:2: .* one form"),
        ([{"label": "Pos"}, {"label": "pos"}], "differ only in case"),
        ([{"labels": {"a": 1}}, {"labels": {"A ": 1}}], "differ only in case"),
        ([{"labels": {"a": 1.5}}], "write 0 or 1"),
        ([{"labels": {"a": ""}}], "write null"),
        ([{"labels": "a"}], "an object of labels"),
    ],
)
def test_unclear_labels_are_refused(records, cause):
    with pytest.raises(VaglioError, match=cause):
        columns_of(*records).label_set()


def test_absent_means_not_annotated_but_a_list_means_0():
    objects = columns_of({"labels": {"a": 1}}, {"labels": {"b": 0.25, "a": None}})
    np.testing.assert_array_equal(objects.targets(objects.label_set()), [[1, np.nan], [np.nan, 0.25]])
    lists = columns_of({"labels": ["a"]}, {"labels": ["b"]}, {"labels": []}, {})
    np.testing.assert_array_equal(lists.targets(lists.label_set()), [[1, 0], [0, 1], [0, 0], [np.nan] * 2])


def test_implications_follow_globs_and_chains():
    labels = LabelSet(tuple(map(Label, ["a_good", "a_seen", "b_good", "b_seen", "any"])))
    pairs = implications.pairs_of("*_good=*_seen", labels) + implications.pairs_of("*_seen=any", labels)
    choices = np.array([[1, 0, 1, 1, 1], [1, 1, 1, 1, 0]])
    implications.enforce(pairs, choices)
    assert choices.tolist() == [[0, 0, 1, 1, 1], [0, 0, 0, 0, 0]]
    with pytest.raises(UsageError, match="joins no two"):
        implications.check_rules(["sarcasm=irony"], labels)


def test_labels_that_differ_only_in_the_encoding_of_an_accent_are_refused():
    with pytest.raises(VaglioError, match="accent"):
        merged(LabelSet((Label("a", ("però",)),)), LabelSet((Label("a", ("pero\u0300",)),)))


def test_a_capital_that_is_spelled_with_two_letters_is_a_difference_of_case():
    with pytest.raises(VaglioError, match="only in case"):
        merged(LabelSet((Label("a", ("straße",)),)), LabelSet((Label("a", ("STRASSE",)),)))
