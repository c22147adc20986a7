"""From the inputs of `score` to its lines."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from vaglio.arrays import Ints, distinct
from vaglio.errors import UsageError, VaglioError
from vaglio.evaluation import bootstrap
from vaglio.evaluation.metrics import UNANSWERED, Counts, Metric, standard_metrics, unanswered
from vaglio.evaluation.outcomes import Outcomes, Sheet, answered, gold_outcomes, scored_labels
from vaglio.evaluation.tasks import TASKS, majority_baseline
from vaglio.records import jsonl
from vaglio.records.jsonl import Record
from vaglio.records.predictions import DECIMALS, NO_ANSWER

_log = logging.getLogger(__name__)
_MOST_GROUPS = 1000


@dataclass(frozen=True)
class ScoreOptions:
    task: str | None = None
    by: str | None = None
    baseline: bool = False
    seed: int = 0

    @property
    def group_field(self) -> str | None:
        return self.by or (TASKS[self.task].by if self.task else None)


@dataclass(frozen=True)
class Comparison:
    """A system's outcomes, and those of what it is compared with, in the order of the gold records."""

    system: Outcomes
    against: Outcomes | None
    rows: Ints
    """Of each gold record in the system's sheet."""
    kept: dict[str, list[Any]]

    @classmethod
    def of(cls, sheet: Sheet, options: ScoreOptions, gold: Sheet | None = None, against: Sheet | None = None) -> Self:
        """With `baseline` and no predictions, the baseline is the system."""
        gold = gold or sheet
        blank = gold_outcomes(gold, scored_labels(gold, [sheet, against] if against else [sheet]))
        rows = gold.identities.rows_in(sheet.identities) if gold is not sheet else np.arange(len(blank.gold))
        if options.baseline and not sheet.has_predictions:
            system = _baseline(blank, options)
        else:
            system = answered(blank, sheet, rows)
        other = None
        if against:
            other = answered(system, against, gold.identities.rows_in(against.identities))
            system = replace(system, gold=other.gold)
        if (system.gold == NO_ANSWER).all():
            raise VaglioError(f"{sheet.identities.name}: no labelled record was held out; score other records")
        kept = {
            name: [values[row] if own is None else own for own, row in zip(gold.kept[name], rows.tolist(), strict=True)]
            for name, values in sheet.kept.items()
        }
        return cls(system, other, rows, kept)


def score(comparison: Comparison, options: ScoreOptions) -> list[Record]:
    """One line a metric: over all records, then over each group."""
    if missing := int(unanswered(comparison.system).sum()):
        _log.warning("%d of %d records lack an answer, which counts as wrong", missing, len(comparison.rows))
    lines = list(metric_lines(comparison.system, comparison.against, options))
    values = comparison.kept[options.group_field] if options.group_field else []
    if all(value is None for value in values):
        if options.by:
            raise UsageError(f"--by {options.by}: no record has this field; check its name")
        return lines
    groups, group = distinct(["" if value is None else jsonl.key_of(value) for value in values])
    if len(groups) > _MOST_GROUPS:
        raise UsageError(
            f"--by {options.group_field} makes {len(groups)} groups; choose a field with at most {_MOST_GROUPS} values"
        )
    lines = [line | {"group": None} for line in lines]
    for name, index in sorted((name, index) for index, name in enumerate(groups)):
        system, against = (x and x.take(group == index) for x in (comparison.system, comparison.against))
        if system and (system.gold != NO_ANSWER).any():
            lines += (line | {"group": name} for line in metric_lines(system, against, options))
    return lines


def metric_lines(system: Outcomes, against: Outcomes | None, options: ScoreOptions) -> Iterator[Record]:
    counts = Counts()

    def metrics_of(outcomes: Outcomes | None) -> dict[tuple[str, str | None], Metric]:
        metrics = list(standard_metrics(outcomes, counts)) if outcomes else []
        if outcomes and options.task:
            metrics += TASKS[options.task].metrics(outcomes, counts)
        return {(metric.name, metric.label): metric for metric in metrics}

    shows_baseline = options.baseline or (options.task and TASKS[options.task].shows_baseline)
    own = metrics_of(system)
    rival = metrics_of(against)
    baseline = metrics_of(_baseline(system, options) if shows_baseline else None)
    sums = bootstrap.resampled_sums(counts.columns, options.seed)
    for key, metric in own.items():
        values = metric.formula(sums)
        if metric.name == UNANSWERED and not values[0]:
            continue
        numbers = dict(zip(("value", "low", "high"), bootstrap.interval(values), strict=True))
        compared: dict[str, Any] = {"baseline": baseline[key].formula(sums[0])} if key in baseline else {}
        if key in rival:
            others = rival[key].formula(sums)
            names = ("difference", "difference_low", "difference_high")
            compared["against"] = others[0]
            compared |= zip(names, bootstrap.interval(values - others), strict=True)
            compared["p"] = bootstrap.p_value(values - others)
        yield {
            "metric": metric.name,
            "label": metric.label,
            **_rounded(numbers),
            "n": metric.n,
            **_rounded(compared),
        }


def _baseline(outcomes: Outcomes, options: ScoreOptions) -> Outcomes:
    return (TASKS[options.task].baseline if options.task else majority_baseline)(outcomes)


def _rounded(numbers: dict[str, Any]) -> dict[str, float]:
    return {name: round(float(number), DECIMALS) for name, number in numbers.items()}


@dataclass(frozen=True)
class Floor:
    """`--fail-under METRIC=VALUE`, or `METRIC:LABEL=VALUE` for one label."""

    name: str
    value: float

    @classmethod
    def parse(cls, text: str) -> Self:
        name, _, number = text.rpartition("=")
        try:
            value = float(number)
        except ValueError:
            value = -1
        if not name or not 0 <= value <= 1:
            raise UsageError(
                f"--fail-under {text!r} is not METRIC=VALUE with a value from 0 to 1; write it like macro_f1=0.8"
            )
        return cls(name.strip(), value)


def shortfalls(lines: Sequence[Record], floors: Sequence[Floor]) -> list[str]:
    """What is under its floor, over all records."""
    values = {
        line["metric"] + (f":{line['label']}" if line["label"] is not None else ""): line["value"]
        for line in lines
        if line.get("group") is None
    }
    for floor in floors:
        if floor.name not in values:
            overall = ", ".join(name for name in values if ":" not in name)
            raise UsageError(f"--fail-under {floor.name}: no such metric; choose from {overall}, or f1:LABEL")
    return [f"{f.name} is {values[f.name]:g}, under {f.value:g}" for f in floors if values[f.name] < f.value]
