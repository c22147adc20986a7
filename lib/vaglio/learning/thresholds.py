"""Where a probability turns into a yes, and how the classes of a label are weighed against each other."""

import numpy as np

from vaglio.arrays import Floats
from vaglio.records.labels import LabelSet

_FEW_POSITIVES = 10
_LOWEST, _HIGHEST = 0.03, 0.97
_GRID = np.linspace(_LOWEST, _HIGHEST, 189)
_PRIOR_POWERS = (0.0, 0.25, 0.5, 0.75, 1.0)
_WORTHWHILE_GAIN = 0.005


def fit_thresholds(labels: LabelSet, prob: Floats, positives: Floats) -> Floats:
    """[labels.width] thresholds that maximise the expected F1.

    For a rare label that is the F1 of its positives. The commoner a label, the more the F1 of its negatives
    counts too, or a weak model would answer yes to everything. `prob` is calibrated and held out, with NaN where a
    label is not annotated. Counting with it, and not with the outcomes, keeps single records from deciding a
    threshold. `positives` counts each column's positives in the training data.
    """
    thresholds = np.full(labels.width, 0.5)
    seen = [column for column in labels.binary_columns if positives[column] > 0]
    rare = [column for column in seen if positives[column] < _FEW_POSITIVES]
    for columns in ([column] for column in seen if column not in rare):
        thresholds[columns] = _best_cut(prob[:, columns])
    if rare:
        thresholds[rare] = _best_cut(prob[:, rare])
    for span in labels.class_spans:
        thresholds[span] = _class_thresholds(prob[:, span], positives[span])
    return thresholds.round(3).clip(min=0.001)


def _best_cut(prob: Floats) -> float:
    prob = np.sort(prob[~np.isnan(prob)])
    noes = np.searchsorted(prob, _GRID)
    missed = np.concatenate([[0], np.cumsum(prob)])
    total, positives, misses = len(prob), missed[-1], missed[noes]
    f1_yes = 2 * (positives - misses) / (positives + total - noes + 1e-9)
    f1_no = 2 * (noes - misses) / (total - positives + noes + 1e-9)
    quality = f1_yes + min(1, 2 * positives / max(total, 1)) ** 2 * f1_no
    return float(np.median(_GRID[quality >= quality.max() - 1e-9]))


def _class_thresholds(prob: Floats, positives: Floats) -> Floats:
    """Equal thresholds choose the likeliest class. A rare class gets a lower one if that clearly helps."""
    prob = prob[~np.isnan(prob[:, 0])]

    def quality(power: float) -> float:
        chosen = np.eye(len(positives))[(prob / (positives + 1) ** power).argmax(axis=1)]
        f1 = 2 * (chosen * prob).sum(axis=0) / ((chosen + prob).sum(axis=0) + 1e-9)
        return float(f1.mean()) - _WORTHWHILE_GAIN * power / _PRIOR_POWERS[1]

    weights: Floats = (positives + 1) ** max(_PRIOR_POWERS, key=quality)
    return weights / float(weights.sum())
