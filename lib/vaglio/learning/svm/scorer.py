"""Running trained SVMs."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from itertools import pairwise

import numpy as np

from vaglio.archive import Meta
from vaglio.arrays import Floats, Ints, distinct, reduce_runs
from vaglio.features.text.vectors import TextRows, TextVectors
from vaglio.learning.learner import Weights
from vaglio.learning.svm import nesting
from vaglio.learning.svm.space import Space
from vaglio.records.labels import LabelSet
from vaglio.tagging.tokens import TaggedTexts

_FEW_PRESENCES = 20_000


class SvmScorer:
    def __init__(
        self, settings: Meta, labels: LabelSet, extractor: TextVectors, members: Sequence[Weights], shared: Weights
    ) -> None:
        self._space = Space(**shared)
        self._extractor = extractor
        self._shape = len(members), labels.width
        self._outers = [member["outers"] for member in members]
        self._members = members
        self._numbers, self._bias = self._side_by_side("numbers"), self._side_by_side("bias")

    def __call__(self, features: TextRows) -> Floats:
        presences = self._space.presences(features)
        if len(presences.columns) < _FEW_PRESENCES:
            # For a few texts, importing scipy and widening all the weights would take most of the time.
            weighted = presences.values[:, None] * self._side_by_side("presences", presences.columns)
            scores = reduce_runs(np.add, weighted, presences.bounds)
        else:
            # By columns, the weights are read once and in order, which matters when they outgrow the cache.
            scores = presences.matrix(len(self._presences)).tocsc() @ self._presences
        scores += self._space.numbers(features.numbers) @ self._numbers + self._bias
        by_member = scores.reshape(len(features), *self._shape).swapaxes(0, 1)
        return np.stack(list(map(nesting.multiplied, by_member, self._outers, strict=True)))

    def contributions(self, tagged: TaggedTexts) -> Iterator[tuple[Callable[[int], str], Floats]]:
        """For each text, how to name its features, and [features, labels.width] what each adds to the mean score.

        A word vector's components mean nothing alone, so they count as one feature. What moves an outer label
        moves those nested in it.
        """
        features, name_of = self._extractor(tagged), self._extractor.namer(tagged)
        presences = self._space.presences(features)
        names, merged = distinct(
            [f"{group}:{name.rpartition('[')[0] or name}" for group, name in self._extractor.number_names]
        )
        edges = np.searchsorted(merged, np.arange(len(names) + 1))
        number_weights = self._mean(self._numbers)

        def name(columns: Ints, index: int) -> str:
            return names[index] if index < len(names) else name_of(self._space.ids[columns[index - len(names)]])

        scaled = self._space.numbers(features.numbers)
        for numbers, (start, end) in zip(scaled, pairwise(presences.bounds), strict=True):
            columns = presences.columns[start:end]
            present = presences.values[start:end, None] * self._mean(self._presences[columns])
            yield (
                partial(name, columns),
                np.vstack([reduce_runs(np.add, numbers[:, None] * number_weights, edges), present]),
            )

    def _side_by_side(self, name: str, rows: Ints | slice = slice(None)) -> Floats:
        """The members' weights in one array, so that one pass over a text's features serves them all."""
        return np.concatenate([member[name][rows] for member in self._members], axis=-1, dtype=np.float32)

    @cached_property
    def _presences(self) -> Floats:
        return self._side_by_side("presences")

    def _mean(self, weights: Floats) -> Floats:
        mean: Floats = weights @ self._mixture
        return mean

    @cached_property
    def _mixture(self) -> Floats:
        """[members * labels.width, labels.width]"""
        return np.vstack(list(map(nesting.chains, self._outers))) / len(self._outers)
