"""`to-jsonl`: from a file of any format to records."""

from collections.abc import Iterator, Sequence
from io import BufferedReader
from itertools import chain, islice
from pathlib import Path

import orjson
import regex

from vaglio import files
from vaglio.errors import BadRecordError, UsageError, VaglioError
from vaglio.records import jsonl
from vaglio.records.jsonl import TEXT_FIELD
from vaglio.records.rejects import BadLine, Rejects
from vaglio.records.tables.delimited import looks_like_a_table, read_delimited
from vaglio.records.tables.json_values import ABSENT, read_json
from vaglio.records.tables.label_cells import LabelCells
from vaglio.records.tables.options import Format, TableOptions
from vaglio.records.tables.roles import Roles
from vaglio.records.tables.table import HEADER_WITHIN, HeaderSearch, Row, Table

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_ENDINGS: dict[str, Format] = {"csv": "csv", "tsv": "tsv", "tab": "tsv", "json": "json", "jsonl": "json"}
_OPENS_JSON = regex.compile(r'\s*(?:\[\s*(?:[{"\]]|$)|\{\s*(?:"|$))').match
_FASTTEXT_LABEL = regex.compile(r"(?<!\S)__label__(\S+)\s*")
_FAILURE = f'{{"{jsonl.FAILURE_FIELD}"'


def import_tables(paths: Sequence[Path], options: TableOptions, rejects: Rejects) -> Iterator[bytes]:
    cells = LabelCells(options.recode, options.blank)
    for path in paths:
        for table in read_table(path, options):
            roles = Roles(table, options, cells)
            for row in roles.rows():
                try:
                    line = jsonl.encode(roles.record(row))
                except (BadRecordError, orjson.JSONEncodeError) as error:
                    content = "\t".join(str(cell) for cell in row.cells if cell is not ABSENT)
                    rejects.add(BadLine(table.source, row.line, str(error), content.encode(errors="replace").decode()))
                else:
                    rejects.accepted += 1
                    yield line
    rejects.check_share()
    cells.warn_of_constant_labels()


def read_table(path: Path, options: TableOptions) -> Iterator[Table]:
    """The file's table, unless it is empty. Its rows must be read before the iterator goes on."""
    with files.reading(path) as stream:
        source, search = files.name_of(path), HeaderSearch(options.wanted())
        if options.format == "xlsx" or stream.peek(4).startswith(_WORKBOOK_STARTS):
            from vaglio.records.tables.workbook import read_workbook

            table = read_workbook(stream, source, search, sheet=options.sheet, header=options.header)
        else:
            table = _read_text(_lines(stream, source, options), path, search, options)
        if table:
            yield table


def _lines(stream: BufferedReader, source: str, options: TableOptions) -> Iterator[str]:
    advice = "name its encoding, as in --encoding cp1252 for Excel's plain CSV"
    # The rows are read outside the block that opened the file, so a damaged archive is explained here.
    with files.explaining(source):
        for line in files.decoded_lines(stream, source, options.encoding, advice):
            if line.startswith(_FAILURE):
                jsonl.decode(line.encode())
            yield line


def _read_text(lines: Iterator[str], path: Path, search: HeaderSearch, options: TableOptions) -> Table | None:
    source, form = files.name_of(path), options.format or _ENDINGS.get(files.ending_of(path))
    if form is None:
        form, lines = _format_by_content(lines, options)
    if form == "json":
        return read_json(lines, source, search)
    if form in ("csv", "tsv"):
        return read_delimited(
            lines, source, search, separator=options.separator, header=options.header, quotes=options.quotes
        )
    if set(search.wanted) - {TEXT_FIELD}:
        raise UsageError(f"{source}: has no columns to name when it is read as {form}; drop those options")
    numbered = ((number, line.strip()) for number, line in enumerate(lines, 1) if not line.isspace() and line)
    if form == "lines":
        return Table(source, [TEXT_FIELD], (Row(number, [line]) for number, line in numbered), typed=True)
    return Table(source, [TEXT_FIELD, "labels"], (_fasttext_row(*pair) for pair in numbered), typed=True)


def _format_by_content(lines: Iterator[str], options: TableOptions) -> tuple[Format, Iterator[str]]:
    """And the lines, from the start."""
    sample: list[str] = []
    for line in lines:
        sample.append(line)
        if line.strip():
            break
    first = sample[-1] if sample else ""
    form: Format = "csv"
    if _OPENS_JSON(first):
        form = "json"
    elif _FASTTEXT_LABEL.search(first):
        form = "fasttext"
    elif options.wanted() == TableOptions().wanted() and options.header and not options.separator:
        # No column was named: this is a table only if it has the default one, or plainly has columns.
        search = HeaderSearch(options.wanted())
        if not _names_the_text([first], search):
            sample += islice(lines, HEADER_WITHIN)
            if not _names_the_text(sample, search) and not looks_like_a_table(sample):
                form = "fasttext" if any(map(_FASTTEXT_LABEL.match, sample)) else "lines"
    return form, chain(sample, lines)


def _names_the_text(sample: list[str], search: HeaderSearch) -> bool:
    """A lone `text` further down is a text like any other."""
    try:
        table = read_delimited(iter(sample), "", search, separator=None, header=True, quotes=True)
    except VaglioError:
        return False
    return table is not None and (len(table.columns) > 1 or len(sample) == 1)


def _fasttext_row(number: int, line: str) -> Row:
    labels = list(dict.fromkeys(_FASTTEXT_LABEL.findall(line)))
    return Row(number, [_FASTTEXT_LABEL.sub("", line).strip(), labels or ABSENT])
