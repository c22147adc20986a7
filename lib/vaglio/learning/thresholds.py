"""Where a probability turns into a yes, and how the classes of a label are weighed against each other."""

import numpy as np

from vaglio.arrays import Floats
from vaglio.records.labels import LabelSet

_FEW_POSITIVES = 10
_LOWEST, _HIGHEST = 0.01, 0.99
_GRID = np.linspace(_LOWEST, _HIGHEST, 197)
_PRIOR_POWERS = (0.0, 0.25, 0.5, 0.75, 1.0)
_WORTHWHILE_GAIN = 0.005


def fit_thresholds(labels: LabelSet, prob: Floats, targets: Floats, positives: Floats) -> Floats:
    """[labels.width] thresholds that maximise F1, averaged over each label's classes: yes and no, if binary.

    For a rare label that is the F1 of its positives; for a balanced one it is close to accuracy.
    `prob` is calibrated and held out. `positives` counts each column's positives in the training data.
    """
    # Half of each outcome is replaced by its probability. That keeps the expected F1 and removes the steps
    # that single records make in it, which would otherwise decide the threshold of a small sample.
    outcomes = (targets + prob) / 2
    thresholds = np.empty(labels.width)
    rare = [column for column in labels.binary_columns if positives[column] < _FEW_POSITIVES]
    for column in labels.binary_columns:
        thresholds[column] = _best_cut(prob[:, column], outcomes[:, column])
    if rare:
        pool = rare if positives[rare].sum() >= _FEW_POSITIVES else labels.binary_columns
        thresholds[rare] = _best_cut(prob[:, pool].ravel(), outcomes[:, pool].ravel())
    for span in labels.class_spans:
        thresholds[span] = _class_thresholds(prob[:, span], outcomes[:, span], positives[span])
    return thresholds.round(3).clip(min=0.001)


def _best_cut(prob: Floats, outcomes: Floats) -> float:
    known = ~np.isnan(outcomes)
    order = np.argsort(prob[known])
    noes = np.searchsorted(prob[known][order], _GRID)
    missed = np.concatenate([[0], np.cumsum(outcomes[known][order])])
    total, positives, misses = len(order), missed[-1], missed[noes]
    f1_yes = 2 * (positives - misses) / (positives + total - noes + 1e-9)
    f1_no = 2 * (noes - misses) / (total - positives + noes + 1e-9)
    quality = f1_yes + f1_no
    return float(np.median(_GRID[quality >= quality.max() - 1e-9]))


def _class_thresholds(prob: Floats, outcomes: Floats, positives: Floats) -> Floats:
    """Equal thresholds choose the likeliest class. A rare class gets a lower one if that clearly helps."""
    known = ~np.isnan(outcomes[:, 0])
    prob, outcomes = prob[known], outcomes[known]

    def quality(power: float) -> float:
        chosen = np.eye(len(positives))[(prob / (positives + 1) ** power).argmax(axis=1)]
        f1 = 2 * (chosen * outcomes).sum(axis=0) / ((chosen + outcomes).sum(axis=0) + 1e-9)
        return float(f1.mean()) - _WORTHWHILE_GAIN * power / _PRIOR_POWERS[1]

    weights: Floats = (positives + 1) ** max(_PRIOR_POWERS, key=quality)
    return weights / float(weights.sum())
