"""Running trained Bi-LSTMs in numpy, so that `predict` needs no TensorFlow."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from vaglio.archive import Meta, section
from vaglio.arrays import Floats, Ints, bounds_of, owners, ranges, reduce_runs
from vaglio.features.token_vectors import TokenRows, TokenVectors
from vaglio.learning.bilstm import network
from vaglio.learning.bilstm.network import VOCABULARY, WORD_VECTORS, Architecture
from vaglio.learning.learner import Weights
from vaglio.records.labels import LabelSet

_TOKENS_AT_ONCE = 8192
# sigmoid(x) = (1 + tanh(x / 2)) / 2, so with the gates' weights halved one tanh serves all four blocks.
_GATE_SCALE = np.array([0.5, 1, 0.5, 0.5], np.float32)[:, None, None, None]


class Lookup(NamedTuple):
    """`table[index]`, left unexpanded: a word's way into the LSTM is computed once, however often it occurs."""

    table: Floats
    index_of: Ints


class BiLstmScorer:
    def __init__(
        self, settings: Meta, labels: LabelSet, extractor: TokenVectors, members: Sequence[Weights], shared: Weights
    ) -> None:
        self._architecture = Architecture(**settings["architecture"])
        self._extractor = extractor
        self._shape = len(members), labels.width
        self._networks = [
            (own_labels, _by_gate(section(weights, f"network{n}")))
            for weights in members
            for n, own_labels in enumerate(self._architecture.networks(labels))
        ]

    def __call__(self, features: TokenRows) -> Floats:
        members, width = self._shape
        scores = np.empty((len(features), members * width), np.float32)
        # Texts of like length go together, so that every step of the LSTM has much to do.
        order = np.argsort(features.lengths, kind="stable")
        block = np.cumsum(features.lengths[order] + 1) // _TOKENS_AT_ONCE
        for texts in np.split(order, np.flatnonzero(np.diff(block)) + 1) if len(order) else []:
            scores[texts] = self._scores(features.take(texts))
        return scores.reshape(len(features), members, width).swapaxes(0, 1)

    def _scores(self, features: TokenRows) -> Floats:
        tokens, layout = network.arranged(features, self._architecture)
        rows, index = self._extractor.distinct(features.rows)
        index = np.append(index, len(rows))[tokens]
        vectors = np.vstack([self._extractor.vectors(rows), np.zeros(self._extractor.width, np.float32)])
        ops, columns = NumpyOperations(), []
        for labels, weights in self._networks:
            table = vectors
            if self._architecture.word_width:
                words = np.append(network.word_rows(rows, weights[VOCABULARY]), 0)
                table = np.hstack([vectors, weights[WORD_VECTORS][words]])
            columns.append(network.logits(ops, self._architecture, labels, weights, Lookup(table, index), layout))
        return np.hstack(columns)


class _Packing(NamedTuple):
    """Items in the order that an LSTM reads them: step by step, and in each step the longest runs first."""

    items: Ints  # [2 directions, items]
    steps: list[tuple[int, int]]

    @classmethod
    def of(cls, runs: Ints) -> "_Packing":
        lengths = np.diff(runs)
        longest_first = np.argsort(-lengths, kind="stable")
        active = len(lengths) - np.cumsum(np.bincount(lengths))[:-1]
        edges = bounds_of(active)
        run, step = longest_first[ranges(np.zeros_like(active), active)], owners(edges)
        return cls(np.stack([runs[run] + step, runs[run + 1] - 1 - step]), list(pairwise(edges.tolist())))


class NumpyOperations:
    """For one layout: what it works out about a layout's runs is kept for all the networks."""

    def __init__(self) -> None:
        self._packings: dict[int, _Packing] = {}

    def bilstm(self, inputs: Lookup | Floats, runs: Ints, weights: Mapping[str, Floats]) -> Floats:
        if id(runs) not in self._packings:
            self._packings[id(runs)] = _Packing.of(runs)
        items, steps = self._packings[id(runs)]
        table, rows = (inputs.table, inputs.index_of[items]) if isinstance(inputs, Lookup) else (inputs, items)
        recurrent = weights["recurrent"]
        units = recurrent.shape[-1]
        entering = table @ weights["kernel"]
        entering += weights["bias"]
        entering, rows = entering.reshape(4, -1, units), rows + np.array([[0], [len(table)]])

        states = np.empty((items.shape[1], 2, units), np.float32)
        directions = np.array([[0], [1]])
        hidden = cell = np.zeros((2, steps[0][1], units), np.float32)
        for start, end in steps:
            gates = entering.take(rows[:, start:end], axis=1)  # [4, 2, active runs, units]
            if start:
                gates += hidden[:, : end - start] @ recurrent
            np.tanh(gates, out=gates)
            for sigmoids in (gates[0], gates[2:]):
                sigmoids *= 0.5
                sigmoids += 0.5
            entry, candidate, forget, output = gates
            forget *= cell[:, : end - start]
            entry *= candidate
            cell = np.add(entry, forget, out=entry)
            hidden = np.multiply(np.tanh(cell, out=candidate), output, out=output)
            states[items[:, start:end], directions] = hidden
        return states.reshape(-1, 2 * units)

    def maximum(self, values: Floats, runs: Ints) -> Floats:
        return reduce_runs(np.maximum, values, runs)

    def weighted_mean(self, values: Floats, logits: Floats, runs: Ints) -> Floats:
        weights = np.exp(logits - np.repeat(self.maximum(logits, runs), np.diff(runs), axis=0))
        mean: Floats = reduce_runs(np.add, values * weights, runs) / reduce_runs(np.add, weights, runs)
        return mean

    def before_head(self, values: Floats, runs: Ints | None) -> Floats:
        return values

    def concatenate(self, columns: list[Floats]) -> Floats:
        return np.hstack(columns)


def _by_gate(weights: Weights) -> Weights:
    """With each Bi-LSTM's arrays as [4 gates, 2 directions, inputs, units], so that a gate is contiguous."""
    arranged = dict(weights)
    for name in weights:
        if name.endswith("/recurrent"):
            for part in ("kernel", "recurrent", "bias"):
                array = weights[key := name.removesuffix("recurrent") + part]
                gates = array.reshape(2, -1, 4, array.shape[-1] // 4).transpose(2, 0, 1, 3)
                arranged[key] = np.ascontiguousarray(gates * _GATE_SCALE)
    return arranged
