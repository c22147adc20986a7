"""Which column of a table becomes which part of a record."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import regex

from vaglio.errors import BadRecordError, VaglioError
from vaglio.records import jsonl
from vaglio.records.jsonl import TEXT_FIELD, Record
from vaglio.records.predictions import REPLACED_FIELDS
from vaglio.records.tables.escaping import unescaped
from vaglio.records.tables.json_values import ABSENT
from vaglio.records.tables.label_cells import LabelCells
from vaglio.records.tables.options import TableOptions
from vaglio.records.tables.table import Row, Table, is_blank, matching, named
from vaglio.records.typed import fold

_RESERVED = frozenset((*REPLACED_FIELDS, "label", "labels", jsonl.FAILURE_FIELD))
"""Other commands would replace or misread a column of such a name."""
_UNNAMED = regex.compile(r"column\d+").fullmatch


class Roles:
    def __init__(self, table: Table, options: TableOptions, cells: LabelCells) -> None:
        self._table = table
        self._cells = cells
        self._into = "pred" if options.as_pred else "labels"
        self._renamed = {self._one(old): new for old, new in options.rename.items()}
        self._text = self._given(options.text, TEXT_FIELD)
        self._id = self._given(options.id, "id")
        self._list = self._given(options.label_list, None)
        self._labels = self._label_columns(options)
        taken = {TEXT_FIELD} if self._text is not None else set()
        taken |= {"id"} if self._id is not None else set()
        taken |= (
            _RESERVED if not table.typed else {"label", self._into} if self._labels or self._list is not None else set()
        )
        self._others: dict[int, str] = {}
        for index, column in enumerate(table.columns):
            if index not in (self._text, self._id, self._list, *self._labels):
                name = self._renamed.get(index, column)
                while name in taken:
                    name += "_column"
                taken.add(name)
                self._others[index] = name
        self._unnamed = {index for index, name in self._others.items() if _UNNAMED(name)}

    def rows(self) -> Iterator[Row]:
        """Those that hold data. A short one waits for the next, which shows if a line break has cut it in two."""
        columns, short = self._table.columns, None
        for row in self._table.rows:
            if not self._table.typed and (is_blank(row.cells) or self._repeats_header(row)):
                continue
            if short:
                if len(short.cells) + len(row.cells) == len(columns) + 1 and len(short.cells) - 1 == self._text:
                    fault = "the row is short, or its text goes on in the next line; fill it up, or quote the text"
                    short, row = short._replace(fault=fault), row._replace(fault=fault)
                yield short
            short = row if len(row.cells) < len(columns) and not row.fault else None
            if not short:
                yield row
        if short:
            yield short

    def record(self, row: Row) -> Record:
        if row.fault:
            raise BadRecordError(row.fault)
        cells = row.cells if self._table.typed else self._fitted(row.cells)
        record: Record = {}
        if self._id is not None and (key := cells[self._id]) is not ABSENT:
            key = key.strip() if isinstance(key, str) else key
            if key != "":
                record["id"] = key
        if self._text is not None:
            record[TEXT_FIELD] = self._text_in(cells[self._text])
        if self._list is not None:
            record[self._into] = self._cells.names(_present(cells[self._list]))
        elif self._labels:
            record[self._into] = {name: self._cells.value(name, _present(cells[i])) for i, name in self._labels.items()}
        for index, name in self._others.items():
            if cells[index] is not ABSENT and (cells[index] or index not in self._unnamed):
                record[name] = cells[index]
        return record

    def _fitted(self, cells: list[str]) -> list[str]:
        width = len(self._table.columns)
        if not is_blank(cells[width:]):
            raise BadRecordError(
                f"the row has {len(cells)} cells, and the header {width}; quote a text that has the separator"
            )
        if self._text is not None and len(cells) <= self._text:
            raise BadRecordError(
                f"the row has {len(cells)} of {width} cells, and no text; quote a text that has line breaks"
            )
        return [unescaped(cell) if cell[:1] == "'" else cell for cell in cells] + [""] * (width - len(cells))

    def _text_in(self, cell: Any) -> str:
        if isinstance(cell, str):
            return cell.replace("\r\n", "\n")
        if cell is ABSENT or isinstance(cell, list | dict):
            raise BadRecordError(f"the object has no text in {self._table.columns[self._text or 0]!r}; add one")
        return "" if cell is None else jsonl.key_of(cell)

    def _repeats_header(self, row: Row) -> bool:
        """As it does after `cat`."""
        columns = self._table.columns
        return len(columns) > 1 and fold(row.cells[0]) in (columns[0], "") and named(row.cells) == columns

    def _label_columns(self, options: TableOptions) -> dict[int, str]:
        """A column that is named outright is spelled as the user spelled it."""
        columns = self._table.columns
        default = ("label",) if "label" in columns and self._list is None else ()
        labels: dict[int, str] = {}
        for pattern in options.labels or default:
            found = [index for index in matching(pattern, columns) if index not in (self._text, self._id)]
            found = [i for i in found if not _UNNAMED(columns[i]) or not options.header or pattern.isalnum()]
            if not found:
                raise VaglioError(
                    f"{self._table.source}: --labels {pattern} matches no column but the text or id; change it"
                )
            for index in found:
                labels[index] = self._renamed.get(index, pattern if fold(pattern) == columns[index] else columns[index])
        for name, count in Counter(map(fold, labels.values())).items():
            if count > 1:
                raise VaglioError(
                    f"{self._table.source}: {count} label columns are called {name!r}; rename all but one"
                )
        return dict(sorted(labels.items()))

    def _given(self, pattern: str | None, default: str | None) -> int | None:
        if pattern is None and default not in self._table.columns:
            return None
        return self._one(pattern or str(default))

    def _one(self, pattern: str) -> int:
        found = matching(pattern, self._table.columns)
        if len(found) != 1:
            raise VaglioError(f"{self._table.source}: {len(found)} columns match {pattern!r}; give each its own name")
        return found[0]


def _present(cell: Any) -> Any:
    return None if cell is ABSENT else cell
