"""The `vote` command."""

import math
from pathlib import Path
from typing import Annotated

import typer

from vaglio.errors import UsageError
from vaglio_tools.common import streams
from vaglio_tools.common.options import Implies, comma_separated
from vaglio_tools.common.running import command, new_app, run
from vaglio_tools.common.streams import Input, Output

app = new_app()


@command(app)
def vote(
    *,
    majority: Annotated[
        bool, typer.Option("--majority", help="The answer with most votes wins. The default rule settles a tie.")
    ] = False,
    at_least: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="A yes, or the leading class, needs this many votes.")
    ] = None,
    weights: Annotated[
        list[str] | None, typer.Option(metavar="W,W...", help="How many votes each voter has, as in 2,1,1.")
    ] = None,
    implies: Implies = None,
    source: Input,
    output: Output = None,
) -> None:
    """Combine each record's `votes`, or with several files their predictions, into one.

    By default the mean `prob` is held against the mean threshold. A voter without `prob` is sure of its answer, and
    one without an answer abstains. Files join by id, else by position, and the first gives the records.

    \b
    Example:
      predict --members my.model new.jsonl | vote --at-least 2
      vote --weights 2,1 lstm.jsonl llm.jsonl | score
    """
    from vaglio.records.ballots import VoteStage, vote_over_files
    from vaglio.records.implications import normalized
    from vaglio.records.stream import RecordStream
    from vaglio.records.voting import VotingRule

    if majority and at_least:
        raise UsageError("--majority and --at-least exclude each other; keep one")
    stage = VoteStage(VotingRule(majority, at_least, _weights(weights)), normalized(implies or ()))
    paths = source.paths
    if len(paths) > 1 and (fault := stage.rule.fault_with(len(paths))):
        raise UsageError(fault)
    if paths.count(Path("-")) > 1:
        raise UsageError("stdin can vote only once; name files")
    streams.prepare(output, [*paths, source.rejects])
    with source.bad_lines() as rejects:
        voters = [RecordStream([path], workers=source.cores, rejects=rejects) for path in paths]
        streams.write(vote_over_files(voters, stage) if len(paths) > 1 else voters[0].map(stage, stage.check), output)


def _weights(option: list[str] | None) -> tuple[float, ...] | None:
    try:
        weights = tuple(map(float, comma_separated(option)))
    except ValueError:
        weights = (math.nan,)
    if option and not (all(0 <= weight < 1e9 for weight in weights) and any(weights)):
        raise UsageError(f"--weights {','.join(option)} is not a list of weights; give numbers from 0 up, as in 2,1,1")
    return weights or None


def main() -> None:
    run("vote", app)
