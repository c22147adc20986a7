"""liblinear, on one copy of the data for every fold, label and setting."""

import ctypes
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, Literal

import numpy as np
from liblinear import liblinear, liblinearutil
from scipy import sparse

from vaglio.arrays import Array, Floats, Ints, bounds_of, ranges

Weighting = Literal["binary", "idf", "nb"]
_CLASSIFY, _REGRESS = 1, 12  # liblinear's dual solvers for the squared loss
_TOLERANCE, _ROUGH_TOLERANCE = 0.1, 0.7
"""On thousands of records, a rough fit chooses settings and calibrates as well as an exact one."""


@dataclass(frozen=True)
class Setting:
    c: float
    weighting: Weighting
    balance: float
    """0 counts every record alike, 1 every class."""


class Solver:
    """Building liblinear's problem takes longer than solving it, so a fit only points it at the rows it wants."""

    def __init__(self, presences: Any, numbers: Floats) -> None:
        self._presences = presences
        self._numbers = numbers
        self._nodes, self._starts = _nodes_of(presences, numbers)
        empty = sparse.csr_matrix((len(numbers), presences.shape[1] + numbers.shape[1]))
        self._problem = liblinear.problem(np.zeros(len(numbers)), empty, bias=1)
        self._labels = np.ctypeslib.as_array(self._problem.y, (len(numbers),))
        self._rows = np.ctypeslib.as_array(
            ctypes.cast(self._problem.x, ctypes.POINTER(ctypes.c_uint64)), (len(numbers),)
        )
        self._addresses = self._nodes.ctypes.data + self._nodes.itemsize * self._starts
        self._rescaled = False

    def __reduce__(self) -> tuple[Any, ...]:
        """The problem holds addresses, so another machine builds its own."""
        return type(self), (self._presences, self._numbers)

    def fit(self, rows: Ints, targets: Floats, setting: Setting, *, rough: bool = False) -> Floats:
        """Weights for the presences, the numbers and last the bias. `targets` are those of `rows`, from 0 to 1."""
        weights = np.zeros(self._problem.n)
        if not len(rows) or (targets == targets[0]).all():  # liblinear gets the sign of a constant label wrong.
            weights[-1] = 2 * targets.mean() - 1 if len(rows) else -1
            return weights
        factors = self._log_count_ratios(rows, targets) if setting.weighting == "nb" else None
        if factors is not None or self._rescaled:
            data = self._presences.data
            self._nodes["value"][self._cells] = data if factors is None else data * factors[self._presences.indices]
            self._rescaled = factors is not None
        self._problem.l = len(rows)
        self._rows[: len(rows)], self._labels[: len(rows)] = self._addresses[rows], 2 * targets - 1

        if soft := bool((targets % 1).any()):
            options = f"-s {_REGRESS} -p 0.05"
        else:
            yes, no = ((0.5 / share) ** setting.balance for share in (targets.mean(), 1 - targets.mean()))
            options = f"-s {_CLASSIFY} -w1 {yes} -w-1 {no}"
        options += f" -c {setting.c} -e {_ROUGH_TOLERANCE if rough else _TOLERANCE}"
        ctypes.CDLL(None).srand(1)  # The dual solvers shuffle with C's one generator: hence processes, not threads.
        model = liblinearutil.train(self._problem, liblinear.parameter(f"-q -B 1 {options}"))
        weights[:] = np.ctypeslib.as_array(model.w, weights.shape) * (1 if soft else model.get_labels()[0])
        if factors is not None:
            weights[: len(factors)] *= factors
        return weights

    def scores(self, rows: Ints, weights: Floats) -> Floats:
        """[rows, columns] for `weights` [features + 1, columns]."""
        presences, numbers, bias = np.split(weights, [self._presences.shape[1], -1])
        scores: Floats = self._presences[rows] @ presences + self._numbers[rows] @ numbers + bias
        return scores

    @cached_property
    def _cells(self) -> Ints:
        """Where the presences stand among the problem's values."""
        return ranges(self._starts, np.diff(self._presences.indptr))

    @cached_property
    def _occurrences(self) -> Any:
        return self._presences.sign()

    @cached_property
    def _energy(self) -> Array:
        return np.bincount(self._presences.indices, self._presences.data**2, self._presences.shape[1])

    def _log_count_ratios(self, rows: Ints, targets: Floats) -> Floats:
        """Naive Bayes' evidence for each feature (Wang and Manning, 2012), softened by a square root.

        It is scaled to leave the vectors as long as they were, so that C means the same under any weighting.
        """
        sides = np.zeros((self._presences.shape[0], 2), np.float32)
        sides[rows] = np.column_stack([targets, 1 - targets])
        counts = self._occurrences.T @ sides + 1
        logs = np.log(counts / counts.sum(axis=0))
        evidence = np.abs(logs[:, 0] - logs[:, 1])
        factors: Floats = np.sqrt(evidence * self._energy.sum() / max(self._energy @ evidence, 1e-9))
        return factors.astype(np.float32)


def _nodes_of(presences: Any, numbers: Floats) -> tuple[Array, Ints]:
    """The rows as liblinear reads them, and where each starts: presences, numbers, the bias and an end mark.

    Its own conversion is slower, and needs a second copy of the data.
    """
    tail = np.array([*range(presences.shape[1] + 1, presences.shape[1] + numbers.shape[1] + 2), -1], np.int32)
    bounds = bounds_of(np.diff(presences.indptr) + len(tail))
    nodes = np.empty(bounds[-1], liblinear.feature_node)
    index, value, first = nodes["index"], nodes["value"], presences.indptr.tolist()
    for text, (start, end) in enumerate(pairwise(bounds.tolist())):
        own, middle = slice(first[text], first[text + 1]), end - len(tail)
        index[start:middle], value[start:middle] = presences.indices[own] + 1, presences.data[own]
        index[middle:end], value[middle : end - 2], value[end - 2 : end] = tail, numbers[text], 1
    return nodes, bounds[:-1]
