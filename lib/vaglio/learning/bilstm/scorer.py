"""Running trained Bi-LSTMs in numpy, so that `predict` needs no TensorFlow."""

from collections.abc import Sequence

import numpy as np

from vaglio.archive import Meta, section
from vaglio.arrays import Floats, blocks_of, ranges
from vaglio.features.token_vectors import TokenRows, TokenVectors
from vaglio.learning.bilstm import network
from vaglio.learning.bilstm.network import VOCABULARY, WORD_VECTORS, Architecture
from vaglio.learning.bilstm.packed import Entering, NumpyOperations, by_gate, projected
from vaglio.learning.learner import Weights
from vaglio.records.labels import LabelSet

_NUMBERS_AT_ONCE = 50_000_000
_RUNS_AT_ONCE = 192
"""Enough that numpy's cost for each call is small, and so few that a step fits the processor's cache."""


class BiLstmScorer:
    def __init__(
        self, settings: Meta, labels: LabelSet, extractor: TokenVectors, members: Sequence[Weights], shared: Weights
    ) -> None:
        self._architecture = Architecture(**settings["architecture"])
        self._extractor = extractor
        self._shape = len(members), labels.width
        self._networks = [
            (own_labels, by_gate(section(weights, f"network{n}")))
            for weights in members
            for n, own_labels in enumerate(self._architecture.networks(labels))
        ]

    def __call__(self, features: TokenRows) -> Floats:
        members, width = self._shape
        scores = np.empty((len(features), members * width), np.float32)
        for texts in blocks_of(features.lengths + 1, _NUMBERS_AT_ONCE // max(256, self._extractor.width)):
            scores[texts] = self._scores(features.take(texts))
        return scores.reshape(len(features), members, width).swapaxes(0, 1)

    def _scores(self, features: TokenRows) -> Floats:
        rows, row = self._extractor.distinct(features.rows)
        vectors = np.zeros((len(rows) + 1, self._extractor.width + self._architecture.word_width), np.float32)
        vectors[:-1, : self._extractor.width] = self._extractor.vectors(rows)
        # Texts of like length go together, so that every step of the LSTM has much to do.
        order = np.argsort(lengths := features.lengths, kind="stable")
        blocks = []
        for block in blocks_of(1 + lengths[order] // network.LONGEST_RUN, _RUNS_AT_ONCE):
            texts = order[block]
            tokens, layout = network.arranged(features.take(texts), self._architecture)
            own_rows = np.append(row[ranges(features.bounds[texts], lengths[texts])], len(rows))[tokens]
            blocks.append((NumpyOperations(), own_rows, layout))
        columns = []
        for labels, weights in self._networks:
            if self._architecture.word_width:
                words = np.append(network.word_rows(rows, weights[VOCABULARY]), 0)
                vectors[:, self._extractor.width :] = weights[WORD_VECTORS][words]
            table = projected(vectors, section(weights, "tokens0"))
            logits = [
                network.logits(ops, self._architecture, labels, weights, Entering(table, own_rows), layout)
                for ops, own_rows, layout in blocks
            ]
            columns.append(np.vstack(logits))
        return np.hstack(columns)[np.argsort(order)]
