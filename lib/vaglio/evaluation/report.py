"""`score --html`: one page that needs no other file. The template escapes every value."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib import resources
from typing import Any

import jinja2
import numpy as np

from vaglio.arrays import Bools, Floats, Ints
from vaglio.evaluation.outcomes import Sheet
from vaglio.evaluation.scoring import Comparison
from vaglio.records import jsonl
from vaglio.records.jsonl import Record
from vaglio.records.labels import Label
from vaglio.records.predictions import NO_ANSWER

_CURVE_POINTS = 200
_CALIBRATION_BINS = 10
_ERRORS_OVERALL, _ERRORS_PER_LABEL = 25, 3
_LONGEST_TEXT = 600
_MOST_CLASSES = 30


@dataclass(frozen=True)
class Mistake:
    label: str
    gold: str
    answer: str
    confidence: float | None
    key: str
    text: str


@dataclass(frozen=True)
class LabelReport:
    name: str
    classes: list[str]
    confusion: list[list[int]]  # [gold class, answer], and last no answer
    curves: list[tuple[str, Floats]]  # for each class, [points, recall and precision]
    calibration: list[tuple[float, float, int]]  # for each bin, the mean probability, the share that was right, n
    mistakes: list[Mistake]


def render(lines: Sequence[Record], comparison: Comparison, sheet: Sheet, text_field: str) -> bytes:
    """`sheet` was read with its probabilities, and keeps `text_field` and `id`."""
    system = comparison.system
    prob = sheet.predictions.answers(system.labels).prob[comparison.rows]
    reports = [
        _label_report(label, system.gold[:, index], system.choice[:, index], prob[:, span], comparison.kept, text_field)
        for index, (label, span) in enumerate(system.labels.spans)
        if (system.gold[:, index] != NO_ANSWER).any()
    ]
    mistakes = sorted((m for report in reports for m in report.mistakes), key=lambda m: -(m.confidence or 0))
    whole = [line for line in lines if line.get("group") is None]
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    template = environment.from_string(resources.files(__package__).joinpath("report.html").read_text("utf-8"))
    return template.render(
        name=sheet.identities.name,
        overall=[line for line in lines if line["label"] is None],
        measures={(line["label"], line["metric"]): line for line in whole},
        bars=[line for line in whole if line["label"] is not None and line["metric"] == "f1"],
        reports=reports,
        mistakes=mistakes[:_ERRORS_OVERALL],
        per_label=_ERRORS_PER_LABEL,
    ).encode(errors="replace")


def _label_report(
    label: Label, gold: Ints, choice: Ints, prob: Floats, kept: dict[str, list[Any]], text_field: str
) -> LabelReport:
    rows = np.flatnonzero(gold != NO_ANSWER)
    gold, choice, prob = gold[rows], choice[rows], prob[rows]
    classes = list(label.classes or ("0", "1"))
    by_class = prob if label.classes else np.column_stack([1 - prob, prob])
    confidence = by_class[np.arange(len(rows)), choice]
    wrong = np.flatnonzero((choice != gold) & (choice != NO_ANSWER))
    mistakes = [
        Mistake(
            label.name,
            classes[gold[n]],
            classes[choice[n]],
            None if np.isnan(confidence[n]) else float(confidence[n]),
            _shown(kept["id"][rows[n]]),
            _shown(kept[text_field][rows[n]]),
        )
        for n in wrong[np.argsort(-confidence[wrong], kind="stable")[:_ERRORS_OVERALL]]
    ]
    shown = np.sort(np.argsort(-np.bincount(gold, minlength=len(classes)), kind="stable")[:_MOST_CLASSES])
    confusion = [
        np.bincount(choice[gold == n] % (len(classes) + 1), minlength=len(classes) + 1)[[*shown, -1]].tolist()
        for n in shown
    ]
    known = ~np.isnan(prob[:, 0])
    curves = [
        (classes[n], precision_recall(by_class[known, n], gold[known] == n))
        for n in (shown if label.classes else [1])
        if (gold[known] == n).any()
    ]
    stated, right = (confidence, choice == gold) if label.classes else (prob[:, 0], gold == 1)
    bins = list(calibration_bins(stated[known], right[known]))
    return LabelReport(label.name, [classes[n] for n in shown], confusion, curves, bins, mistakes)


def precision_recall(prob: Floats, truth: Bools) -> Floats:
    """[points, 2]: recall and precision at each threshold, from the highest down, thinned to what a chart shows."""
    order = np.argsort(-prob, kind="stable")
    cuts = np.flatnonzero(np.diff(prob[order], append=-1))
    hits = np.cumsum(truth[order])[cuts]
    recall, precision = hits / hits[-1], hits / (cuts + 1)
    moved = np.diff(np.rint(recall * _CURVE_POINTS), prepend=-1) != 0
    points: Floats = np.column_stack([recall, precision])[moved]
    return points


def calibration_bins(prob: Floats, truth: Bools) -> Iterator[tuple[float, float, int]]:
    bin_of = np.minimum(prob * _CALIBRATION_BINS, _CALIBRATION_BINS - 1).astype(np.int64)
    for members in (bin_of == n for n in np.unique(bin_of)):
        yield float(prob[members].mean()), float(truth[members].mean()), int(members.sum())


def _shown(value: object) -> str:
    text = "" if value is None else jsonl.key_of(value)
    return text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT] + "…"
