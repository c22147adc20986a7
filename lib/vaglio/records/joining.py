"""Pairing the records of two inputs: by id where all have one, and by position otherwise."""

from dataclasses import dataclass, field

import numpy as np
import xxhash

from vaglio.arrays import Ints
from vaglio.errors import VaglioError, excerpt
from vaglio.records import jsonl
from vaglio.records.jsonl import Record


def id_of(record: Record) -> str | None:
    value = record.get("id")
    return None if value is None else jsonl.key_of(value)


def wording_of(record: Record) -> int | None:
    """Shows, where there are no ids, that two records are not about the same text."""
    text = record.get(jsonl.TEXT_FIELD)
    return xxhash.xxh3_64_intdigest("".join(text.split()).encode()) if isinstance(text, str) else None


@dataclass
class Identities:
    """What tells the records of one input apart."""

    name: str
    ids: list[str | None] = field(default_factory=list)
    wordings: list[int | None] = field(default_factory=list)

    def rows_in(self, other: Identities) -> Ints:
        """For each record here, its row in `other`. Every record of either must have its partner."""
        if self.ids != other.ids and None not in self.ids and None not in other.ids:
            own, others = self._rows(), other._rows()
            for has, lacks, missing in (
                (self, other, own.keys() - others),
                (other, self, others.keys() - own),
            ):
                if missing:
                    raise VaglioError(
                        f"{lacks.name}: lacks {len(missing)} of the ids in {has.name}, such as "
                        f"{excerpt(min(missing))}; give both the same records"
                    )
            return np.array([others[key] for key in own], np.int64)
        if len(self.ids) != len(other.ids):
            raise VaglioError(
                f"{other.name}: has {len(other.ids)} records, and {self.name} has {len(self.ids)}; "
                "give both the same records"
            )
        pairs = zip(self.ids, other.ids, self.wordings, other.wordings, strict=True)
        for number, (own_id, other_id, *wordings) in enumerate(pairs, 1):
            left, right = wordings if None in (own_id, other_id) else (own_id, other_id)
            if None not in (left, right) and left != right:
                raise VaglioError(
                    f"{other.name}: record {number} is not record {number} of {self.name}; "
                    "give every record an id, or keep one order"
                )
        return np.arange(len(self.ids))

    def _rows(self) -> dict[str, int]:
        rows: dict[str, int] = {}
        for row, key in enumerate(map(str, self.ids)):
            if rows.setdefault(key, row) != row:
                raise VaglioError(
                    f"{self.name}: id {excerpt(key)} stands twice; make the ids unique, or keep one order"
                )
        return rows
