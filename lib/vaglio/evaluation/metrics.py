"""A metric is some counts for each record and a formula of their sums, which makes resampling cheap."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from vaglio.arrays import Bools, Floats, Ints
from vaglio.evaluation.outcomes import Outcomes
from vaglio.records.labels import Label
from vaglio.records.predictions import NO_ANSWER

UNANSWERED = "unanswered"

Formula = Callable[[Floats], Floats]
"""From sums [..., counts] to values [...]."""


@dataclass(frozen=True)
class Metric:
    name: str
    label: str | None
    formula: Formula
    n: int


class Confusion(NamedTuple):
    """Which counts hold one class's true positives, false positives and false negatives."""

    hits: int
    false_alarms: int
    misses: int


class Counts:
    def __init__(self) -> None:
        self.columns: list[Bools] = []

    def add(self, happened: Bools) -> int:
        self.columns.append(happened)
        return len(self.columns) - 1

    def confusion(self, gold: Ints, choice: Ints, value: int) -> Confusion:
        is_gold, is_chosen = gold == value, choice == value
        return Confusion(self.add(is_gold & is_chosen), self.add(~is_gold & is_chosen), self.add(is_gold & ~is_chosen))

    def share(self, happened: Bools, among: Bools) -> Formula:
        part, whole = self.add(happened & among), self.add(among)
        return lambda sums: _ratio(sums[..., part], sums[..., whole])


def precision(confusion: Confusion, sums: Floats) -> Floats:
    return _ratio(sums[..., confusion.hits], sums[..., confusion.hits] + sums[..., confusion.false_alarms])


def recall(confusion: Confusion, sums: Floats) -> Floats:
    return _ratio(sums[..., confusion.hits], sums[..., confusion.hits] + sums[..., confusion.misses])


def f1(confusion: Confusion, sums: Floats) -> Floats:
    return micro_f1([confusion], sums)


def micro_f1(confusions: Sequence[Confusion], sums: Floats) -> Floats:
    hits, false_alarms, misses = (sums[..., list(columns)].sum(axis=-1) for columns in zip(*confusions, strict=True))
    return _ratio(2 * hits, 2 * hits + false_alarms + misses)


def mean_of(formulas: Sequence[Formula]) -> Formula:
    return lambda sums: np.mean([formula(sums) for formula in formulas], axis=0)


def macro_f1(confusions: Sequence[Confusion]) -> Formula:
    return mean_of([partial(f1, confusion) for confusion in confusions])


_MEASURES = {"precision": precision, "recall": recall, "f1": f1}


def standard_metrics(outcomes: Outcomes, counts: Counts) -> Iterator[Metric]:
    """Those of each label that is annotated here, then the overall ones."""
    annotated = outcomes.gold != NO_ANSWER
    confusions: list[Confusion] = []
    f1_formulas = []
    for label, known in zip(outcomes.labels, annotated.T, strict=True):
        if known.any():
            metrics = list(_label_metrics(label, *outcomes.of(label), counts, confusions))
            f1_formulas.append(next(metric.formula for metric in metrics if metric.name == "f1"))
            yield from metrics
    scored = annotated.any(axis=1)
    n = int(scored.sum())
    all_right = ((outcomes.gold == outcomes.choice) | ~annotated).all(axis=1)
    yield Metric("micro_f1", None, partial(micro_f1, confusions), n)
    yield Metric("macro_f1", None, mean_of(f1_formulas), n)
    yield Metric("accuracy", None, counts.share(all_right, scored), n)
    yield Metric(UNANSWERED, None, counts.share(unanswered(outcomes), scored), n)


def unanswered(outcomes: Outcomes) -> Bools:
    """[records]: whether some annotated label has no answer."""
    records: Bools = ((outcomes.gold != NO_ANSWER) & (outcomes.choice == NO_ANSWER)).any(axis=1)
    return records


def _label_metrics(
    label: Label, gold: Ints, choice: Ints, counts: Counts, confusions: list[Confusion]
) -> Iterator[Metric]:
    """A one-of-N label has the means over the classes that occur, and then each class as `label=class`."""
    n = int((gold != NO_ANSWER).sum())
    values = np.setdiff1d(np.union1d(gold, choice), NO_ANSWER).tolist() if label.classes else [1]
    own = [counts.confusion(gold, choice, value) for value in values]
    confusions += own
    for name, measure in _MEASURES.items():
        yield Metric(name, label.name, mean_of([partial(measure, confusion) for confusion in own]), n)
    if label.classes:
        yield Metric("accuracy", label.name, counts.share(gold == choice, gold != NO_ANSWER), n)
        for value, confusion in zip(values, own, strict=True):
            for name, measure in _MEASURES.items():
                yield Metric(name, f"{label.name}={label.classes[value]}", partial(measure, confusion), n)


def _ratio(part: Floats, whole: Floats) -> Floats:
    """0 where there is nothing to count, as in scikit-learn and the official scorers."""
    ratio: Floats = part / np.maximum(whole, 1)
    return ratio
