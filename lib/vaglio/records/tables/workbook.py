"""Spreadsheets: XLSX, and also XLS, XLSB and ODS."""

import datetime
import logging
import re
import zipfile
from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import cache
from io import BufferedReader, BytesIO
from itertools import chain, islice

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from vaglio import files, limits
from vaglio.errors import UsageError, VaglioError
from vaglio.records.tables.table import HEADER_WITHIN, HeaderSearch, Row, Table, is_blank, named, names_several
from vaglio.records.typed import fold

_log = logging.getLogger(__name__)
_DIMENSION = re.compile(rb'dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"').search
_FILLED_CELLS = re.compile(rb'c r="([A-Z]{1,3})(\d{1,9})"[^<>]*(?<!/)>').finditer


def read_workbook(
    stream: BufferedReader, source: str, search: HeaderSearch, *, sheet: str | None, header: bool
) -> Table | None:
    """Without `sheet`, the first visible sheet that has the wanted columns."""
    content = BytesIO()
    while piece := stream.read(1 << 20):
        content.write(piece)
        files.check_unpacked(content.tell(), source)
    if zipfile.is_zipfile(content):
        _check_size(zipfile.ZipFile(content), source)
    content.seek(0)
    try:
        workbook = CalamineWorkbook.from_filelike(content)
        tables = {
            name: table
            for name in _sheet_names(workbook, source, sheet)
            if (
                table := _table(
                    workbook.get_sheet_by_name(name, load_merged_cells=False), f"{source}[{name}]", search, header
                )
            )
        }
    except CalamineError as error:
        raise VaglioError(f"{source}: not a readable spreadsheet ({error}); save it again as XLSX or CSV") from error
    if not tables:
        search.fail_unless_empty(source)
        return None
    first, *others = tables
    if others:
        _log.warning("%s: read sheet %r and not %s; choose with --sheet", source, first, ", ".join(map(repr, others)))
    return tables[first]


def _check_size(archive: zipfile.ZipFile, source: str) -> None:
    """One stray cell in a far corner would have the reader ask for all the memory there is, and abort."""
    files.check_unpacked(sum(part.file_size for part in archive.infolist()), source)
    for part in archive.infolist():
        with archive.open(part) as xml:
            corner = _DIMENSION(xml.read(4096))
        # Formatting alone can stretch the dimension, so it only says when to look for values.
        if corner and _column_number(corner[1]) * int(corner[2]) > limits.SHEET_CELLS:
            _check_filled_cells(archive.read(part), source)


def _check_filled_cells(xml: bytes, source: str) -> None:
    last_column, last_row = b"A", 1
    for cell in _FILLED_CELLS(xml):
        last_column, last_row = max(last_column, cell[1], key=_column_number), max(last_row, int(cell[2]))
    if _column_number(last_column) * last_row > limits.SHEET_CELLS:
        raise VaglioError(
            f"{source}: a sheet has values as far as column {last_column.decode()} and row {last_row}; "
            "delete the stray cells, or save the table as CSV"
        )


@cache
def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def _sheet_names(workbook: CalamineWorkbook, source: str, wanted: str | None) -> list[str]:
    sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if wanted is None:
        return [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    names = {str(number): sheet.name for number, sheet in enumerate(sheets, 1)} | {fold(s.name): s.name for s in sheets}
    if fold(wanted) not in names:
        raise UsageError(f"{source}: has no sheet {wanted!r}; choose from {', '.join(sheet.name for sheet in sheets)}")
    return [names[fold(wanted)]]


def _table(sheet: CalamineSheet, source: str, search: HeaderSearch, header: bool) -> Table | None:
    rows = _rows(sheet)
    sample = list(islice(rows, HEADER_WITHIN))
    if not header:
        names = named([""] * (len(sample[0].cells) if sample else 0))
        return Table(source, names, chain(sample, rows)) if search.accepts(Row(1, names)) else None
    accepted = [row for row in sample if search.accepts(row)]
    if not accepted:
        return None
    found = next(filter(names_several, accepted), accepted[0])
    return Table(source, named(found.cells), chain(sample[sample.index(found) + 1 :], rows))


def _rows(sheet: CalamineSheet) -> Iterator[Row]:
    if sheet.start is None:  # iter_rows fails on an empty sheet.
        return
    rows: Iterable[Iterable[object]] = sheet.iter_rows(preserve_errors=True)
    for number, values in enumerate(rows, 1):
        if not is_blank(cells := list(map(_as_typed, values))):
            yield Row(number, cells)


def _as_typed(value: object) -> str:
    """A spreadsheet keeps every number as a float of 15 digits, which is no reason to write an id as 1.2e+17."""
    match value:
        case str():
            return value
        case float():
            return f"{Decimal(repr(value) if value.is_integer() else f'{value:.15g}').normalize():f}"
        case datetime.date() | datetime.time():
            return value.isoformat()
        case CellError():
            return value.value
    return str(value)
