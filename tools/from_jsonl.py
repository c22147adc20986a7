"""The `from-jsonl` command."""

import sys
from typing import Annotated

import typer

from vaglio.errors import UsageError
from vaglio_tools.common import streams
from vaglio_tools.common.options import comma_separated, one_character
from vaglio_tools.common.running import command, new_app, run
from vaglio_tools.common.streams import Input, Output

app = new_app()


@command(app)
def from_jsonl(
    *,
    csv: Annotated[bool, typer.Option("--csv", help="Write CSV: the default, unless -o ends in .xlsx.")] = False,
    xlsx: Annotated[bool, typer.Option("--xlsx", help="Write an Excel workbook.")] = False,
    columns: Annotated[
        list[str] | None,
        typer.Option(metavar="NAMES", help="Names or globs, comma-separated, as in id,text,pred. By default, all."),
    ] = None,
    separator: Annotated[
        str | None,
        typer.Option(
            metavar="CHARACTER", help="Of CSV. A semicolon also gives decimal commas, as Italian Excel wants."
        ),
    ] = None,
    verbatim: Annotated[
        bool, typer.Option("--verbatim", help="CSV for a program, with nothing added for a spreadsheet's sake.")
    ] = False,
    source: Input,
    output: Output = None,
) -> None:
    """Turn records into CSV or XLSX, with a column for each value, such as pred.wifi and prob.wifi.

    No text becomes a formula, and long ids keep their digits: XLSX stores them as text, and CSV puts an apostrophe
    before them, which to-jsonl takes off again.

    \b
    Example:
      predict my.model new.jsonl | from-jsonl --columns id,text,pred -o scored.xlsx
    """
    from vaglio import files
    from vaglio.records.tables import exporting

    ending = files.ending_of(output) if output else ""
    xlsx, csv = xlsx or ending == "xlsx", csv or ending in ("csv", "tsv") or verbatim or separator is not None
    if xlsx and csv:
        raise UsageError("the options and the name of -o ask for both CSV and XLSX; choose one")
    if xlsx and output is None and sys.stdout.isatty():
        raise UsageError("a workbook is not for the terminal; name a file with -o")
    mark = one_character(separator or ("\t" if ending == "tsv" else ","))
    streams.prepare(output, [*source.paths, source.rejects])
    with source.records() as stream, exporting.spooled(stream, comma_separated(columns), for_xlsx=xlsx) as spool:
        streams.write(exporting.as_xlsx(spool) if xlsx else exporting.as_csv(spool, mark, verbatim=verbatim), output)


def main() -> None:
    run("from-jsonl", app)
