"""The `llm-judge` stage: from records to questions, and from ballots to predictions."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from operator import itemgetter

import numpy as np

from vaglio import workers
from vaglio.judging.algorithms import Ballot, cast_ballot
from vaglio.judging.cases import Fields, is_uncertain
from vaglio.judging.prompts import Prompts
from vaglio.judging.questions import Ask
from vaglio.judging.replies import quoted_from
from vaglio.records.jsonl import Record
from vaglio.records.labels import Label, LabelSet
from vaglio.records.predictions import NO_ANSWER, Answers, bare
from vaglio.records.voting import VotingRule, combine
from vaglio.threads import Threads

_RECORDS_A_THREAD = 16
"""How far the others may run ahead of one slow record."""


@dataclass(frozen=True)
class JudgeStage:
    prompts: Prompts
    fields: Fields
    margin: float | None = None
    """With it, only the records whose prediction is this near its thresholds are judged."""

    def check(self, record: Record) -> None:
        self.fields.case(record)
        self.voters(record)

    def voters(self, record: Record) -> range:
        """Those that have a say on the record: none if it keeps its prediction."""
        judged = self.margin is None or is_uncertain(record, self._labels.names, self.margin)
        return range(len(self.prompts.algorithm.temperatures) if judged else 0)

    def ballot(self, ask: Ask, record: Record, voter: int) -> Ballot:
        questions = self.prompts.questions(self.fields.case(record), voter)
        return cast_ballot(questions, ask, self.prompts.algorithm.most_labels)

    def ballots(self, ask: Ask, record: Record) -> list[Ballot]:
        return [self.ballot(ask, record, voter) for voter in self.voters(record)]

    def concurrently(self, records: Iterable[tuple[Record, bool]], ask: Ask, threads: int) -> Iterator[Record]:
        """The judged records in their order. Each comes with whether more input is waiting."""
        with Threads(threads) as pool:

            def start(item: tuple[Record, bool]) -> partial[Record]:
                record = item[0]
                ballots = pool.map_async(partial(self.ballot, ask, record), self.voters(record), chunksize=1)
                return partial(lambda: self.decided(record, ballots.get()))

            yield from workers.in_order(start, records, threads * _RECORDS_A_THREAD, itemgetter(1))

    def decided(self, record: Record, ballots: Sequence[Ballot]) -> Record:
        if not ballots:
            return record
        text, model = self.fields.case(record).text, self.prompts.model
        answers = list(map(self._answers, ballots))
        decided = answers[0] if len(answers) == 1 else self._voted(answers)
        bare(record).update(_fields(decided, ballots, text, model))
        if len(ballots) > 1:
            record["votes"] = [
                _fields(own, [ballot], text, f"{model}/{n}")
                for n, (own, ballot) in enumerate(zip(answers, ballots, strict=True), 1)
            ]
        return record

    def _answers(self, ballot: Ballot) -> Answers:
        verdicts = [ballot.verdicts.get(name) for name in self._labels.names]
        choice = np.array([[verdict.answer if verdict else NO_ANSWER for verdict in verdicts]])
        prob = np.array([[verdict and verdict.prob for verdict in verdicts]], np.float64)
        return Answers(self._labels, prob, np.full(len(verdicts), 0.5), choice)

    def _voted(self, answers: list[Answers]) -> Answers:
        """A label stays undecided if the missing answers could have turned the vote."""
        at_least = self.prompts.algorithm.at_least
        rule = VotingRule(majority=at_least is None, at_least=at_least)
        voted = combine(answers, rule)
        if all((own.choice != NO_ANSWER).all() for own in answers):
            return voted
        low, high = (
            combine([replace(x, choice=np.where(x.choice == NO_ANSWER, guess, x.choice)) for x in answers], rule).choice
            for guess in (0, 1)
        )
        return replace(
            voted, choice=np.where(low == high, voted.choice, NO_ANSWER), prob=np.where(low == high, voted.prob, np.nan)
        )

    @cached_property
    def _labels(self) -> LabelSet:
        return LabelSet(tuple(map(Label, sorted(self.prompts.rubric.labels))))


def _fields(answers: Answers, ballots: Sequence[Ballot], text: str, source: str) -> Record:
    fields = next(answers.fields(source))
    fields["evidence"] = {}
    for name, answer in fields["pred"].items():
        quotes = (q for ballot in ballots if answer and name in ballot.verdicts for q in ballot.verdicts[name].evidence)
        fields["evidence"][name] = list(dict.fromkeys(filter(None, map(partial(quoted_from, text), quotes))))
    if None in fields["pred"].values():
        fields["error"] = next(reason for ballot in ballots for reason in ballot.reasons)
    return fields
