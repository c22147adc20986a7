"""Percentile intervals, and the paired bootstrap test (Koehn, 2004), over records."""

from collections.abc import Sequence

import numpy as np

from vaglio.arrays import Bools, Floats

RESAMPLES = 1000
_MOST_UNITS = 10_000


def resampled_sums(columns: Sequence[Bools], seed: int) -> Floats:
    """[1 + RESAMPLES, columns]: the sums over the records, then over each resample of them.

    Past `_MOST_UNITS` records, they are first pooled at random into that many units. Sums of independent
    records are independent, so the intervals hold, and the cost of resampling stops growing.
    """
    random = np.random.default_rng(seed)
    # The records are sorted by a hash of their counts, so that the order of the input does not matter.
    fingerprint = np.zeros(len(columns[0]), np.uint64)
    for column, weight in zip(columns, random.integers(2**63, size=len(columns), dtype=np.uint64), strict=True):
        fingerprint += column * weight
    units = min(len(fingerprint), _MOST_UNITS)
    unit = np.empty(len(fingerprint), np.int64)
    unit[np.argsort(fingerprint)] = random.permutation(len(unit)) % units
    pooled = np.column_stack([np.bincount(unit[column], minlength=units) for column in columns]).astype(np.float64)
    times_drawn = (np.bincount(random.integers(units, size=units), minlength=units) for _ in range(RESAMPLES))
    sums: Floats = np.array([np.ones(units), *times_drawn], np.float64) @ pooled
    return sums


def interval(values: Floats) -> tuple[float, float, float]:
    """The value and its 95% interval, from a formula of `resampled_sums`."""
    low, high = np.percentile(values[1:], [2.5, 97.5])
    return float(values[0]), float(min(low, values[0])), float(max(high, values[0]))


def p_value(differences: Floats) -> float:
    """Two-sided. A tie counts for both sides, so two identical systems get 1."""
    rarer = min((differences[1:] <= 0).sum(), (differences[1:] >= 0).sum())
    return float(min(1.0, 2 * (rarer + 1) / (RESAMPLES + 1)))
