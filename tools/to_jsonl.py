"""The `to-jsonl` command."""

from dataclasses import dataclass
from typing import Annotated, Literal

import typer

from vaglio.errors import UsageError
from vaglio_tools.common import streams
from vaglio_tools.common.options import comma_separated, one_character, pairs
from vaglio_tools.common.running import command, new_app, run
from vaglio_tools.common.streams import Input, Output

app = new_app()


@dataclass(frozen=True)
class Saving:
    """How the file was saved."""

    format: Annotated[
        Literal["csv", "tsv", "xlsx", "json", "fasttext", "lines"] | None,
        typer.Option(case_sensitive=False, help="By default, what the file's name or content shows."),
    ] = None
    lines: Annotated[bool, typer.Option("--lines", help="One text a line; short for --format lines.")] = False
    sheet: Annotated[
        str | None, typer.Option(metavar="NAME", help="Or its number. By default, the first that has the columns.")
    ] = None
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="Such as cp1252. By default UTF-8, or UTF-16 with its mark.")
    ] = None
    separator: Annotated[
        str | None,
        typer.Option(metavar="CHARACTER", help="By default tab, semicolon, comma or bar, as the header has."),
    ] = None
    no_header: Annotated[bool, typer.Option("--no-header", help="There is none: name columns 1, 2 and so on.")] = False
    no_quotes: Annotated[bool, typer.Option("--no-quotes", help="Quotation marks are part of the text.")] = False


@command(app)
def to_jsonl(
    *,
    text: Annotated[str | None, typer.Option(metavar="COLUMN", help="The text. By default, the column text.")] = None,
    key: Annotated[
        str | None, typer.Option("--id", metavar="COLUMN", help="The id. By default the column id, if there is one.")
    ] = None,
    labels: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COLUMNS", help="Names or globs, comma-separated. By default the column label, if there is one."
        ),
    ] = None,
    label_list: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="A column that lists the labels that apply, as in wifi,staff.")
    ] = None,
    rename: Annotated[
        list[str] | None, typer.Option(metavar="OLD=NEW", help="Rename a label or another column; repeat it.")
    ] = None,
    recode: Annotated[
        list[str] | None,
        typer.Option(
            metavar="OLD=NEW", help="Replace a label's value, as in Sì=1, or NA= for not annotated; repeat it."
        ),
    ] = None,
    blank: Annotated[
        str | None,
        typer.Option(metavar="VALUE", help="What a blank label means, such as 0. By default, not annotated."),
    ] = None,
    no_text: Annotated[bool, typer.Option("--no-text", help="The table need not have a text column.")] = False,
    as_pred: Annotated[
        bool, typer.Option("--as-pred", help="The labels are another system's answers: write them to `pred`.")
    ] = False,
    saving: Saving,
    source: Input,
    output: Output = None,
) -> None:
    """Turn CSV, TSV, XLSX, JSON, fastText's format or plain lines into records.

    Label cells that are numbers become numbers. Ids and all other cells stay text, under their column's name in
    lower case. The separator, the case of the names, empty rows and titles above the header make no difference.

    \b
    Example:
      to-jsonl reviews.xlsx --text Recensione --labels 'wifi,staff_*' --recode x=1 --blank 0 > reviews.jsonl
    """
    from vaglio.records.tables.importing import import_tables
    from vaglio.records.tables.options import TableOptions

    if label_list and (labels or as_pred):
        raise UsageError("--label-list goes with neither --labels nor --as-pred; keep one")
    try:
        "".encode(saving.encoding or "utf-8")
    except LookupError:
        raise UsageError(f"--encoding {saving.encoding}: no such encoding; try cp1252, utf-16 or mac-roman") from None
    options = TableOptions(
        text=text,
        id=key,
        labels=comma_separated(labels),
        label_list=label_list,
        needs_text=not (no_text or as_pred),
        as_pred=as_pred,
        rename=pairs("--rename", rename),
        recode=pairs("--recode", recode),
        blank=blank,
        format="lines" if saving.lines else saving.format,
        separator=saving.separator and one_character(saving.separator),
        quotes=not saving.no_quotes,
        header=not saving.no_header,
        sheet=saving.sheet,
        encoding=saving.encoding,
    )
    streams.prepare(output, [*source.paths, source.rejects])
    with source.bad_lines() as rejects:
        streams.write(import_tables(source.paths, options, rejects), output)


def main() -> None:
    run("to-jsonl", app)
