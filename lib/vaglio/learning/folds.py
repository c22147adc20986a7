"""Which records train, tune and test each member of an ensemble."""

import unicodedata
from dataclasses import dataclass

import numpy as np
import regex
import xxhash

from vaglio.arrays import Array, Floats, Ints
from vaglio.errors import VaglioError
from vaglio.tagging.spelling import APOSTROPHES

_NOT_WORDING = regex.compile(rf"[\p{{P}}\p{{Z}}\p{{C}}{APOSTROPHES}]+")
_TUNING_PARTS = 10
_MOST_TUNING = 5000
FEWEST_GROUPS = 10


@dataclass(frozen=True)
class Split:
    """Indices of records. Nothing that decides the predictions for `held_out` may see its labels."""

    train: Ints
    tune: Ints
    """For choosing when to stop, and for the thresholds and calibration of `held_out`."""
    held_out: Ints


def wording_key(text: str) -> int:
    """The same for texts that differ only in case, spacing and punctuation."""
    return xxhash.xxh3_64_intdigest(_NOT_WORDING.sub("", unicodedata.normalize("NFC", text.casefold())).encode())


def group_keys(wording: Array, shared: Array) -> Array:
    """One key for all records that are joined by their wording or by a `shared` key other than 0.

    It is the smallest wording key among them, so it does not depend on the order of the input.
    """
    joined = np.flatnonzero(shared)
    if not len(joined):
        return wording
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    keys, text = np.unique(wording, return_inverse=True)
    value = len(keys) + np.unique(shared[joined], return_inverse=True)[1]
    links = coo_array((np.ones(len(joined)), (text[joined], value)), shape=(value.max() + 1,) * 2)
    component = connected_components(links, directed=False)[1][: len(keys)]
    smallest: Array = keys[np.unique(component, return_index=True)[1]][component[text]]
    return smallest


def make_splits(groups: Array, targets: Floats, folds: int, seed: int) -> list[Split]:
    """One split a fold. A single fold holds out one tenth of the records, and tunes on another."""
    annotated = ~np.isnan(targets).all(axis=1)
    needed = max(FEWEST_GROUPS, folds)
    if (found := len(np.unique(groups[annotated]))) < needed:
        raise VaglioError(f"only {found} different labelled texts or groups, and training needs {needed}; add more")
    fold = stratified_parts(groups, targets, folds if folds > 1 else _TUNING_PARTS, seed)
    splits = []
    for number in range(folds):
        rest = np.flatnonzero((fold != number) & annotated)
        parts = max(_TUNING_PARTS, len(rest) // _MOST_TUNING)
        part = stratified_parts(groups[rest], targets[rest], parts, seed + 1 + number)
        # The smallest part tunes, so that one large group cannot take the training data away.
        sizes = np.bincount(part)
        tunes = part == np.where(sizes, sizes, len(rest) + 1).argmin()
        splits.append(Split(rest[~tunes], rest[tunes], np.flatnonzero(fold == number)))
    return splits


def stratified_parts(groups: Array, targets: Floats, parts: int, seed: int) -> Ints:
    """Each record's part. A group stays whole, and is dealt out with the others that share its rarest value.

    This is the first rule of iterative stratification (Sechidis, Tsoumakas and Vlahavas, 2011), in one pass.
    """
    keys, group, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    stratum = np.full(len(keys), 2 * targets.shape[1])  # The last stratum: groups without any label.
    values = [has for column in targets.T for has in (column >= 0.5, column < 0.5)]
    for rank, has in reversed(list(enumerate(sorted(values, key=np.count_nonzero)))):
        stratum[group[has]] = rank
    shuffle = np.random.default_rng(seed).permutation(len(keys))
    part = np.empty(len(keys), np.int64)
    totals, current = [0] * parts, -1
    order = np.lexsort((shuffle, -sizes, stratum))
    for index, size, rank in zip(order.tolist(), sizes[order].tolist(), stratum[order].tolist(), strict=True):
        if rank != current:
            current, loads = rank, [(0, total, number) for number, total in enumerate(totals)]
        load, total, number = min(loads)
        loads[number] = (load + size, total + size, number)
        totals[number] += size
        part[index] = number
    return part[group]
