"""Gold labels and predictions, read from one input or several and set side by side."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np

from vaglio.arrays import Bools, Ints
from vaglio.errors import VaglioError
from vaglio.records.columns import GoldColumns, PredictionColumns, merged
from vaglio.records.joining import Identities, id_of, wording_of
from vaglio.records.jsonl import Record
from vaglio.records.labels import LIST_FORM, Gold, Label, LabelSet, gold_of
from vaglio.records.predictions import NO_ANSWER, Prediction, prediction_of, was_trained_on
from vaglio.records.stream import Batch, Places, RecordStream


@dataclass(frozen=True)
class Outcomes:
    labels: LabelSet
    gold: Ints  # [records, labels]: 0 or 1, the index of a class, or NO_ANSWER where not annotated
    choice: Ints  # [records, labels], likewise

    def take(self, records: Ints | Bools) -> Self:
        return replace(self, gold=self.gold[records], choice=self.choice[records])

    def of(self, label: Label) -> tuple[Ints, Ints]:
        """One label's gold and choice, with no choice where there is no gold.

        A missing answer counts as wrong, so for a binary label it becomes the wrong one.
        """
        index = self.labels.names.index(label.name)
        gold, choice = self.gold[:, index], self.choice[:, index]
        if not label.classes:
            choice = np.where(choice == NO_ANSWER, 1 - gold, choice)
        return gold, np.where(gold == NO_ANSWER, NO_ANSWER, choice)


class _Part(NamedTuple):
    golds: list[Gold]
    predictions: list[Prediction]
    ids: list[str | None]
    wordings: list[int | None]
    in_training: list[bool]
    kept: dict[str, list[Any]]
    places: Places


@dataclass
class Sheet:
    """What `score` needs of one input. `kept` holds the further fields that were asked for."""

    identities: Identities
    gold: GoldColumns = field(default_factory=GoldColumns)
    predictions: PredictionColumns = field(default_factory=PredictionColumns)
    in_training: list[bool] = field(default_factory=list)
    kept: dict[str, list[Any]] = field(default_factory=dict)
    _named: list[frozenset[str]] = field(default_factory=list)

    @classmethod
    def read(cls, stream: RecordStream, keep: Sequence[str] = (), *, with_prob: bool = False) -> Self:
        sheet = cls(Identities(stream.name))
        shared: dict[tuple[str, ...], frozenset[str]] = {}
        for part in stream.map(partial(_read_batch, keep, with_prob), _check):
            sheet.gold.add(part.golds, part.places)
            sheet.predictions.add(part.predictions, part.places)
            sheet.identities.ids += part.ids
            sheet.identities.wordings += part.wordings
            sheet.in_training += part.in_training
            for key, values in part.kept.items():
                sheet.kept.setdefault(key, []).extend(values)
            for names in (tuple(p.pred or p.prob) for p in part.predictions):
                sheet._named.append(shared.get(names) or shared.setdefault(names, frozenset(names)))
        if not sheet.in_training:
            raise VaglioError(f"{stream.name}: no records to score; check the command before this one")
        return sheet

    @property
    def has_predictions(self) -> bool:
        return any(self._named)

    def predicts(self, name: str) -> Bools:
        """[records]: whether the prediction names this label, if only with null."""
        verdicts = {names: name in names for names in set(self._named)}
        if len(verdicts) == 1:
            return np.full(len(self._named), name in self._named[0])
        return np.fromiter(map(verdicts.__getitem__, self._named), bool, len(self._named))


def scored_labels(gold: Sheet, systems: Sequence[Sheet]) -> LabelSet:
    """The annotated labels, with the classes of the predictions too. A list of labels annotates every label."""
    annotated = gold.gold.label_set()
    labels = merged(annotated, *(system.predictions.typed_label_set() for system in systems))
    if gold.gold.form == LIST_FORM:
        labels = labels.including(name for system in systems for name in system.predictions.pred.values)
    kept = [x for x in labels if x.name in annotated.names or (gold.gold.form == LIST_FORM and not x.classes)]
    if not kept:
        raise VaglioError(f"{gold.identities.name}: no record has labels; give 'labels' or 'label', or name --gold")
    return LabelSet(tuple(kept))


def gold_outcomes(gold: Sheet, labels: LabelSet) -> Outcomes:
    """With no answers yet."""
    codes = np.column_stack([gold.gold.codes(label) for label in labels])
    return Outcomes(labels, codes, np.full_like(codes, NO_ANSWER))


def answered(outcomes: Outcomes, system: Sheet, rows: Ints) -> Outcomes:
    """With the system's choices, of which `rows` belong to the records in turn. Records it trained on drop out."""
    gold = np.where(np.array(system.in_training)[rows, None], NO_ANSWER, outcomes.gold)
    for index, label in enumerate(outcomes.labels):
        lacking = np.flatnonzero((gold[:, index] != NO_ANSWER) & ~system.predicts(label.name)[rows])
        if len(lacking):
            place = system.predictions.pred.place(int(rows[lacking[0]]))
            if not system.has_predictions:
                raise VaglioError(f"{place}: the record has no 'pred'; run predict first")
            raise VaglioError(
                f"{place}: the gold label {label.name!r} is not in 'pred'; score a model that has it, or drop it"
            )
    return Outcomes(outcomes.labels, gold, system.predictions.choices(outcomes.labels)[rows])


def _check(record: Record) -> None:
    gold_of(record)
    prediction_of(record)


def _read_batch(keep: Sequence[str], with_prob: bool, batch: Batch) -> _Part:
    records = batch.records
    predictions = list(map(prediction_of, records))
    if not with_prob:  # Probabilities are most of a record, and only the report reads them.
        predictions = [Prediction(p.pred, {}, {}, (), p.source) if p.pred else p for p in predictions]
    return _Part(
        list(map(gold_of, records)),
        predictions,
        list(map(id_of, records)),
        list(map(wording_of, records)),
        list(map(was_trained_on, records)),
        {name: [record.get(name) for record in records] for name in keep},
        batch.places,
    )
