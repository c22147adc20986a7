"""From a learner's scores to probabilities, by Platt's scaling with the labels pulled towards each other."""

from dataclasses import dataclass

import numpy as np

from vaglio.arrays import Floats, sigmoid, softmax, softplus
from vaglio.records.labels import LabelSet

# Standard deviations of the priors on the log of the slope, the offset and the gain by elimination: what all labels
# share, and what each adds. With little evidence, scores are taken for the logits they claim to be.
_SHARED, _OWN = (0.5, 0.3, 1.0), (0.15, 0.2, 0.5)
_LOOSE = 2


def probabilities(labels: LabelSet, logits: Floats) -> Floats:
    """[..., labels.width]: a sigmoid for a binary label, a softmax over the classes of any other."""
    prob = sigmoid(logits)
    for span in labels.class_spans:
        prob[..., span] = softmax(logits[..., span])
    return prob


def log_loss(labels: LabelSet, logits: Floats, targets: Floats) -> float:
    """Cross-entropy, summed over the annotated labels of all records."""
    losses = softplus(logits) - targets * logits
    for span in labels.class_spans:
        part = logits[:, span]
        losses[:, span] = targets[:, span] * (np.logaddexp.reduce(part, axis=1, keepdims=True) - part)
    return float(np.nansum(losses))


def no_other(labels: LabelSet, scores: Floats) -> Floats:
    """[records, labels.width]: for a binary label, the chance that all the other binary labels are 0."""
    chance = np.zeros_like(scores)
    if len(columns := labels.binary_columns) > 1:
        surprise = softplus(scores[:, columns].astype(np.float64))
        chance[:, columns] = np.exp(surprise - surprise.sum(axis=1, keepdims=True))
    return chance


@dataclass(frozen=True)
class Calibration:
    labels: LabelSet
    slope: Floats  # [labels.width], the same for the classes of one label
    offset: Floats  # [labels.width]
    by_elimination: Floats  # [labels.width]
    """What a label gains where no other applies. In many sets every text has some label, which no single label's
    learner can know."""

    @classmethod
    def fit(
        cls, labels: LabelSet, scores: Floats, targets: Floats, *, loose: bool = False, jointly: bool = False
    ) -> Calibration:
        """`scores` must come from records that the learner was not trained on. `loose` is for raw margins.

        Unless it is fitted `jointly`, each label's probability depends on its own scores alone.
        """
        from scipy.optimize import minimize

        scores, known = scores.astype(np.float64), ~np.isnan(targets)
        alone = no_other(labels, scores) if jointly else np.zeros_like(scores)
        label_of = np.repeat(np.arange(len(labels)), [label.width for label in labels])
        sizes = [1, 1, 1, len(labels), labels.width, labels.width]
        spread = np.repeat([*_SHARED, *_OWN], sizes) * (_LOOSE if loose else 1)

        def unpack(point: Floats) -> Calibration:
            slope, offset, gain, slopes, offsets, gains = np.split(point * spread, np.cumsum(sizes)[:-1])
            return cls(labels, np.exp(slope + slopes)[label_of], offset + offsets, gain + gains)

        def objective(point: Floats) -> tuple[float, Floats]:
            calibration = unpack(point)
            logits = calibration._logits(scores, alone)
            residuals = np.where(known, probabilities(labels, logits) - targets, 0)
            slopes = np.bincount(label_of, (residuals * scores).sum(axis=0) * calibration.slope)
            own = slopes, residuals.sum(axis=0), (residuals * alone).sum(axis=0)
            gradient = np.concatenate([[part.sum() for part in own], *own]) * spread + point
            return log_loss(labels, logits, targets) + float(point @ point) / 2, gradient

        start = np.zeros(len(spread))
        return unpack(minimize(objective, start, jac=True, method="L-BFGS-B", bounds=[(-20, 20)] * len(start)).x)

    def logits(self, scores: Floats) -> Floats:
        return self._logits(scores, no_other(self.labels, scores) if self.by_elimination.any() else 0)

    def _logits(self, scores: Floats, alone: Floats | float) -> Floats:
        return scores * self.slope + self.offset + alone * self.by_elimination
