"""What the networks' trainings share: the batches of an epoch, and where the heads start."""

from collections.abc import Iterator

import numpy as np

from vaglio.arrays import Floats, Ints
from vaglio.records.labels import LabelSet

_BATCH_TOKENS = 4096


def suited_batch_size(records: int) -> int:
    return 16 if records < 1000 else 32 if records < 20_000 else 64 if records < 100_000 else 128


def epoch(texts: Ints, lengths: Ints, size: int, random: np.random.Generator) -> list[Ints]:
    """Batches of texts of about one length, so that little is padded, and with fewer texts if they are long."""
    order = np.argsort(lengths * random.uniform(0.8, 1.25, len(texts)))
    batch = np.cumsum(np.maximum(1 / size, lengths[order] / _BATCH_TOKENS).clip(max=1)) - 1e-9
    batches = np.split(texts[order], np.flatnonzero(np.diff(batch // 1)) + 1)
    return [batches[n] for n in random.permutation(len(batches))]


def endless_batches(texts: Ints, lengths: Ints, size: int, random: np.random.Generator) -> Iterator[Ints]:
    while True:
        yield from epoch(texts, lengths, size, random)


def prior_logits(labels: LabelSet, targets: Floats) -> Floats:
    """Heads start at the base rates, which a rare label would otherwise spend its first epochs learning."""
    share = (np.nansum(targets, axis=0) + 0.5) / ((~np.isnan(targets)).sum(axis=0) + 1)
    logits: Floats = np.log(share)
    logits[labels.binary_columns] -= np.log1p(-share[labels.binary_columns])
    return logits
