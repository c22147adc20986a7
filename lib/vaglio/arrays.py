"""Array types, and the few array idioms that several stages share."""

from collections.abc import Hashable, Sequence, Sized
from itertools import count, pairwise
from typing import Any

import numpy as np
import xxhash
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

_NUMBERS_IN_CACHE = 1 << 17


def bounds_of(lengths: Sequence[int] | Ints) -> Ints:
    """Where consecutive runs of these lengths start and end: run i is `bounds[i]:bounds[i + 1]`."""
    bounds = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=bounds[1:])
    return bounds


def owners(bounds: Ints) -> Ints:
    """For each item, the number of the run that holds it."""
    return np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """`range(start, start + length)` for each pair, joined."""
    bounds = bounds_of(lengths)
    joined: Ints = np.arange(bounds[-1]) + np.repeat(starts - bounds[:-1], lengths)
    return joined


def blocks_of(sizes: Ints, total: int) -> list[Ints]:
    """The indices of `sizes`, in consecutive blocks whose sizes add up to about `total`."""
    cuts = np.flatnonzero(np.diff(np.cumsum(sizes) // total)) + 1
    return np.split(np.arange(len(sizes)), cuts) if len(sizes) else []


def cut_runs(bounds: Ints, longest: int) -> Ints:
    """The bounds without empty runs, and with each run longer than `longest` cut into equal pieces."""
    lengths = np.diff(bounds)
    pieces = -(-lengths // longest)
    run = owners(bounds_of(pieces))
    piece = ranges(np.zeros_like(pieces), pieces)
    return np.append(bounds[run] + lengths[run] * piece // pieces[run], bounds[-1])


def reduce_runs(function: np.ufunc, table: Floats, bounds: Ints, rows: Ints | None = None) -> Floats:
    """[runs, width]: `function` over each run of `table[rows]`, and 0 for an empty run."""
    reduced: Floats = summarize_runs([function], table, bounds, rows)[0]
    return reduced


def summarize_runs(functions: Sequence[np.ufunc], table: Floats, bounds: Ints, rows: Ints | None = None) -> Floats:
    """[functions, runs, width]: `reduce_runs` for each function.

    Several times faster than `function.reduceat`, since runs of one length are reduced together, in blocks that fit
    the processor's cache.
    """
    lengths = np.diff(bounds)
    reduced = np.zeros((len(functions), len(lengths), table.shape[1]), table.dtype)
    order = np.argsort(lengths, kind="stable")
    block = lengths[order] + np.cumsum(lengths[order]) * table.shape[1] // _NUMBERS_IN_CACHE
    for start, end in pairwise([*np.flatnonzero(np.diff(block, prepend=0)).tolist(), len(order)]):
        runs = order[start:end]
        items = np.arange(lengths[runs[0]])[:, None] + bounds[runs]
        values = table.take(items if rows is None else rows[items], axis=0)
        for function, results in zip(functions, reduced, strict=True):
            results[runs] = function.reduce(values, axis=0)
    return reduced


def distinct[Key: Hashable](items: Sequence[Key]) -> tuple[list[Key], Ints]:
    """The different items in order of appearance, and each item's index among them."""
    first_seen: dict[Key, int] = {}
    firsts = np.fromiter(map(first_seen.setdefault, items, count()), np.int64, len(items))
    rank = np.cumsum(firsts == np.arange(len(items))) - 1
    return list(first_seen), rank[firsts]


def renumbered(numbers: Ints) -> tuple[Ints, Ints]:
    """The different numbers in rising order, and each one's index among them: `np.unique` without a sort."""
    index = np.zeros(numbers.max(initial=0) + 1, np.int32)
    index[numbers] = 1
    different = np.flatnonzero(index != 0)
    index[different] = np.arange(len(different))
    return different, index.take(numbers).astype(np.int64)


def lengths_of(items: Sequence[Sized]) -> Ints:
    return np.fromiter(map(len, items), np.int64, len(items))


def hashes_of(items: Sequence[str]) -> Array:
    return np.fromiter(map(xxhash.xxh32_intdigest, map(str.encode, items)), np.uint32, len(items))


def sigmoid(logits: Floats) -> Floats:
    probabilities: Floats = 0.5 + 0.5 * np.tanh(0.5 * logits)  # This form cannot overflow.
    return probabilities


def softplus(logits: Floats) -> Floats:
    """log(1 + exp(x)), several times faster than `np.logaddexp`."""
    values: Floats = np.maximum(logits, 0) + np.log1p(np.exp(-np.abs(logits)))
    return values


def softmax(logits: Floats) -> Floats:
    powers = np.exp(logits - logits.max(axis=-1, keepdims=True))
    probabilities: Floats = powers / powers.sum(axis=-1, keepdims=True)
    return probabilities
