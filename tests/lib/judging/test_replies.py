import pytest

from llm_server import completion
from vaglio.judging.questions import NoAnswerError, Question
from vaglio.judging.replies import Reply, quoted_from


def read(content, labels=("a",), as_json=False, **options):
    question = Question({"messages": [{"content": "?"}]}, 0, labels, as_json)
    return Reply.of(completion(content, **options)[1]).verdicts(question)


@pytest.mark.parametrize(
    ("content", "answer"),
    [
        ("Yes", 1),
        (" no.\n", 0),
        ("**YES** - it does", 1),
        ('Answer: "No"', 0),
        ("No, no number differs.", 0),
        ("Yes the summary adds a date", 1),
        ("<think>No... or yes?</think>\nYes", 1),
    ],
)
def test_yes_and_no(content, answer):
    assert read(content)["a"].answer == answer


@pytest.mark.parametrize(
    "content",
    [
        "Not sure",
        "No idea",
        "Nothing",
        "Yes and no.",
        "yes/no",
        "Yesterday",
        "No, I cannot help.",
        "<think>No",
        "Maybe",
    ],
)
def test_neither(content):
    with pytest.raises(NoAnswerError):
        read(content)


@pytest.mark.parametrize(
    "content",
    [
        '{"a": {"verdict": "yes", "evidence": ["no"]}, "b": {"verdict": "no", "evidence": ["x"]}}',
        'Here:\n```json\n{"B": {"evidence": [], "verdict": "No"}, "a": {"evidence": "no", "verdict": "yes"}}\n```',
    ],
)
def test_each_label_gets_the_probability_of_its_own_verdict(content):
    verdicts = read(content, "ab", as_json=True, chance=0.9)
    assert verdicts == {"a": (1, pytest.approx(0.9), ["no"]), "b": (0, pytest.approx(0.1), [])}


@pytest.mark.parametrize("content", ['{"a": true}', '{"a": true, "b": null}', '{"a": true, "b": "maybe"}', "{", "no"])
def test_an_object_without_every_verdict_is_no_answer(content):
    with pytest.raises(NoAnswerError):
        read(content, "ab", as_json=True)


@pytest.mark.parametrize(
    ("quote", "found"),
    [
        ("rose by 15%", "rose by 15%"),
        ('"the MAYOR\'s  plan"', "The mayor’s plan"),
        ("rose by 16%", None),
        ("5%", None),
        ("25", None),
        (" ", None),
    ],
)
def test_a_quotation_must_be_in_the_text(quote, found):
    assert quoted_from("The mayor’s plan: prices rose by 15% to 2.5 euros.", quote) == found
