"""`from-jsonl`: records as CSV or XLSX.

Only the last record completes the header, so the rows wait in a temporary file.
"""

import csv
import io
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from typing import IO, Any

import orjson

from vaglio.errors import BadRecordError, UsageError, VaglioError, excerpt
from vaglio.records import jsonl
from vaglio.records.jsonl import Record
from vaglio.records.stream import Batch, RecordStream
from vaglio.records.tables.escaping import escaped
from vaglio.records.tables.flattening import Cell, flattened
from vaglio.records.tables.table import matching
from vaglio.records.typed import fold
from vaglio.workers import Workers

_BYTES_AT_ONCE = 1 << 20
_XLSX_ROWS, _XLSX_COLUMNS, _XLSX_CHARACTERS = 1_048_575, 16_384, 32_767
_WIDE_COLUMNS = ("text", "summary", "article")


@dataclass(frozen=True)
class Spool:
    columns: list[str]
    count: int
    is_ascii: bool
    file: IO[bytes]
    workers: Workers

    def blocks(self) -> Iterator[list[bytes]]:
        self.file.seek(0)
        return iter(lambda: self.file.readlines(_BYTES_AT_ONCE), [])

    def rows(self, block: list[bytes]) -> Iterator[Iterable[Cell]]:
        return (map(orjson.loads(line).get, self.columns) for line in block)


@contextmanager
def spooled(stream: RecordStream, patterns: Sequence[str], *, for_xlsx: bool) -> Iterator[Spool]:
    """With the columns that `patterns` choose, or all of them."""

    def check(record: Record) -> None:
        if for_xlsx and len(jsonl.encode(record)) > _XLSX_CHARACTERS:
            cells = flattened(record)
            for name in _chosen(list(cells), patterns):
                if len(str(cells[name]).encode("utf-16-le")) > 2 * _XLSX_CHARACTERS:
                    raise BadRecordError(f"{name!r} is longer than Excel's 32,767 characters; use --csv, or --columns")

    with tempfile.TemporaryFile(prefix="vaglio-") as file:
        seen: dict[str, None] = {}
        count, is_ascii = 0, True
        for lines, names in stream.map(_flatten_batch, check):
            file.write(lines)
            seen |= names
            count, is_ascii = count + lines.count(b"\n"), is_ascii and lines.isascii()
            if for_xlsx and count > _XLSX_ROWS:
                raise VaglioError(
                    f"{stream.name}: has more records than Excel's 1,048,575 rows; use --csv, or split it"
                )
        fields = {field: rank for rank, field in enumerate(dict.fromkeys(name.partition(".")[0] for name in seen))}
        columns = sorted(seen, key=lambda name: fields[name.partition(".")[0]])
        for pattern in patterns if count else ():
            if not _chosen(columns, [pattern]):
                raise UsageError(f"--columns {pattern}: no such column; choose from {excerpt(columns, 200)}")
        yield Spool(_chosen(columns, patterns), count, is_ascii, file, stream.workers)


def as_csv(spool: Spool, separator: str, *, verbatim: bool) -> Iterator[bytes]:
    """Unless `verbatim`, for a spreadsheet: one that wants semicolons wants decimal commas too."""

    def spell(cell: Cell) -> Cell:
        if isinstance(cell, str):
            return escaped(cell)
        return repr(cell).replace(".", ",") if separator == ";" and isinstance(cell, float) else cell

    def lines_of(rows: Iterable[Iterable[Cell]]) -> bytes:
        text = io.StringIO()
        csv.writer(text, delimiter=separator).writerows(rows if verbatim else (map(spell, row) for row in rows))
        return text.getvalue().encode()

    if not (verbatim or spool.is_ascii):
        yield "\ufeff".encode()  # Excel takes a file without this mark for Latin-1.
    if spool.count:
        yield lines_of([spool.columns])
        yield from spool.workers.map_stream(lambda block: lines_of(spool.rows(block)), spool.blocks(), bool)


def as_xlsx(spool: Spool) -> Iterator[bytes]:
    import xlsxwriter

    if len(spool.columns) > _XLSX_COLUMNS:
        raise VaglioError("the records have more fields than Excel's 16,384 columns; choose some with --columns")
    with tempfile.TemporaryDirectory(prefix="vaglio-") as folder, tempfile.TemporaryFile(prefix="vaglio-") as file:
        with xlsxwriter.Workbook(
            file, {"constant_memory": True, "tmpdir": folder, "use_zip64": spool.file.tell() > 2**30}
        ) as book:
            sheet = book.add_worksheet("records")
            sheet.freeze_panes(1, 0)
            bold = book.add_format({"bold": True})
            for column, name in enumerate(spool.columns):
                sheet.set_column(column, column, 60 if name in _WIDE_COLUMNS else min(30, max(12, len(name) + 3)))
                _write_text(sheet, 0, column, name, bold)
            if spool.columns:
                sheet.autofilter(0, 0, spool.count, len(spool.columns) - 1)
            for row, cells in enumerate(chain.from_iterable(map(spool.rows, spool.blocks())), 1):
                for column, cell in enumerate(cells):
                    if isinstance(cell, str):
                        _write_text(sheet, row, column, cell)
                    elif cell is not None:
                        (sheet.write_boolean if isinstance(cell, bool) else sheet.write_number)(row, column, cell)
        file.seek(0)
        yield from iter(lambda: file.read(1 << 20), b"")


def _write_text(sheet: Any, row: int, column: int, text: str, *style: Any) -> None:
    """XlsxWriter takes a string between <r> and </r> for its own markup. As a rich string's parts it is escaped."""
    if text.startswith("<r>") and text.endswith("</r>"):
        sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:], *style)
    else:
        sheet.write_string(row, column, text, *style)


def _flatten_batch(batch: Batch) -> tuple[bytes, dict[str, None]]:
    rows = list(map(flattened, batch.records))
    return jsonl.encode_all(rows), dict.fromkeys(chain.from_iterable(rows))


def _chosen(columns: list[str], patterns: Sequence[str]) -> list[str]:
    """`pred` stands for `pred.*` too."""
    folded = list(map(fold, columns))
    found = (matching(pattern, folded) or matching(f"{pattern}.*", folded) for pattern in patterns)
    return [columns[index] for index in dict.fromkeys(chain.from_iterable(found))] if patterns else columns
