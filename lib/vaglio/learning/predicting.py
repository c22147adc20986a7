"""The `predict` stage: from raw text to predictions, with one model or an ensemble."""

from collections.abc import Sequence

from vaglio.learning.explaining import explanations
from vaglio.learning.model import Model
from vaglio.records import jsonl
from vaglio.records.columns import merged
from vaglio.records.jsonl import Record
from vaglio.records.predictions import Answers, bare
from vaglio.records.stream import Batch
from vaglio.records.voting import VotingRule, aligned, combine
from vaglio.tagging.tokens import TaggedTexts


class PredictStage:
    """`votes` lists each model's prediction if there are several, and each fold's with `members`."""

    def __init__(self, models: Sequence[Model], *, members: bool = False, explain: bool = False) -> None:
        self._models = models
        self._members = members
        self._explain = explain
        self._labels = merged(*(model.labels for model in models))

    def check(self, record: Record) -> None:
        for model in self._models:
            model.stage.check_texts(record)

    def __call__(self, batch: Batch) -> bytes:
        self.annotate(batch.records)
        return jsonl.encode_all(batch.records)

    def annotate(self, records: list[Record]) -> None:
        tagged: dict[tuple[str, str], TaggedTexts] = {}
        inputs: list[TaggedTexts] = []
        verdicts: list[Answers] = []
        votes: list[tuple[str, Answers]] = []
        for model in self._models:
            tags, digest = model.stage.tags, model.archive.digest
            if (key := (tags.reference.digest, tags.text_field)) not in tagged:
                tagged[key] = tags.from_text(records)
            inputs.append(model.stage.with_sources(tagged[key], records))
            members = model.members(model.stage.extractor(inputs[-1]))
            verdicts.append(combine(members, model.rule))
            if self._members:
                votes += [(f"{digest}/{n}", answers) for n, answers in enumerate(members, 1)]
            elif len(self._models) > 1:
                votes.append((digest, verdicts[-1]))
        answers = verdicts[0]
        if len(verdicts) > 1:
            answers = combine([aligned(verdict, self._labels) for verdict in verdicts], VotingRule())

        source = "+".join(model.archive.digest for model in self._models)
        ballots = [vote.fields(name) for name, vote in votes]
        for record, fields in zip(records, answers.fields(source), strict=True):
            bare(record).update(fields)
            if ballots:
                record["votes"] = list(map(next, ballots))
        if self._explain:
            found = explanations(self._models, inputs, [record["pred"] for record in records])
            for record, explanation in zip(records, found, strict=True):
                record["explanation"] = explanation
