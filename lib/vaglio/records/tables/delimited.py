"""CSV and TSV. The separator is the one under which the header has the columns that the user named."""

import csv
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice, tee, zip_longest

from vaglio import limits
from vaglio.records.tables.table import HEADER_WITHIN, HeaderSearch, Row, Table, is_blank, named, names_several

SEPARATORS = ("\t", ";", ",", "|")
_ONE_COLUMN = "\0"
"""A program that saves one column quotes only its own separator, so none can be assumed."""
_SAMPLE_LINES = 4 * HEADER_WITHIN


def read_delimited(
    lines: Iterator[str], source: str, search: HeaderSearch, *, separator: str | None, header: bool, quotes: bool
) -> Table | None:
    """None if there are no rows at all."""
    csv.field_size_limit(limits.LINE_BYTES)
    separators = (separator,) if separator else SEPARATORS
    lines, *samples = tee(lines, 1 + len(separators))
    readers = {mark: _sample_rows(sample, mark, quotes) for mark, sample in zip(separators, samples, strict=True)}
    found = _find_header(readers, search) if header else _find_shape(readers, search)
    if found is None:
        search.fail_unless_empty(source)
        return None
    separator, (skipped, names, _) = found
    rows = _rows(
        islice(lines, skipped, None), skipped, separator if len(names) > 1 else _ONE_COLUMN, len(names), quotes
    )
    return Table(source, named(names), rows)


def looks_like_a_table(sample: list[str]) -> bool:
    """Whether some separator gives nearly all of these lines the same several cells."""
    shares = (_usual_width(_sample_rows(iter(sample), separator, quotes=True)) for separator in SEPARATORS)
    return any(width > 1 and share > 0.8 and count > 1 for share, width, count in shares)


def _sample_rows(lines: Iterator[str], separator: str, quotes: bool) -> Iterator[Row]:
    """Each with its last line. The separator may be the wrong one, so nothing is strict."""
    quoting = csv.QUOTE_MINIMAL if quotes else csv.QUOTE_NONE
    reader = csv.reader(islice(lines, _SAMPLE_LINES), delimiter=separator, quoting=quoting, skipinitialspace=True)  # type: ignore[arg-type]
    with suppress(csv.Error):
        yield from (Row(reader.line_num, cells) for cells in reader if not is_blank(cells))


def _find_header(readers: dict[str, Iterator[Row]], search: HeaderSearch) -> tuple[str, Row] | None:
    narrow = None
    for rows in islice(zip_longest(*readers.values()), HEADER_WITHIN):
        accepted = [(mark, row) for mark, row in zip(readers, rows, strict=True) if row and search.accepts(row)]
        widest = max(accepted, key=lambda found: len(found[1].cells), default=None)
        if widest and names_several(widest[1]):
            return widest
        narrow = narrow or widest
    return narrow


def _find_shape(readers: dict[str, Iterator[Row]], search: HeaderSearch) -> tuple[str, Row] | None:
    """Without a header: the separator that gives the most rows one width, and a header of numbers."""
    usual = {separator: _usual_width(rows) for separator, rows in readers.items()}
    separator = max(usual, key=lambda mark: usual[mark][0] * (1 if usual[mark][1] > 1 else 0.5))
    names = named([""] * usual[separator][1])
    return (separator, Row(0, names)) if search.accepts(Row(1, names)) else None


def _usual_width(rows: Iterator[Row]) -> tuple[float, int, int]:
    """The share of the rows that have the commonest width, that width, and their number."""
    widths = Counter(len(row.cells) for row in rows)
    width, count = widths.most_common(1)[0] if widths else (0, 0)
    return count / max(1, widths.total()), width, count


def _rows(lines: Iterator[str], line: int, separator: str, width: int, quotes: bool) -> Iterator[Row]:
    """`line` counts the lines before these."""
    returned: deque[str] = deque()
    taken: list[str] = []

    def more() -> Iterator[str]:
        for text in chain(iter(lambda: returned.popleft() if returned else None, None), lines):
            taken.append(text)
            yield text

    def cut(text: str) -> list[str]:
        return text.rstrip("\r\n").split(separator)

    while (first := returned.popleft() if returned else next(lines, None)) is not None:
        line += 1
        if not quotes or '"' not in first:
            yield Row(line, cut(first))
            continue
        taken.clear()
        cells = _parsed(first, more(), separator)
        # Much TSV is written without any quoting, and there a text that opens with a quote would swallow rows.
        swallows = (
            width > 1 and bool(taken) and all(len(cut(text)) == width for text in (first, *taken) if text.strip())
        )
        if cells is not None and not (separator == "\t" and (swallows or len(cells) < width == len(cut(first)))):
            yield Row(line, cells)
            line += len(taken)
            continue
        returned.extendleft(reversed(taken))
        if separator in ("\t", _ONE_COLUMN) and len(cut(first)) == width:
            yield Row(line, cut(first))
        else:
            yield Row(
                line, cut(first), 'a quote is not closed, or not doubled inside quotes; write "", or give --no-quotes'
            )


def _parsed(first: str, rest: Iterator[str], separator: str) -> list[str] | None:
    typed_by_hand = f'{separator} "' in first and f'{separator}"' not in first and first[0] != '"'
    try:
        return next(csv.reader(chain([first], rest), delimiter=separator, strict=True, skipinitialspace=typed_by_hand))
    except csv.Error:
        return None
