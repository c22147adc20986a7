"""The options of `llm-judge`."""

import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from vaglio.errors import UsageError
from vaglio_tools.common.options import comma_separated

if TYPE_CHECKING:
    from vaglio.judging.algorithms import Algorithm
    from vaglio.judging.limits import Limits, Prices


@dataclass(frozen=True)
class Connecting:
    model: Annotated[str | None, typer.Option("--model", "-m", metavar="NAME", help="By default, $OPENAI_MODEL.")] = (
        None
    )
    base_url: Annotated[
        str | None, typer.Option(metavar="URL", help="By default $OPENAI_BASE_URL, else OpenAI's own.")
    ] = None
    concurrency: Annotated[
        int, typer.Option("--concurrency", "--jobs", "-j", min=1, max=1000, metavar="N", help="Requests at a time.")
    ] = 8
    timeout: Annotated[float, typer.Option(min=0.01, metavar="SECONDS", help="For one answer.")] = 300
    retries: Annotated[int, typer.Option(min=0, metavar="N", help="Of a request that fails for a passing reason.")] = 7
    batch: Annotated[bool, typer.Option("--batch", help="Use the Batch API: half the price, within a day.")] = False
    cache: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Keeps the answers. By default ~/.cache/vaglio/judge.sqlite.")
    ] = None
    no_cache: Annotated[bool, typer.Option("--no-cache", help="Ask everything, and keep nothing.")] = False


@dataclass(frozen=True)
class Asking:
    algorithm: Annotated[
        int | None,
        typer.Option(min=1, max=5, metavar="N", help="One of the paper's: a preset of the next five options."),
    ] = None
    per_label: Annotated[bool, typer.Option("--per-label", help="One yes-or-no request for each label.")] = False
    order: Annotated[
        list[str] | None, typer.Option(metavar="LABELS", help="Ask for these first, one by one; comma-separated.")
    ] = None
    most_labels: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Ask one by one, and stop after so many yeses.")
    ] = None
    temperature: Annotated[
        list[str] | None,
        typer.Option(
            "--temperature",
            "--temperatures",
            metavar="T,T...",
            help="One for each vote, or the word default for the server's. Without it, 0.",
        ),
    ] = None
    at_least: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Votes that a yes needs. By default, a majority.")
    ] = None
    max_tokens: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Of an answer. By default 50, and 150 more a label for JSON.")
    ] = None

    def chosen(self, labels: list[str]) -> Algorithm:
        from vaglio.judging.algorithms import ALGORITHMS, Algorithm

        preset, order = ALGORITHMS[self.algorithm] if self.algorithm else Algorithm(), comma_separated(self.order)
        if strangers := [name for name in order if name not in labels]:
            raise UsageError(f"--order {strangers[0]}: no such label; choose from {', '.join(labels)}")
        chosen = replace(
            preset,
            per_label=bool(preset.per_label or self.per_label or order or self.most_labels),
            order=order or preset.order,
            most_labels=self.most_labels or preset.most_labels,
            temperatures=tuple(map(_temperature, comma_separated(self.temperature))) or preset.temperatures,
            at_least=self.at_least or preset.at_least,
        )
        if (chosen.at_least or 0) > len(chosen.temperatures):
            raise UsageError(f"a yes needs {chosen.at_least} votes; give as many temperatures, or a lower --at-least")
        return chosen


@dataclass(frozen=True)
class Spending:
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Send nothing: count the requests, and estimate tokens and cost.")
    ] = False
    input_price: Annotated[float | None, typer.Option(min=0, metavar="PRICE", help="Of a million tokens read.")] = None
    output_price: Annotated[float | None, typer.Option(min=0, metavar="PRICE", help="Of a million written.")] = None
    max_requests: Annotated[int | None, typer.Option(min=0, metavar="N", help="Stop before sending more.")] = None
    max_cost: Annotated[float | None, typer.Option(min=0, metavar="COST", help="Stop before spending more.")] = None
    requests_per_minute: Annotated[
        float | None, typer.Option("--requests-per-minute", "--rpm", min=0.01, metavar="N", help="Send no faster.")
    ] = None
    tokens_per_minute: Annotated[
        float | None, typer.Option("--tokens-per-minute", "--tpm", min=1, metavar="N", help="Likewise, by estimate.")
    ] = None

    def prices(self, factor: float) -> Prices | None:
        from vaglio.judging.limits import Prices

        if self.input_price is not None and self.output_price is not None:
            if math.isnan(self.input_price + self.output_price + (self.max_cost or 0)):
                raise UsageError("a price or --max-cost is nan; give numbers")
            return Prices(self.input_price * factor, self.output_price * factor)
        if (self.input_price, self.output_price, self.max_cost) != (None, None, None):
            raise UsageError("the cost needs both prices; give --input-price and --output-price")
        return None

    def limits(self, concurrency: int) -> Limits:
        from vaglio.judging.limits import Limits

        return Limits(self.max_requests, self.max_cost, self.requests_per_minute, self.tokens_per_minute, concurrency)


def _temperature(word: str) -> float | None:
    if word.lower() == "default":
        return None
    if not word.replace(".", "", 1).isdecimal() or float(word) > 2:
        raise UsageError(f"--temperature {word} is not a temperature; give numbers from 0 to 2, as in 0.5,0.7")
    return float(word)
