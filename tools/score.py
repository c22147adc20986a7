"""The `score` command."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from vaglio.errors import VaglioError
from vaglio_tools.common import streams, terminal
from vaglio_tools.common.options import TextField
from vaglio_tools.common.running import command, new_app, run
from vaglio_tools.common.streams import Input, Output, Seed

app = new_app()


@command(app)
def score(
    *,
    task: Annotated[
        Literal["absita", "ironita", "haspeede", "gxg", "sentipolc", "ilsum"] | None,
        typer.Option(case_sensitive=False, help="Add a shared task's official metrics."),
    ] = None,
    gold: Annotated[Path | None, typer.Option(metavar="FILE", help="Take the labels from this file.")] = None,
    by: Annotated[str | None, typer.Option(metavar="FIELD", help="Also score each value of this field.")] = None,
    against: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Other predictions, to compare with in a paired test.")
    ] = None,
    baseline: Annotated[bool, typer.Option("--baseline", help="Add the score of the constant baseline.")] = False,
    fail_under: Annotated[
        list[str] | None,
        typer.Option(
            metavar="METRIC=VALUE",
            help="Fail if a metric is lower, as in macro_f1=0.8 or f1:wifi=0.7; repeat it.",
        ),
    ] = None,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write a page with charts and the most confident errors.")
    ] = None,
    text_field: TextField = None,
    seed: Seed = 0,
    source: Input,
    output: Output = None,
) -> None:
    """Reduce records with `labels` and `pred` to one line a metric, each with a 95% bootstrap interval.

    Gives each label's precision, recall and F1, then micro_f1, macro_f1 and accuracy (every annotated label right).
    A null label is not scored, and a null prediction is wrong. On a terminal it shows a table.

    \b
    Example:
      predict my.model < test.jsonl | score --task absita --fail-under acd=0.8
    """
    from vaglio.evaluation import scoring
    from vaglio.evaluation.outcomes import Sheet
    from vaglio.records import jsonl
    from vaglio.records.stream import RecordStream

    options = scoring.ScoreOptions(task, by, baseline, seed)
    floors = [scoring.Floor.parse(floor) for floor in fail_under or ()]
    streams.prepare(output, [*source.paths, source.rejects, gold, against])
    keep = [options.group_field] if options.group_field else []
    if html:
        streams.prepare_to_save(html, [*source.paths, source.rejects, gold, against, output])
        keep += ["id", text_field or jsonl.TEXT_FIELD]
    with source.records() as stream:
        sheet = Sheet.read(stream, keep, with_prob=bool(html))
    others = (
        Sheet.read(RecordStream([path], workers=source.cores), keep) if path else None for path in (gold, against)
    )
    comparison = scoring.Comparison.of(sheet, options, *others)
    lines = scoring.score(comparison, options)
    short = scoring.shortfalls(lines, floors)
    if html:
        from vaglio.evaluation.report import render

        streams.write([render(lines, comparison, sheet, keep[-1])], html)
    if output is None and sys.stdout.isatty():
        terminal.show_scores(lines)
    elif output is None or not short:
        streams.write([jsonl.encode_all(lines)], output)
    if short:
        raise VaglioError(f"{' and '.join(short)}; improve the model, or lower --fail-under")


def main() -> None:
    run("score", app)
