"""From what people type in a label's column to the label's value."""

import logging
from collections.abc import Mapping
from decimal import Decimal
from functools import lru_cache
from typing import Any

import regex

from vaglio.errors import BadRecordError, excerpt
from vaglio.records.labels import Value, checked_values
from vaglio.records.typed import fold, number_in

_log = logging.getLogger(__name__)
_TRUTHS = {"true": 1, "vero": 1, "false": 0, "falso": 0}  # as English and Italian spreadsheets save them
_LIST_SEPARATOR = regex.compile(r"[,;|\n]").split


def value_of(text: str) -> Value:
    number = number_in(text)
    return number if number is not None else text.strip() or None


class LabelCells:
    """Reads the label cells of a whole input, and notices a column that cannot be meant as it stands."""

    def __init__(self, recode: Mapping[str, str], blank: str | None) -> None:
        self._recode = {fold(old): value_of(new) for old, new in recode.items()}
        self._blank = self._recode.get("", None if blank is None else value_of(blank))
        self._read = lru_cache(maxsize=10_000)(self._read_text)
        self._first: dict[str, tuple[Value, Any]] = {}
        self._spellings: dict[tuple[str | None, str], str] = {}
        self._varied: set[str] = set()
        self._with_blanks: set[str] = set()

    def value(self, label: str, cell: Any) -> Value:
        if isinstance(cell, list | dict):
            raise BadRecordError(f"label {label!r} is {excerpt(cell)}; name a list of labels with --label-list")
        value = self._blank if cell is None else self._read(str(float(cell) if isinstance(cell, Decimal) else cell))
        if value is None:
            self._with_blanks.add(label)
            return None
        if isinstance(value, float):
            checked_values({label: value})
        elif isinstance(value, str):
            value = self._as_first_spelled(label, value)
        first, first_cell = self._first.setdefault(label, (value, cell))
        if value != first:
            if isinstance(value, str) != isinstance(first, str):
                word = value if isinstance(value, str) else first
                raise BadRecordError(
                    f"label {label!r} is {excerpt(cell)} here and {excerpt(first_cell)} above; say what the word "
                    f"means, as in --recode {excerpt(f'{word}=1')}, or {excerpt(f'{word}=')} for not annotated"
                )
            self._varied.add(label)
        return value

    def names(self, cell: Any) -> list[str] | None:
        """The labels that one cell lists. A blank cell lists none only under `--blank 0`."""
        parts = cell if isinstance(cell, list) else _LIST_SEPARATOR("" if cell is None else str(cell))
        names = [str(self._recode.get(fold(part), part) or "").strip() for part in map(str, parts)]
        listed = list(dict.fromkeys(self._as_first_spelled(None, name) for name in names if name))
        return listed if listed or isinstance(cell, list) or self._blank == 0 else None

    def warn_of_constant_labels(self) -> None:
        for label, (value, _) in self._first.items():
            if label in self._with_blanks - self._varied:
                _log.warning(
                    "label %r is %r or blank, and a blank means not annotated; if it means 0, give --blank 0%s",
                    label,
                    value,
                    f" --recode {f'{value}=1'!r}" if isinstance(value, str) else "",
                )

    def _as_first_spelled(self, label: str | None, name: str) -> str:
        """For a class of `label`, or without one for a listed label."""
        return self._spellings.setdefault((label, fold(name)), name)

    def _read_text(self, text: str) -> Value:
        if not (folded := fold(text)):
            return self._blank
        if folded in self._recode:
            return self._recode[folded]
        value = _TRUTHS.get(folded, value_of(text))
        return self._recode.get(str(value), value)
