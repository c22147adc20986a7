"""`predict` for Python programs."""

import threading
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any

import orjson

from vaglio.errors import BadRecordError
from vaglio.learning.model import Model
from vaglio.learning.predicting import PredictStage
from vaglio.records import jsonl
from vaglio.records.jsonl import Record

_RECORDS_AT_ONCE = 1000
_ENCODED = {"predicted_by", "votes"}
"""Fields that the stage holds partly as encoded JSON."""


class Classifier:
    """One model, or an ensemble of several. Threads may share it, and take turns."""

    def __init__(self, model: str | PathLike[str], *others: str | PathLike[str], explain: bool = False) -> None:
        models = [Model.open(Path(path)) for path in (model, *others)]
        self._stage = PredictStage(models, explain=explain)
        self._text_field = models[0].stage.tags.text_field
        self._lock = threading.Lock()

    def predict(self, items: Iterable[str | Mapping[str, Any]]) -> Iterator[Record]:
        """For each text or record, a new record with the fields that `predict` adds."""
        if isinstance(items, str | Mapping):
            raise TypeError("predict takes several texts or records; put a single one in a list")
        return self._predictions(enumerate(items))

    def _predictions(self, numbered: Iterator[tuple[int, str | Mapping[str, Any]]]) -> Iterator[Record]:
        while records := [self._checked(*pair) for pair in islice(numbered, _RECORDS_AT_ONCE)]:
            with self._lock:
                self._stage.annotate(records)
            for record in records:
                yield record | {name: orjson.loads(orjson.dumps(record[name])) for name in record.keys() & _ENCODED}

    def _checked(self, index: int, item: str | Mapping[str, Any]) -> Record:
        record = dict(item) if isinstance(item, Mapping) else {self._text_field: item}
        try:
            self._stage.check(record)
            jsonl.text_of(record, self._text_field).encode()
        except (BadRecordError, UnicodeEncodeError) as error:
            raise BadRecordError(f"item {index}: {error}") from None
        return record
