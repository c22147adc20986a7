"""Choosing records by a field, as in `stars>=4`."""

import operator
from dataclasses import dataclass
from typing import Any, Self

import regex

from vaglio.errors import BadRecordError, UsageError, excerpt
from vaglio.records import jsonl
from vaglio.records.jsonl import Record
from vaglio.records.typed import fold, number_in

_COMPARISONS = {
    "<=": operator.le, ">=": operator.ge, "!=": operator.ne, "==": operator.eq,
    "<": operator.lt, ">": operator.gt, "=": operator.eq,
}  # fmt: skip
_CONDITION = regex.compile(rf"\s*([^<>=!]+?)\s*({'|'.join(_COMPARISONS)})\s*([^<>=\s].*?)\s*").fullmatch


@dataclass(frozen=True)
class Condition:
    """Numbers compare as numbers, also where a table left them as text. Words compare whatever their case."""

    field: str
    comparison: str
    value: str

    @classmethod
    def parse(cls, text: str) -> Self:
        match = _CONDITION(text)
        if not match or (match[2][0] in "<>" and number_in(match[3]) is None):
            raise UsageError(f"{text!r} is not a condition; write it like 'stars>=4', 'genre=blog' or 'labels.irony=1'")
        return cls(*match.groups())

    def __str__(self) -> str:
        return self.field + self.comparison + self.value

    def __call__(self, record: Record) -> bool:
        """A record that lacks the field does not match."""
        found = self._field_of(record)
        if found in (None, ""):
            return False
        text = jsonl.key_of(int(found) if isinstance(found, bool) and number_in(self.value) is not None else found)
        numbers = number_in(text), number_in(self.value)
        if None in numbers and self.comparison[0] in "<>":
            raise BadRecordError(f"{self.field!r} is {excerpt(found)}, and {self} needs a number; mend the record")
        sides: Any = (fold(text), fold(self.value)) if None in numbers else numbers
        return bool(_COMPARISONS[self.comparison](*sides))

    def _field_of(self, record: Record) -> Any:
        outer, _, inner = self.field.partition(".")
        nested = record.get(outer)
        if self.field in record or not inner:
            return record.get(self.field, record.get(fold(self.field)))
        return nested.get(inner) if isinstance(nested, dict) else inner in nested if isinstance(nested, list) else None
