"""From a text's features to the vector that the SVM weighs. No label has a say in it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from vaglio.arrays import Array, Bools, Floats, Ints
from vaglio.features.text.vectors import HASH_BITS, ID_COUNT, PAIR_GROUPS, PRESENCE_GROUPS, TextRows, TextVectors

_GROUP_LENGTHS = {
    "char-ngrams": 0.85,
    "lemma-pairs": 0.45,
    "word-ngrams": 0.6,
    "lemma-ngrams": 0.6,
    "repetitions": 0.1,
    "polarity-modifier": 0.3,
    "unsupported-lemmas": 0.6,
}
_OTHER_GROUP_LENGTH = 0.2
_VECTOR_LENGTH = 0.4
_SCALARS_LENGTH = 0.3
_PAIR_LENGTH = 1.0
_ENCODER_LENGTH = 0.8
_MOST_FEATURES = 200_000
_SAMPLE = 20_000
_POOLING = "embeddings-pooling"


class Presences(NamedTuple):
    """A sparse matrix [texts, columns], in the layout of scipy's CSR."""

    values: Floats
    columns: Ints
    bounds: Ints  # [texts + 1] into both

    def matrix(self, width: int) -> Any:
        from scipy.sparse import csr_matrix

        return csr_matrix(self, shape=(len(self.bounds) - 1, width))


@dataclass(frozen=True)
class Space:
    """Each group of features gets a set length, so that a large group cannot drown a small one."""

    ids: Array  # [columns] sorted: the features that are present in at least two texts
    idf: Floats  # [columns]
    group_lengths: Floats  # [PRESENCE_GROUPS]
    is_scalar: Bools  # [numbers]: not part of a word vector
    centre: Floats  # [numbers]
    scale: Floats  # [numbers]

    @classmethod
    def fit(cls, features: TextRows, extractor: TextVectors, *, idf: bool, ignored: Sequence[str]) -> Self:
        ids, frequencies = np.unique(features.ids, return_counts=True)
        kept = np.flatnonzero((frequencies >= 2) & ~np.isin(list(PRESENCE_GROUPS), ignored)[ids >> HASH_BITS])
        kept = np.sort(kept[np.argsort(-frequencies[kept], kind="stable")[:_MOST_FEATURES]])
        ids, frequencies = ids[kept], frequencies[kept]
        weights = np.log((len(features) + 1) / (frequencies + 1)) + 1 if idf else np.ones(len(ids))
        lengths = [_GROUP_LENGTHS.get(group, _OTHER_GROUP_LENGTH) for group in PRESENCE_GROUPS]

        groups = np.array([group for group, _ in extractor.number_names], str)
        is_mean = np.array([" mean[" in name for _, name in extractor.number_names], bool)
        is_scalar = ~np.isin(groups, ("embeddings", _POOLING, "encoder"))
        numbers = _squashed(features.numbers[:: 1 + len(features) // _SAMPLE], is_scalar)
        numbers -= (centre := numbers.mean(axis=0, dtype=np.float64).astype(np.float32))
        spread = np.sqrt(np.einsum("ij,ij->j", numbers, numbers) / len(numbers))
        scale = np.where(is_scalar, 1 / (spread + 0.02), 1) * (spread > 0) * ~np.isin(groups, ignored)
        of_pair = np.isin(groups, PAIR_GROUPS)
        for block, length in (
            (is_scalar & ~of_pair, _SCALARS_LENGTH),
            (of_pair, _PAIR_LENGTH),
            (groups == "embeddings", _VECTOR_LENGTH),
            (is_mean, _VECTOR_LENGTH),
            (groups == "encoder", _ENCODER_LENGTH),
            ((groups == _POOLING) & ~is_mean, _VECTOR_LENGTH),
        ):
            scale[block] *= length / max(float(np.linalg.norm((spread * scale)[block])), 1e-3)
        weights, scale = weights.astype(np.float32), scale.astype(np.float32)
        return cls(ids.astype(np.uint32), weights, np.array(lengths), is_scalar, centre, scale)

    def presences(self, features: TextRows) -> Presences:
        columns = self._columns.take(features.ids)
        known = np.flatnonzero(columns != 0)
        columns, bounds = columns.take(known) - 1, np.searchsorted(known, features.bounds)
        values, group = self.idf.take(columns), self._groups.take(columns)
        # A text's ids are sorted, so each of its groups is one run.
        opens = np.append(group[:1] >= 0, group[1:] != group[:-1])
        opens[bounds[bounds < len(opens)]] = True
        starts = np.flatnonzero(opens)
        factors = self.group_lengths[group[starts]] / np.sqrt(np.add.reduceat(values * values, starts))
        values *= np.repeat(factors.astype(np.float32), np.diff(starts, append=len(values)))
        return Presences(values, columns, bounds)

    def numbers(self, extracted: Array) -> Floats:
        """[texts, numbers]"""
        numbers = _squashed(extracted, self.is_scalar)
        numbers -= self.centre
        numbers *= self.scale
        return numbers

    @cached_property
    def _columns(self) -> Ints:
        """Each id's column plus one, or 0."""
        columns = np.zeros(ID_COUNT, np.int32)
        columns[self.ids] = np.arange(1, len(self.ids) + 1)
        return columns

    @cached_property
    def _groups(self) -> Ints:
        return (self.ids >> HASH_BITS).astype(np.int8)


def _squashed(numbers: Array, is_scalar: Bools) -> Floats:
    """Counts and sums grow as their logarithm, or one very long text would outweigh everything."""
    squashed = numbers.astype(np.float32)
    squashed[:, is_scalar] = np.arcsinh(squashed[:, is_scalar])
    return squashed
