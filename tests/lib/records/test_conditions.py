import pytest

from vaglio.errors import BadRecordError, UsageError
from vaglio.records.conditions import Condition


@pytest.mark.parametrize(
    ("condition", "record", "expected"),
    [
        ("stars>=4", {"stars": 4}, True),
        ("stars >= 4", {"stars": "10"}, True),
        ("Stars<2", {"stars": "1,5"}, True),
        ("stars=5", {"stars": "5.0"}, True),
        ("stars!=5", {}, False),
        ("stars<2", {"stars": ""}, False),
        ("genre=blog", {"genre": " Blog"}, True),
        ("labels.irony=1", {"labels": {"irony": True}}, True),
        ("labels.irony=0", {"labels": ["hate"]}, True),
        ("checked=true", {"checked": True}, True),
    ],
)
def test_matching(condition, record, expected):
    assert Condition.parse(condition)(record) is expected


@pytest.mark.parametrize("text", ["stars", "stars>high", "=4", "stars=>4"])
def test_nonsense_is_refused(text):
    with pytest.raises(UsageError):
        Condition.parse(text)


def test_a_word_is_not_ordered_against_a_number():
    with pytest.raises(BadRecordError, match="needs a number"):
        Condition.parse("stars>3")({"stars": "five"})
