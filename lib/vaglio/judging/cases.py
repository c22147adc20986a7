"""What the judge reads of a record: its texts, an example's labels, and how sure an earlier prediction is."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from vaglio.errors import BadRecordError, VaglioError, excerpt
from vaglio.judging.prompts import Case, Example
from vaglio.judging.questions import Verdict
from vaglio.judging.rubric import FACTUAL_ERRORS, Rubric
from vaglio.records import jsonl
from vaglio.records.jsonl import Record
from vaglio.records.labels import LIST_FORM, gold_of
from vaglio.records.predictions import prediction_of
from vaglio.records.stream import RecordStream

_SUMMARY, _ARTICLE = "summary", "article"
_MOST_EXAMPLES = 100


@dataclass(frozen=True)
class Fields:
    text: str
    source: str | None

    @classmethod
    def choose(cls, rubric: Rubric, text: str | None, source: str | None, first: Record) -> Self:
        """A user's rubric is about `text` alone, unless the records have only the paper's fields."""
        if rubric is FACTUAL_ERRORS:
            return cls(text or _SUMMARY, source or _ARTICLE)
        if not text and jsonl.TEXT_FIELD not in first and _SUMMARY in first:
            return cls(_SUMMARY, source or (_ARTICLE if _ARTICLE in first else None))
        return cls(text or jsonl.TEXT_FIELD, source)

    def case(self, record: Record) -> Case:
        source = jsonl.text_of(record, self.source, "--source-field") if self.source else None
        return Case(jsonl.text_of(record, self.text), source)


def read_examples(stream: RecordStream, fields: Fields, rubric: Rubric) -> Iterator[Example]:
    def example(record: Record) -> Example:
        gold, evidence = gold_of(record), record.get("evidence")
        verdicts = {}
        for name in rubric.labels:
            value = gold.values.get(name, 0 if gold.form == LIST_FORM else None)
            if value not in (0, 1):
                raise BadRecordError(f"label {name!r} is {excerpt(value)}; give an example 0 or 1 for every label")
            quotes = evidence.get(name) or [] if isinstance(evidence, dict) and value else []
            verdicts[name] = Verdict(int(value == 1), None, quotes if isinstance(quotes, list) else [quotes])
        if gold.form == LIST_FORM and (strangers := gold.values.keys() - rubric.labels):
            raise BadRecordError(f"{min(strangers)!r} is not a label of the rubric; correct or remove it")
        return Example(fields.case(record), verdicts)

    count = 0
    for count, (record, _) in enumerate(stream.records(example), 1):
        if count > _MOST_EXAMPLES:
            raise VaglioError(
                f"{stream.name}: has over {_MOST_EXAMPLES} examples, and each goes into every request; cut it"
            )
        yield example(record)
    if not count:
        raise VaglioError(f"{stream.name}: has no examples; give records with labels")


def is_uncertain(record: Record, labels: Sequence[str], margin: float) -> bool:
    """Whether a label lacks an answer, or its probability has gone less than `margin` of the way from its
    threshold to 0 or to 1."""
    prediction = prediction_of(record)
    unsure = False
    for name in labels:
        if name not in prediction.pred and name not in prediction.prob:
            raise BadRecordError(f"--only-uncertain needs a prediction for {name!r}; run predict first")
        match prediction.prob.get(name), prediction.thresholds.get(name) or 0.5:
            case None, _:
                unsure |= prediction.pred.get(name) is None
            case int() | float() as prob, int() | float() as threshold:
                unsure |= threshold * (1 - margin) < prob < threshold + (1 - threshold) * margin
            case _:
                raise BadRecordError(f"the probability of {name!r} is not a number; predict it as a binary label")
    return unsure
