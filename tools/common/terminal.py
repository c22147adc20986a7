"""Progress bars and tables, which only a terminal gets."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from typing import Any

from vaglio.progress import Progress, unreported

_PER_LABEL = ("precision", "recall", "f1")
_COMPARED = ("baseline", "against", "difference", "p")


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield unreported
        return
    from rich import progress
    from rich.console import Console

    columns = (
        title,
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        "spent,",
    )
    with progress.Progress(
        *columns, progress.TimeRemainingColumn(), "left",
        console=Console(stderr=True), transient=True, redirect_stdout=False, refresh_per_second=4,
        speed_estimate_period=600,
    ) as bar:  # fmt: skip
        task = bar.add_task(title, total=1)
        bar.update(task, completed=(shown := 1e-6))  # Rich measures speed from its first update on.

        def report(share: float) -> None:
            nonlocal shown
            if share >= shown + 0.002:  # Rich estimates the time left from its last thousand updates.
                shown = share
                bar.update(task, completed=share)

        yield report


@contextmanager
def status_line(prints_records: bool) -> Iterator[Callable[[str], object]]:
    """For work of unknown length. It stays away if the records themselves come to the terminal."""
    if not sys.stderr.isatty() or (prints_records and sys.stdout.isatty()):
        yield len
        return
    from rich.console import Console
    from rich.live import Live

    with Live(console=Console(stderr=True), redirect_stdout=False) as line:
        yield line.update


def show_scores(lines: Sequence[dict[str, Any]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    def table(first: str, headers: Sequence[str], title: str | None) -> Table:
        numbers = (Column(header, justify="right", no_wrap=True) for header in headers)
        return Table(
            Column(first, overflow="fold"),
            *numbers,
            box=box.SIMPLE_HEAD,
            title=title and Text(title),
            title_justify="left",
        )

    def cells(line: dict[str, Any], compared: Sequence[str]) -> list[str]:
        others = (f"{line[key]:.3f}" if key in line else "" for key in compared)
        return [f"{line['value']:.3f}", f"{line['low']:.3f}–{line['high']:.3f}", *others, str(line["n"])]

    compared = [key for key in _COMPARED if any(key in line for line in lines)]
    for group, members in groupby(lines, lambda line: line.get("group")):
        found = {(line["label"], line["metric"]): line for line in members}
        title = None if group is None else _printable(group) or "(none)"
        labels = table("label", [*_PER_LABEL, "95%", *compared, "n"], title)
        overall = table("overall", ["value", "95%", *compared, "n"], None)
        for (label, metric), line in found.items():
            if label is None:
                overall.add_row(metric, *cells(line, compared))
            elif metric == "f1":
                parts = (f"{found[label, name]['value']:.3f}" for name in _PER_LABEL[:-1])
                labels.add_row(Text(_printable(label)), *parts, *cells(line, compared))
        Console().print(labels, overall)


def _printable(text: str) -> str:
    """A name from the data must not send the terminal commands."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)
