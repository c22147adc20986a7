"""The `vote` stage: a record's `votes`, or its predictions in several files, become one prediction."""

import os
import tempfile
from array import array
from collections.abc import Hashable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from itertools import accumulate
from typing import IO, NamedTuple

import numpy as np

from vaglio.errors import BadRecordError
from vaglio.records import implications, jsonl
from vaglio.records.columns import PredictionColumns, merged
from vaglio.records.joining import Identities, id_of, wording_of
from vaglio.records.jsonl import Record
from vaglio.records.predictions import IN_TRAINING, Prediction, bare, prediction_of, was_trained_on
from vaglio.records.stream import Batch, Places, RecordStream
from vaglio.records.voting import VotingRule, combine

_RECORDS_AT_ONCE = 1000


@dataclass(frozen=True)
class VoteStage:
    rule: VotingRule
    implies: tuple[str, ...] = ()

    def check(self, record: Record) -> None:
        votes = record.get("votes")
        if not isinstance(votes, list) or not votes or not all(isinstance(vote, dict) for vote in votes):
            raise BadRecordError("the record has no list of 'votes'; name several files, or use predict --members")
        if fault := self.rule.fault_with(len(votes)):
            raise BadRecordError(fault)
        for vote in votes:
            _check_vote(vote)

    def __call__(self, batch: Batch) -> bytes:
        ballots = [list(map(prediction_of, record["votes"])) for record in batch.records]
        return self.decide(batch.records, ballots, [batch.places] * max(map(len, ballots)))

    def decide(self, records: list[Record], ballots: list[list[Prediction]], places: Sequence[Places]) -> bytes:
        """Records are combined with those that have the same labels, so that none depends on its neighbours."""
        alike: dict[Hashable, list[int]] = {}
        for index, ballot in enumerate(ballots):
            alike.setdefault(tuple(map(_shape, ballot)), []).append(index)
        for indices in alike.values():
            voters = [PredictionColumns() for _ in ballots[indices[0]]]
            for number, (voter, (source, lines)) in enumerate(zip(voters, places, strict=False)):
                voter.add([ballots[i][number] for i in indices], Places(source, [lines[i] for i in indices]))
            for index, fields in zip(indices, self._combined(voters), strict=True):
                bare(records[index]).update(fields)
        return jsonl.encode_all(records)

    def _combined(self, voters: list[PredictionColumns]) -> Iterator[Record]:
        labels = merged(*(voter.typed_label_set() for voter in voters))
        labels = labels.including(name for voter in voters for name in voter.pred.values)
        if not labels:  # Every voter was trained on these records.
            yield from ({IN_TRAINING: True} for _ in range(len(voters[0])))
            return
        implications.check_rules(self.implies, labels)
        answers = combine([voter.answers(labels) for voter in voters], self.rule, self.implies)
        for fields in answers.fields("+".join(dict.fromkeys(s for voter in voters for s in voter.sources)) or "vote"):
            if undecided := [name for name, answer in fields["pred"].items() if answer is None]:
                fields["error"] = f"too few voters answered for {', '.join(undecided)}"
            yield fields


def vote_over_files(streams: Sequence[RecordStream], stage: VoteStage) -> Iterator[bytes]:
    """The first file's records, in its order. They wait on disk, and memory holds only their ids."""
    with ExitStack() as stack:
        spools = [_Spool.of(s, stack.enter_context(tempfile.TemporaryFile(prefix="vaglio-"))) for s in streams]
        first = spools[0].identities
        rows = [np.arange(len(first.ids)), *(first.rows_in(spool.identities) for spool in spools[1:])]
        blocks = (
            [
                spool.take(own[start : start + _RECORDS_AT_ONCE].tolist())
                for spool, own in zip(spools, rows, strict=True)
            ]
            for start in range(0, len(first.ids), _RECORDS_AT_ONCE)
        )
        yield from streams[0].workers.map_stream(partial(_decide_block, stage), blocks, bool)


def _decide_block(stage: VoteStage, block: list[tuple[list[bytes], Places]]) -> bytes:
    voters = [[jsonl.decode(line) or {} for line in lines] for lines, _ in block]
    ballots = [list(map(prediction_of, each)) for each in zip(*voters, strict=True)]
    return stage.decide(voters[0], ballots, [places for _, places in block])


class _Spool(NamedTuple):
    identities: Identities
    file: IO[bytes]
    bounds: array[int]
    lines: array[int]

    @classmethod
    def of(cls, stream: RecordStream, file: IO[bytes]) -> _Spool:
        spool = cls(Identities(stream.name), file, array("q", [0]), array("q"))
        for encoded, ids, wordings, lines in stream.map(_spool_batch, _check_vote):
            file.writelines(encoded)
            spool.bounds.extend(accumulate(map(len, encoded), initial=spool.bounds.pop()))
            spool.lines.extend(lines)
            spool.identities.ids += ids
            spool.identities.wordings += wordings
        return spool

    def take(self, rows: list[int]) -> tuple[list[bytes], Places]:
        self.file.flush()
        lines = [os.pread(self.file.fileno(), self.bounds[n + 1] - self.bounds[n], self.bounds[n]) for n in rows]
        return lines, Places(self.identities.name, [self.lines[row] for row in rows])


def _spool_batch(batch: Batch) -> tuple[list[bytes], list[str | None], list[int | None], list[int]]:
    records = batch.records
    return (
        list(map(jsonl.encode, records)),
        list(map(id_of, records)),
        list(map(wording_of, records)),
        batch.places.lines,
    )


def _check_vote(record: Record) -> None:
    prediction = prediction_of(record)
    if not (prediction.pred or prediction.prob or was_trained_on(record)):
        raise BadRecordError("a vote has no 'pred'; run predict first")


def _shape(vote: Prediction) -> Hashable:
    """All that decides the labels, their classes and the source of the combined prediction."""
    kinds = [
        tuple(prob) if isinstance(prob := vote.prob.get(name), dict) else value if value not in (0, 1) else 0
        for name, value in (vote.pred or dict.fromkeys(vote.prob)).items()
    ]
    return tuple(vote.pred), tuple(vote.prob), tuple(kinds), tuple(vote.implies), vote.source
