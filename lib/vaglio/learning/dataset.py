"""A stream of labelled records, read into what training needs and what it must write back."""

import logging
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import xxhash

from vaglio.arrays import Array, Floats
from vaglio.errors import VaglioError
from vaglio.features.stage import Features, Stage
from vaglio.learning.folds import wording_key
from vaglio.records import jsonl
from vaglio.records.columns import GoldColumns, PredictionColumns, merged
from vaglio.records.jsonl import Record
from vaglio.records.labels import Gold, LabelSet, gold_of
from vaglio.records.predictions import Prediction, bare, prediction_of
from vaglio.records.stream import Batch, Places, RecordStream
from vaglio.records.voting import certainties

_log = logging.getLogger(__name__)
KEYS = np.dtype([("text", np.uint64), ("wording", np.uint64), ("group", np.uint64)])


@dataclass(frozen=True)
class Dataset:
    lines: list[bytes]
    """The records as they will be written, but for their prediction. As bytes they take least memory."""
    features: Features
    labels: LabelSet
    targets: Floats  # [records, labels.width], NaN where not annotated
    keys: Array  # [records] of KEYS: hashes of the exact text, its wording, and the group or 0


class _Part(NamedTuple):
    lines: list[bytes]
    features: Features
    golds: list[Gold]
    lessons: list[Prediction]
    keys: Array
    places: Places


def read_dataset(stream: RecordStream, stage: Stage, *, teacher: bool = False, group: str | None = None) -> Dataset:
    """With `teacher`, an incoming prediction fills in each label that is not annotated."""
    gold, lessons = GoldColumns(), PredictionColumns()
    lines, features, keys = [], [], []
    read, check = partial(_read_batch, stage, teacher, group), partial(_check, stage, teacher)
    for part in stream.map(read, check, slow=stage.encoder is not None):
        gold.add(part.golds, part.places)
        lessons.add(part.lessons, part.places)
        lines += part.lines
        features.append(part.features)
        keys.append(part.keys)
    if not lines:
        raise VaglioError(f"{stream.name}: no records to train on; give JSONL with 'text' and 'labels'")
    taught = lessons.typed_label_set()
    if teacher and not taught:
        raise VaglioError(f"{stream.name}: no record has a 'pred' or 'prob' for --teacher; run predict first")
    labels = merged(gold.label_set(), taught)
    if not labels:
        raise VaglioError(f"{stream.name}: no record has labels; give 'labels' or 'label', or use --teacher")
    for name in sorted(set(gold.values) - set(labels.names)):
        _log.warning("label %r is null in every record, so the model leaves it out", name)
    targets = gold.targets(labels)
    if teacher:
        answers = lessons.answers(labels)
        for source in (answers.prob, certainties(labels, answers.choice)):
            np.copyto(targets, source, where=np.isnan(targets))
    return Dataset(lines, type(features[0]).concatenate(features), labels, targets, np.concatenate(keys))


def _check(stage: Stage, teacher: bool, record: Record) -> None:
    stage.check(record)
    gold_of(record)
    if teacher:
        prediction_of(record)


def _read_batch(stage: Stage, teacher: bool, group: str | None, batch: Batch) -> _Part:
    records = batch.records
    features = stage.features(records)
    lessons = list(map(prediction_of, records)) if teacher else []
    texts = (record[stage.tags.text_field] for record in records)
    keys = [
        (
            xxhash.xxh3_64_intdigest(text.encode()),
            wording_key(text),
            _group_key(record.get(group)) if group else 0,
        )
        for record, text in zip(records, texts, strict=True)
    ]
    # orjson leaves a kilobyte of room behind each line, which a copy gives back.
    lines = [bytes(memoryview(jsonl.encode(bare(record)))) for record in records]
    return _Part(lines, features, list(map(gold_of, records)), lessons, np.array(keys, KEYS), batch.places)


def _group_key(value: object) -> int:
    return 0 if value in (None, "") else xxhash.xxh3_64_intdigest(jsonl.key_of(value).encode())
