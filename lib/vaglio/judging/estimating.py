"""`--dry-run`: what a run would send and cost, found by running it on assumed answers."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial

from vaglio.judging.cache import Cache
from vaglio.judging.limits import Prices
from vaglio.judging.questions import Question, Verdict
from vaglio.judging.stage import JudgeStage
from vaglio.records.jsonl import Record


@dataclass
class _Tally:
    cached: set[bytes] = field(default_factory=set)
    missing: dict[bytes, tuple[int, int]] = field(default_factory=dict)


def estimate(stage: JudgeStage, records: Iterable[Record], cache: Cache, server: str, prices: Prices | None) -> Record:
    """An algorithm that stops early sends most requests if every answer is no, and fewest if every one is yes."""

    def ask(tally: _Tally, assumed: int, question: Question) -> dict[str, Verdict]:
        if verdicts := cache.verdicts(key := question.key(server), question):
            tally.cached.add(key)
            return verdicts
        tally.missing[key] = question.input_tokens, question.body["max_tokens"]
        return dict.fromkeys(question.labels, Verdict(assumed))

    most, fewest, count = _Tally(), _Tally(), 0
    for record in records:
        count += 1
        stage.ballots(partial(ask, most, 0), record)
        stage.ballots(partial(ask, fewest, 1), record)
    read, written = (sum(tokens[side] for tokens in most.missing.values()) for side in (0, 1))
    return {
        "records": count,
        "cached": len(most.cached),
        "requests": len(most.missing),
        "fewest_requests": len(fewest.missing),
        "input_tokens": read,
        "output_tokens": written,
        "cost": prices and round(prices.of((read, written)), 6),
    }
