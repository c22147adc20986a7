"""The `llm-judge` command."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from vaglio.errors import UsageError, VaglioError
from vaglio_tools.common import streams, terminal
from vaglio_tools.common.judging import Asking, Connecting, Spending
from vaglio_tools.common.running import command, leave_stdout_unused, new_app, run
from vaglio_tools.common.streams import Files, Input, Output, RejectsFile

if TYPE_CHECKING:
    from vaglio.judging.limits import Budget
    from vaglio.records.jsonl import Record

app = new_app()


@command(app)
def llm_judge(
    *,
    connecting: Connecting,
    rubric: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Your own labels and their descriptions, in TOML.")
    ] = None,
    examples: Annotated[Path | None, typer.Option(metavar="FILE", help="Labelled records to show first.")] = None,
    text_field: Annotated[
        str | None, typer.Option(metavar="NAME", help="What is judged. By default summary, and with --rubric text.")
    ] = None,
    source_field: Annotated[
        str | None, typer.Option(metavar="NAME", help="Its source. By default article, and with --rubric none.")
    ] = None,
    only_uncertain: Annotated[
        bool, typer.Option("--only-uncertain", help="Keep the incoming predictions that are sure, and judge the rest.")
    ] = False,
    margin: Annotated[
        float,
        typer.Option(min=0, max=1, metavar="SHARE", help="Sure is this far from the threshold towards 0 or 1."),
    ] = 0.5,
    asking: Asking,
    spending: Spending,
    files: Files = None,
    rejects: RejectsFile = None,
    output: Output = None,
) -> None:
    """Ask an LLM on any OpenAI-compatible server which factual errors each record's `summary` makes about its
    `article`, or which labels of your rubric apply to its `text`.

    Adds `pred`, `evidence`, `prob` where the server gives log-probabilities, and `votes` for several temperatures.
    The key is read from $OPENAI_API_KEY. Answers are cached, so a run that stopped goes on when it is started again.
    A record without a usable answer gets null and an `error`; the others finish, and the exit status is 1.

    \b
    Example:
      llm-judge --base-url http://127.0.0.1:8080/v1 --model NAME summaries.jsonl | score --task ilsum
    """
    from vaglio.judging import batches, cache, cases
    from vaglio.judging.estimating import estimate
    from vaglio.judging.faults import Dialect
    from vaglio.judging.limits import Budget, Prices
    from vaglio.judging.live import LiveAnswers
    from vaglio.judging.prompts import Prompts
    from vaglio.judging.rubric import FACTUAL_ERRORS, Rubric
    from vaglio.judging.server import Server
    from vaglio.judging.stage import JudgeStage
    from vaglio.records import jsonl
    from vaglio.records.stream import RecordStream

    sys.setswitchinterval(0.0003)  # Else a thread that holds the cache waits 5 ms for each of the others.
    if not (model := connecting.model or os.environ.get("OPENAI_MODEL")):
        raise UsageError("no model; name one with --model")
    if connecting.no_cache and (connecting.cache or connecting.batch or spending.max_requests or spending.max_cost):
        raise UsageError("--cache, --batch, --max-requests and --max-cost need the cache to resume; drop --no-cache")
    base_url = connecting.base_url or os.environ.get("OPENAI_BASE_URL")
    server = Server(base_url, os.environ.get("OPENAI_API_KEY"), connecting.timeout)
    prices = spending.prices(batches.DISCOUNT if connecting.batch else 1)
    labels = Rubric.load(rubric) if rubric else FACTUAL_ERRORS
    algorithm = asking.chosen(list(labels.labels))
    source, path = Input(files, rejects, jobs=1), connecting.cache or cache.default_path()
    for written in (output, rejects):
        streams.spare_inputs(written, [rubric, examples, path])
    streams.prepare(output, [rejects])

    with source.records() as stream:
        fields = cases.Fields.choose(labels, text_field, source_field, stream.first())
        shown = list(cases.read_examples(RecordStream([examples]), fields, labels)) if examples else []
        prompts = Prompts(model, labels, algorithm, shown, asking.max_tokens)
        stage = JudgeStage(prompts, fields, margin if only_uncertain else None)
        records = stream.records(stage.check)
        answers = cache.Cache(None if connecting.no_cache or (spending.dry_run and not path.exists()) else path)
        limits = spending.limits(connecting.concurrency)
        budget = Budget(limits, prices or Prices())
        dialect = Dialect(bool(asking.temperature) or len(algorithm.temperatures) > 1, bool(asking.max_tokens))
        if spending.dry_run:
            streams.write([jsonl.encode(estimate(stage, (r for r, _ in records), answers, server.name, prices))])
            return
        if connecting.batch:
            judged = batches.BatchAnswers(server, answers, dialect, budget).judged(stage, (r for r, _ in records))
            failure = _write(judged, budget, output)
        else:
            with closing(LiveAnswers(server, answers, dialect, budget, limits, connecting.retries)) as ask:
                # Spare threads have the next requests ready, and store answers while those are under way.
                threads = limits.concurrency + limits.concurrency // 4
                failure = _write(stage.concurrently(records, ask, threads), budget, output)
    if failure:
        leave_stdout_unused()  # Every record is there, so the next command may go on.
        raise VaglioError(failure)


def _write(records: Iterable[Record], budget: Budget, output: Path | None) -> str | None:
    """What to say if some records lack an answer."""
    from vaglio.records import jsonl

    count, failed, first = 0, 0, ""

    def lines() -> Iterator[bytes]:
        nonlocal count, failed, first
        for count, record in enumerate(records, 1):
            if "error" in record:
                failed, first = failed + 1, first or f"record {count}: {record['error']}"
            show(f"{count} records, {budget.requests} requests" + f", cost {budget.cost:.4f}" * bool(budget.cost))
            yield jsonl.encode(record)

    with terminal.status_line(prints_records=output is None) as show:
        streams.write(lines(), output)
    return f"{failed} of {count} records lack an answer ({first}); a new run asks only for those" if failed else None


def main() -> None:
    run("llm-judge", app)
