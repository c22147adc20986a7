"""Labels that are 1 only where another is, such as `wifi_positive` within `wifi_presence`.

No line separates "about wifi and positive" from all else, but one separates positive from negative among the texts
about wifi. So an inner label is learned from its outer label's positives, and the two probabilities are multiplied.
"""

import numpy as np

from vaglio.arrays import Floats, Ints, softplus
from vaglio.records.labels import LabelSet

NOT_NESTED = -1
_SLIPS = 0.02
"""The share of an inner label's positives that may lie outside the outer label's."""
_BY_CHANCE = 1e-5
_WIDEST_OUTER = 0.6
"""A label that most records have narrows too little to be worth its own errors."""


def find_outers(labels: LabelSet, targets: Floats) -> Ints:
    """[labels.width]: for each column, the narrowest other column that holds its positives, or NOT_NESTED."""
    outers = np.full(labels.width, NOT_NESTED)
    hard = np.array([c for c in labels.binary_columns if not (targets[:, c] % 1 > 0).any()], np.int64)
    yes, known = (targets[:, hard] == 1).astype(np.float32), (~np.isnan(targets[:, hard])).astype(np.float32)
    positives, shares = yes.sum(axis=0), yes.sum(axis=0) / known.sum(axis=0).clip(min=1)
    together = yes.T @ yes  # [inner, outer]
    holds = (together >= (1 - _SLIPS) * positives[:, None]) & (shares**together < _BY_CHANCE)
    holds &= (known.T @ yes > together) & (positives > positives[:, None]) & (shares <= _WIDEST_OUTER)
    nested = holds.any(axis=1)
    if nested.any():
        outers[hard[nested]] = hard[np.where(holds, positives, np.inf)[nested].argmin(axis=1)]
    return outers


def within_outers(targets: Floats, outers: Ints) -> Floats:
    """The targets, with an inner label annotated only where its outer label is 1."""
    return np.where((outers == NOT_NESTED) | (targets[:, outers] == 1), targets, np.float32("nan"))


def chains(outers: Ints) -> Floats:
    """[columns, columns]: 1 where the row is the column itself, or one of the labels around it."""
    links = np.eye(len(outers), dtype=np.float32)
    around = outers
    for _ in outers:  # No chain is longer, whatever a file says.
        if not len(inner := np.flatnonzero(around != NOT_NESTED)):
            break
        links[around[inner], inner] = 1
        around = np.where(around == NOT_NESTED, around, outers[around])
    return links


def multiplied(logits: Floats, outers: Ints) -> Floats:
    """[records, columns] with an inner label's logit turned into that of the product along its chain."""
    inner = np.flatnonzero(outers != NOT_NESTED)
    if len(inner):
        logs = np.minimum(-softplus(-logits.astype(np.float64)) @ chains(outers)[:, inner], -1e-12)
        logits = logits.copy()
        logits[:, inner] = logs - np.log(-np.expm1(logs))
    return logits
