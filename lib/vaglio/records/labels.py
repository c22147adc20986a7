"""Labels: their types, and the three ways to write a record's gold labels."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import accumulate
from typing import Any, Literal, NamedTuple, Self

from vaglio.errors import BadRecordError, excerpt
from vaglio.records.jsonl import Record

Value = str | int | float | bool | None
Form = Literal["an object in 'labels'", "a list in 'labels'", "a single 'label'"]
LIST_FORM: Form = "a list in 'labels'"
_PLAIN_VALUES = {0, 1, None}


@dataclass(frozen=True)
class Label:
    """Binary without `classes`, and one-of-N with them."""

    name: str
    classes: tuple[str, ...] = ()

    @property
    def width(self) -> int:
        return len(self.classes) or 1


@dataclass(frozen=True)
class LabelSet:
    """Labels in order. In an array each takes its `width` in columns: one if binary, else one a class."""

    labels: tuple[Label, ...]

    @classmethod
    def from_json(cls, value: list[dict[str, Any]]) -> Self:
        return cls(tuple(Label(label["name"], tuple(label["classes"])) for label in value))

    def __iter__(self) -> Iterator[Label]:
        return iter(self.labels)

    def __len__(self) -> int:
        return len(self.labels)

    def including(self, names: Iterable[str]) -> LabelSet:
        """With a binary label for each name that is not here yet, in the order of the names."""
        labels = {name: Label(name) for name in names} | {label.name: label for label in self}
        return LabelSet(tuple(labels[name] for name in sorted(labels)))

    @cached_property
    def names(self) -> list[str]:
        return [label.name for label in self]

    @cached_property
    def width(self) -> int:
        return sum(label.width for label in self)

    @cached_property
    def spans(self) -> list[tuple[Label, slice]]:
        """Each label with its columns."""
        ends = accumulate(label.width for label in self)
        return [(label, slice(end - label.width, end)) for label, end in zip(self, ends, strict=True)]

    @cached_property
    def binary_columns(self) -> list[int]:
        return [span.start for label, span in self.spans if not label.classes]

    @cached_property
    def class_spans(self) -> list[slice]:
        return [span for label, span in self.spans if label.classes]


class Gold(NamedTuple):
    """One record's labels. `form` is None if it has none."""

    form: Form | None
    values: dict[str, Value]


def gold_of(record: Record) -> Gold:
    labels, single = record.get("labels"), record.get("label")
    if labels is None:
        return Gold(None, {}) if single is None else Gold("a single 'label'", checked_values({"label": single}))
    if single is not None:
        raise BadRecordError("the record has both 'label' and 'labels'; keep one")
    if isinstance(labels, dict):
        return Gold("an object in 'labels'" if labels else None, checked_values(labels))
    if isinstance(labels, list) and all(type(name) in (str, int) and str(name).strip() for name in labels):
        return Gold(LIST_FORM, dict.fromkeys(map(str, labels), 1))
    raise BadRecordError(f"'labels' is {excerpt(labels)}; write an object of labels, or a list of their names")


def checked_values(values: dict[str, Any]) -> dict[str, Value]:
    try:
        if _PLAIN_VALUES.issuperset(values.values()):
            return values
    except TypeError:
        pass  # A list or an object among the values gets its message below.
    checked = {name: float(value) if isinstance(value, Decimal) else value for name, value in values.items()}
    for name, value in checked.items():
        if isinstance(value, str) and not value.strip():
            raise BadRecordError(f"label {name!r} is an empty string; write null for 'not annotated'")
        if isinstance(value, list | dict) or (isinstance(value, float) and not 0 <= value <= 1 and value % 1):
            raise BadRecordError(
                f"label {name!r} is {excerpt(value)}; write 0 or 1, a fraction between them, a class or null"
            )
    return checked


def class_name(value: Value) -> str:
    """A class is always a string: 3, 3.0 and "3" are one class."""
    return str(int(value)) if isinstance(value, int | float) and not value % 1 else str(value)
