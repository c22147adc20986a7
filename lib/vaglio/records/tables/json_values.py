"""JSON as a table: an array, or values one after another."""

import json
from collections.abc import Iterator
from io import StringIO
from itertools import chain
from typing import Any

import regex

from vaglio import files
from vaglio.errors import VaglioError, excerpt
from vaglio.records.jsonl import EXACT_DECODER, TEXT_FIELD
from vaglio.records.tables.table import HeaderSearch, Row, Table
from vaglio.records.typed import fold

ABSENT = object()
"""The cell of an object that lacks the key."""
_NEXT_VALUE = regex.compile(r"\S").search


def read_json(lines: Iterator[str], source: str, search: HeaderSearch) -> Table | None:
    """A row's `line` is its number in the array, and a bare string is a text."""
    text = StringIO(newline="")
    for line in lines:
        text.write(line)
        files.check_unpacked(text.tell(), source)
    values = _values(text.getvalue(), source)
    items = list(chain.from_iterable(value if isinstance(value, list) else [value] for value in values))
    items = [{TEXT_FIELD: item} if isinstance(item, str) else item for item in items]
    keys = dict.fromkeys(chain.from_iterable(item for item in items if isinstance(item, dict)))
    folded = {key: fold(key) for key in keys}
    columns = list(dict.fromkeys(folded.values()))

    def row(number: int, item: Any) -> Row:
        if not isinstance(item, dict):
            return Row(number, [item], f"{excerpt(item)} is not an object; give an array of objects or of texts")
        cells = {folded[key]: value for key, value in item.items()}
        fault = None if len(cells) == len(item) else "two keys differ only in case or spacing; rename one"
        return Row(number, [cells.get(column, ABSENT) for column in columns], fault)

    if keys and not search.accepts(Row(1, columns)):
        search.fail_unless_empty(source)
    return Table(source, columns, (row(*pair) for pair in enumerate(items, 1)), typed=True) if items else None


def _values(text: str, source: str) -> Iterator[Any]:
    end = 0
    while start := _NEXT_VALUE(text, end):
        try:
            value, end = EXACT_DECODER.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            raise VaglioError(
                f"{source}:{error.lineno}: bad JSON at column {error.colno}: {error.msg}; mend it"
            ) from None
        except RecursionError:
            raise VaglioError(f"{source}: the JSON is nested too deeply; flatten it") from None
        yield value
