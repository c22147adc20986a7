"""The network's operations in numpy.

An LSTM's states stay in the order in which it computes them: step by step, and in each step the longest runs first.
A step is then one slice, in both directions, and nothing is padded or moved.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from vaglio.arrays import Floats, Ints, bounds_of, owners, ranges, reduce_runs
from vaglio.learning.learner import Weights

_GATE_ORDER = [0, 2, 3, 1]  # input, forget, output, then the cell's candidate
# sigmoid(x) = (1 + tanh(x / 2)) / 2, so with the gates' weights halved one tanh serves all four blocks.
_GATE_SCALE = np.array([0.5, 0.5, 0.5, 1], np.float32)[:, None, None]


class Entering(NamedTuple):
    """An LSTM's projected inputs. A word's way in is computed once, however often the word occurs."""

    table: Floats  # [2 directions, 4 gates, rows, units]
    row: Ints  # [items]


class Packing(NamedTuple):
    items: Ints  # [items]: which one stands in each place
    rank: Ints  # [runs]: each run's place within a step
    steps: list[slice]

    @classmethod
    def of(cls, runs: Ints) -> Self:
        lengths = np.diff(runs)
        longest_first = np.argsort(-lengths, kind="stable")
        active = len(lengths) - np.cumsum(np.bincount(lengths))[:-1]
        edges = bounds_of(active)
        items = runs[longest_first[ranges(np.zeros_like(active), active)]] + owners(edges)
        return cls(items, np.argsort(longest_first), [slice(*pair) for pair in pairwise(edges.tolist())])

    def reduced(self, function: np.ufunc, values: Floats) -> Floats:
        """[runs, width], the longest run first."""
        result = values[self.steps[0]].copy()
        for step in self.steps[1:]:
            part = result[: step.stop - step.start]
            function(part, values[step], out=part)
        return result


@dataclass(frozen=True)
class Packed:
    halves: list[Floats]
    """The columns, [items, width], in one piece or in one for each direction."""
    packing: Packing

    def __matmul__(self, kernel: Floats) -> Packed:
        forward, backward = self.halves
        product = forward @ kernel[..., : forward.shape[1], :]
        product += backward @ kernel[..., forward.shape[1] :, :]
        return Packed([product], self.packing)


class NumpyOperations:
    """For one layout: what it works out about a layout's runs is kept for all the networks."""

    def __init__(self) -> None:
        self._packings: dict[int, Packing] = {}

    def bilstm(self, inputs: Entering | Packed | Floats, runs: Ints, weights: Mapping[str, Floats]) -> Packed:
        if id(runs) not in self._packings:
            self._packings[id(runs)] = Packing.of(runs)
        packing = self._packings[id(runs)]
        if isinstance(inputs, Entering):
            table, rows = inputs.table, inputs.row[packing.items]
        elif isinstance(inputs, Packed):
            table, rows = projected(np.hstack(inputs.halves), weights), np.arange(len(packing.items))
        else:
            table, rows = projected(inputs, weights), packing.items
        directions = zip(table, weights["recurrent"], (packing.steps, packing.steps[::-1]), strict=True)
        return Packed([_lstm(entering, rows, recurrent, steps) for entering, recurrent, steps in directions], packing)

    def maximum(self, values: Packed | Floats, runs: Ints) -> Floats:
        """Packed values are pooled over the runs that their LSTM read, which are the only ones the wiring asks for."""
        if isinstance(values, Packed):
            return np.hstack([values.packing.reduced(np.maximum, half) for half in values.halves])[values.packing.rank]
        return values if len(values) == len(runs) - 1 else reduce_runs(np.maximum, values, runs)

    def weighted_mean(self, values: Packed, logits: Packed, runs: Ints) -> Floats:
        packing, (weights,) = logits.packing, logits.halves
        highest = packing.reduced(np.maximum, weights)
        for step in packing.steps:
            weights[step] -= highest[: step.stop - step.start]
        np.exp(weights, out=weights)
        mean: Floats = packing.reduced(np.add, values.halves[0] * weights) / packing.reduced(np.add, weights)
        return mean[packing.rank]

    def before_head(self, values: Floats, runs: Ints | None) -> Floats:
        return values

    def concatenate(self, columns: list[Floats]) -> Floats:
        return np.hstack(columns)


def projected(inputs: Floats, weights: Mapping[str, Floats]) -> Floats:
    """The `table` of `Entering`."""
    table: Floats = inputs @ weights["kernel"]
    table += weights["bias"]
    return table


def _lstm(entering: Floats, rows: Ints, recurrent: Floats, steps: list[slice]) -> Floats:
    """One direction. Backwards, a run joins at its last item, where its state is still 0."""
    states = np.empty((len(rows), recurrent.shape[-1]), np.float32)
    cells = np.zeros((max(steps[0].stop - steps[0].start, steps[-1].stop - steps[-1].start), states.shape[1]), "f4")
    hidden = states[:0]
    for step in steps:
        gates = entering.take(rows[step], axis=1)  # [4, active runs, units]
        cell, hidden = cells[: gates.shape[1]], hidden[: gates.shape[1]]
        gates[:, : len(hidden)] += hidden @ recurrent
        np.tanh(gates, out=gates)
        sigmoids = gates[:3]
        sigmoids *= 0.5
        sigmoids += 0.5
        entry, forget, output, candidate = gates
        cell *= forget
        entry *= candidate
        cell += entry
        hidden = np.multiply(np.tanh(cell, out=candidate), output, out=states[step])
    return states


def by_gate(weights: Weights) -> Weights:
    """With each Bi-LSTM's arrays as [2 directions, 4 gates, inputs, units], so that a gate is contiguous."""
    arranged = dict(weights)
    for name in weights:
        if name.endswith("/recurrent"):
            for part in ("kernel", "recurrent", "bias"):
                array = weights[key := name.removesuffix("recurrent") + part]
                gates = array.reshape(2, -1, 4, array.shape[-1] // 4).swapaxes(1, 2)[:, _GATE_ORDER]
                arranged[key] = np.ascontiguousarray(gates * _GATE_SCALE)
    return arranged
