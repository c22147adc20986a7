"""The labels and predictions of a whole stream, by column. Only the whole stream shows a label's type."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any

import numpy as np

from vaglio import limits
from vaglio.arrays import Bools, Floats, Ints
from vaglio.errors import VaglioError, excerpt
from vaglio.records.labels import LIST_FORM, Form, Gold, Label, LabelSet, class_name
from vaglio.records.predictions import NO_ANSWER, Answers, Prediction, choose
from vaglio.records.stream import Places
from vaglio.records.typed import twins_among

_LOOK_ALIKE = "differ only in case or spacing, or in how an accent is encoded; spell them alike, or rename one"
_YES_AND_NO = ("0", "1")


class Columns:
    """Named values of many records, None where a record has none, with the file and line of each record."""

    def __init__(self) -> None:
        self.values: dict[str, list[Any]] = {}
        self._starts = [0]
        self._places: list[Places] = []

    def __len__(self) -> int:
        return self._starts[-1]

    def __getitem__(self, name: str) -> list[Any]:
        return self.values.get(name) or [None] * len(self)

    def extend(self, rows: Sequence[dict[str, Any]], places: Places) -> None:
        for name in dict.fromkeys(chain.from_iterable(rows)):
            self.values[name] = self[name]
            if len(self.values) > limits.LABELS:
                raise _too_many(places.of(next(n for n, row in enumerate(rows) if name in row)), name)
        for name, column in self.values.items():
            column.extend([row.get(name) for row in rows])
        self._starts.append(len(self) + len(rows))
        self._places.append(places)

    def place(self, row: int) -> str:
        batch = bisect_right(self._starts, row) - 1
        return self._places[batch].of(row - self._starts[batch])

    def first(self, name: str, matches: Callable[[Any], bool] = lambda _: True) -> int:
        """The first row that has a value for `name`, and one that matches."""
        return next(row for row, value in enumerate(self[name]) if value is not None and matches(value))

    def label_set(self) -> LabelSet:
        """The labels that have a value somewhere, typed by their values, in the order of their names."""
        names = sorted(name for name, column in self.values.items() if column.count(None) < len(column))
        if twins := twins_among(names):
            raise VaglioError(f"{self.place(max(map(self.first, twins)))}: labels {_both(twins)} {_LOOK_ALIKE}")
        labels = LabelSet(tuple(map(self._typed, names)))
        if labels.width > limits.LABELS:
            widest = max(labels, key=lambda label: label.width).name
            raise _too_many(self.place(self.first(widest)), widest)
        return labels

    def codes(self, label: Label) -> Ints:
        """[records]: the index of the class, or 0 or 1 with a fraction cut at 0.5, or NO_ANSWER."""
        column = self[label.name]
        index = {name: n for n, name in enumerate(label.classes)}
        codes: dict[Any, int] = {None: NO_ANSWER}
        for value in set(column) - {None}:
            if label.classes and class_name(value) not in index:
                place = self.place(column.index(value))
                raise VaglioError(f"{place}: label {label.name!r} is {excerpt(value)}; give one of its classes")
            codes[value] = index[class_name(value)] if label.classes else float(value) >= 0.5
        return np.fromiter(map(codes.__getitem__, column), np.int32, len(column))

    def _typed(self, name: str) -> Label:
        column = self[name]
        values, types = set(column) - {None}, set(map(type, column)) - {type(None)}
        is_class: Callable[[Any], bool]
        if str in types:
            is_class = fits = _is_string
            mixed = len(types) > 1
        else:
            is_class, fits = _is_beyond_binary, _is_whole
            if not any(map(is_class, values)):
                return Label(name)
            mixed = bool in types or not all(map(fits, values))
        if mixed:
            early, late = sorted((self.first(name, is_class), self.first(name, lambda value: not fits(value))))
            raise VaglioError(
                f"{self.place(late)}: label {name!r} is {excerpt(column[late])} here "
                f"and {excerpt(column[early])} at {self.place(early)}; give each label values of one type"
            )
        classes = tuple(map(class_name, sorted(values)))
        if twins := twins_among(classes):
            place = self.place(max(map(column.index, twins)))
            raise VaglioError(f"{place}: classes {_both(twins)} of label {name!r} {_LOOK_ALIKE}")
        return Label(name, classes)


class GoldColumns(Columns):
    def __init__(self) -> None:
        super().__init__()
        self.form: Form | None = None
        self._annotated: list[bool] = []

    def add(self, golds: Sequence[Gold], places: Places) -> None:
        for index, (form, _) in enumerate(golds):
            self.form = self.form or form
            if form not in (None, self.form):
                raise VaglioError(f"{places.of(index)}: has {form}, and earlier records have {self.form}; use one form")
        self._annotated.extend(gold.form is not None for gold in golds)
        self.extend([gold.values for gold in golds], places)

    def codes(self, label: Label) -> Ints:
        codes = super().codes(label)
        if not label.classes:
            codes[(codes == NO_ANSWER) & self._lists_labels()] = 0
        return codes

    def targets(self, labels: LabelSet) -> Floats:
        """[records, labels.width] between 0 and 1, with NaN where a label is not annotated."""
        targets = np.empty((len(self), labels.width), np.float32)
        for label, span in labels.spans:
            if label.classes:
                targets[:, span] = one_hot(self.codes(label), label)
            else:
                targets[:, span.start] = np.array(self[label.name], np.float32)
                targets[np.isnan(targets[:, span.start]) & self._lists_labels(), span] = 0
        return targets

    def _lists_labels(self) -> Bools:
        """The records for which a label that they do not name is 0."""
        return np.array(self._annotated if self.form == LIST_FORM else False, bool)


class PredictionColumns:
    def __init__(self) -> None:
        self.pred, self.prob, self.thresholds = Columns(), Columns(), Columns()
        self.implies: dict[str, None] = {}
        self.sources: dict[str, None] = {}

    def __len__(self) -> int:
        return len(self.pred)

    def add(self, predictions: Sequence[Prediction], places: Places) -> None:
        self.pred.extend([p.pred for p in predictions], places)
        self.prob.extend([p.prob for p in predictions], places)
        self.thresholds.extend([p.thresholds for p in predictions], places)
        self.implies.update((rule, None) for p in predictions for rule in p.implies)
        self.sources.update((p.source, None) for p in predictions if p.source)

    def typed_label_set(self) -> LabelSet:
        """The labels that have a value somewhere, and so a type, with the classes of `prob` too."""
        listed = [
            Label(name, tuple(dict.fromkeys(chain.from_iterable(p for p in column if type(p) is dict))))
            for name, column in self.prob.values.items()
            if column.count(None) < len(column)
        ]
        return merged(LabelSet(tuple(listed)), self.pred.label_set())

    def answers(self, labels: LabelSet) -> Answers:
        """Without a threshold of its own, a probability is cut at 0.5, or gives the likeliest class."""
        prob, threshold = _numbers(self.prob, labels), _numbers(self.thresholds, labels)
        for label, span in labels.spans:
            unset = ~(threshold[:, span] > 0).all(axis=1) if label.classes else np.isnan(threshold[:, span.start])
            threshold[unset, span] = 1 / max(2, label.width)
        choice = self._stated_choices(labels)
        only_prob = [name not in self.pred.values for name in labels.names]
        choice[:, only_prob] = choose(labels, prob, threshold)[:, only_prob]
        return Answers(labels, prob, threshold, choice, tuple(self.implies))

    def choices(self, labels: LabelSet) -> Ints:
        """The `choice` of `answers`, without the work on probabilities that no label needs."""
        if all(name in self.pred.values for name in labels.names):
            return self._stated_choices(labels)
        return self.answers(labels).choice

    def _stated_choices(self, labels: LabelSet) -> Ints:
        return np.column_stack([self.pred.codes(label) for label in labels])


def one_hot(codes: Ints, label: Label) -> Floats:
    """[records, label.width] as targets or probabilities, with NaN for NO_ANSWER."""
    values = np.arange(label.width) if label.classes else np.array([1])
    return np.where(codes[:, None] == NO_ANSWER, np.float32("nan"), codes[:, None] == values)


def merged(*label_sets: LabelSet) -> LabelSet:
    """All labels, with all classes. 0 and 1 are classes of a label that has other whole numbers elsewhere."""
    found: dict[str, Label] = {}
    for label in chain.from_iterable(label_sets):
        other = found.setdefault(label.name, label)
        if other == label:
            continue
        classes = (*other.classes, *label.classes)
        if not (other.classes and label.classes):
            if not all(name.lstrip("-").isdecimal() for name in classes):
                raise VaglioError(
                    f"label {label.name!r} is 0 or 1 in one place and has classes such as {classes[0]!r} "
                    "in another; give it values of one type"
                )
            classes += _YES_AND_NO
        classes = tuple(dict.fromkeys(classes))
        if twins := twins_among(classes):
            raise VaglioError(f"classes {_both(twins)} of label {label.name!r} {_LOOK_ALIKE}")
        found[label.name] = Label(label.name, classes)
    return LabelSet(tuple(found[name] for name in sorted(found)))


def _numbers(columns: Columns, labels: LabelSet) -> Floats:
    """[records, labels.width] from numbers, and from objects of numbers by class. A class left out is 0."""
    numbers = np.full((len(columns), labels.width), np.nan)
    for label, span in labels.spans:
        if label.name not in columns.values:
            continue
        column = columns[label.name]
        try:
            if label.classes:
                rows = [row for row, value in enumerate(column) if value is not None]
                found = [[column[row].get(name, 0) for name in label.classes] for row in rows]
                numbers[rows, span] = np.array(found, np.float64).reshape(-1, label.width)
            else:
                numbers[:, span.start] = np.array(column, np.float64)
            wrong = np.flatnonzero((np.abs(numbers[:, span] - 0.5) > 0.5).any(axis=1)).tolist()
        except AttributeError, TypeError, ValueError:
            wrong = [columns.first(label.name, lambda value, label=label: not _holds_numbers(value, label))]  # type: ignore[misc]
        if wrong:
            expected = "an object with a number for each class" if label.classes else "a number"
            raise VaglioError(
                f"{columns.place(wrong[0])}: {label.name!r} has the probability or threshold "
                f"{excerpt(column[wrong[0]])}; give {expected}, from 0 to 1"
            )
    return numbers


def _holds_numbers(value: Any, label: Label) -> bool:
    if isinstance(value, dict) != bool(label.classes):
        return False
    return all(isinstance(number, int | float) for number in (value.values() if label.classes else [value]))


def _too_many(place: str, name: str) -> VaglioError:
    return VaglioError(
        f"{place}: with label {excerpt(name)} there are more than {limits.LABELS:,} labels and classes; "
        "check that it is not an id, a measure or free text"
    )


def _is_string(value: Any) -> bool:
    return isinstance(value, str)


def _is_beyond_binary(value: Any) -> bool:
    return not 0 <= value <= 1


def _is_whole(value: Any) -> bool:
    return not isinstance(value, bool) and not value % 1


def _both(names: tuple[str, str]) -> str:
    return f"{names[0]!r} and {names[1]!r}"
