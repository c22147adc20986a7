"""Predictions: as arrays over many records, and as the fields of each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
import orjson

from vaglio.arrays import Floats, Ints
from vaglio.errors import BadRecordError
from vaglio.records import implications
from vaglio.records.jsonl import Record
from vaglio.records.labels import LabelSet, Value, checked_values

NO_ANSWER = -1
DECIMALS = 6
IN_TRAINING = "in_training"
PREDICTION_FIELDS = ("pred", "prob", "predicted_by", "votes", "error", "evidence", "explanation", IN_TRAINING)
REPLACED_FIELDS = frozenset((*PREDICTION_FIELDS, "tokens", "features"))


class Prediction(NamedTuple):
    """What one record says was predicted. Only `pred` or `prob` is needed: any program may have written it."""

    pred: dict[str, Value]
    prob: dict[str, Any]
    thresholds: dict[str, Any]
    implies: Sequence[str]
    source: str


NO_PREDICTION = Prediction({}, {}, {}, (), "")


def prediction_of(record: Record) -> Prediction:
    """A bare value in `pred` is the answer for the label named `label`."""
    pred, prob, origin = record.get("pred"), record.get("prob"), record.get("predicted_by")
    if isinstance(pred, str | int):
        pred, prob = {"label": pred}, None if prob is None else {"label": prob}
    if not isinstance(pred, dict | None) or not isinstance(prob, dict | None):
        raise BadRecordError("'pred' or 'prob' is not an object; give each as an object of labels")
    match origin:
        case {"thresholds": dict(thresholds), "implies": list(implies), "source": str(source)}:
            return Prediction(checked_values(pred or {}), prob or {}, thresholds, list(map(str, implies)), source)
    return Prediction(checked_values(pred or {}), prob or {}, {}, (), "")


def was_trained_on(record: Record) -> bool:
    """Under `--folds 1` most records are, and so have no honest prediction."""
    return record.get(IN_TRAINING) is True and "pred" not in record


@dataclass(frozen=True)
class Answers:
    """What one voter, or a combination of voters, says about some records."""

    labels: LabelSet
    prob: Floats  # [records, labels.width], NaN where there is none
    threshold: Floats  # [labels.width] or [records, labels.width]
    choice: Ints  # [records, labels]: 0 or 1, the index of a class, or NO_ANSWER
    implies: tuple[str, ...] = ()

    def fields(self, source: str) -> Iterator[Record]:
        """For each record, the fields of its prediction."""
        origin = {"source": source, "implies": self.implies}
        if self.threshold.ndim == 1:  # The same for every record, so it is encoded once.
            shared = orjson.Fragment(orjson.dumps(origin | {"thresholds": self._by_label(self.threshold[None])[0]}))
            origins: list[Any] = [shared] * len(self.prob)
        else:
            origins = [origin | {"thresholds": thresholds} for thresholds in self._by_label(self.threshold)]
        for choice, prob, by in zip(
            self._named(self._choice_values()), self._by_label(self.prob), origins, strict=True
        ):
            yield {"pred": choice, "prob": prob, "predicted_by": by}

    def _named(self, rows: list[list[Any]]) -> list[dict[str, Any]]:
        return list(map(dict, map(zip, repeat(self.labels.names), rows)))

    def _choice_values(self) -> list[list[Any]]:
        if not self.labels.class_spans and (self.choice != NO_ANSWER).all():
            return self.choice.tolist()  # type: ignore[no-any-return]
        values = np.empty(self.choice.shape, object)
        for index, label in enumerate(self.labels):
            values[:, index] = np.array([*(label.classes or (0, 1)), None], object)[self.choice[:, index]]
        return values.tolist()  # type: ignore[no-any-return]

    def _by_label(self, numbers: Floats) -> list[dict[str, Any]]:
        """NaN is left in: it is written as null."""
        rows = numbers.astype(np.float64).round(DECIMALS).tolist()
        if not self.labels.class_spans:
            return self._named(rows)
        return [
            {
                label.name: dict(zip(label.classes, row[span], strict=True))
                if label.classes and row[span.start] == row[span.start]
                else row[span.start]
                for label, span in self.labels.spans
            }
            for row in rows
        ]


def choose(labels: LabelSet, prob: Floats, threshold: Floats) -> Ints:
    """[records, labels]: 1 from the threshold up; of classes, the one that is highest against its threshold."""
    prob, threshold = (numbers.astype(np.float64).round(DECIMALS) for numbers in (prob, threshold))
    firsts = [span.start for _, span in labels.spans]
    choice = (prob >= threshold)[:, firsts].astype(np.int64)
    for index, (label, span) in enumerate(labels.spans):
        if label.classes:
            choice[:, index] = np.nan_to_num(prob[:, span] / threshold[..., span].clip(min=1e-9)).argmax(axis=1)
    choice[np.isnan(prob[:, firsts])] = NO_ANSWER
    return choice


def settled(labels: LabelSet, prob: Floats, threshold: Floats, choice: Ints, implies: Sequence[str]) -> Answers:
    """Answers whose choices obey the implications."""
    implications.enforce(_pairs(tuple(implies), labels), choice)
    return Answers(labels, prob, threshold, choice, tuple(implies))


def bare(record: Record) -> Record:
    """The record, changed in place, without what a new prediction replaces or makes needless."""
    for field in REPLACED_FIELDS.intersection(record):
        del record[field]
    return record


@lru_cache(maxsize=64)
def _pairs(rules: tuple[str, ...], labels: LabelSet) -> list[tuple[int, int]]:
    return [pair for rule in rules for pair in implications.pairs_of(rule, labels)]
