"""From a learner's scores to probabilities, by Platt's scaling with the labels pulled towards each other."""

from dataclasses import dataclass

import numpy as np

from vaglio.arrays import Floats, sigmoid, softmax
from vaglio.records.labels import LabelSet

# Standard deviations of the priors. With little evidence, scores are taken for the logits they claim to be.
_SHARED_LOG_SLOPE, _OWN_LOG_SLOPE = 0.5, 0.15
_SHARED_OFFSET, _OWN_OFFSET = 0.3, 0.2
_LOOSE = 2


def probabilities(labels: LabelSet, logits: Floats) -> Floats:
    """[..., labels.width]: a sigmoid for a binary label, a softmax over the classes of any other."""
    prob = sigmoid(logits)
    for span in labels.class_spans:
        prob[..., span] = softmax(logits[..., span])
    return prob


def log_loss(labels: LabelSet, logits: Floats, targets: Floats) -> float:
    """Cross-entropy, summed over the annotated labels of all records."""
    losses = np.logaddexp(0, logits) - targets * logits
    for span in labels.class_spans:
        part = logits[:, span]
        losses[:, span] = targets[:, span] * (np.logaddexp.reduce(part, axis=1, keepdims=True) - part)
    return float(np.nansum(losses))


@dataclass(frozen=True)
class Calibration:
    slope: Floats  # [labels.width], the same for the classes of one label
    offset: Floats  # [labels.width]

    @classmethod
    def fit(cls, labels: LabelSet, scores: Floats, targets: Floats, *, loose: bool = False) -> "Calibration":
        """`scores` must come from records that the learner was not trained on. `loose` is for raw margins."""
        from scipy.optimize import minimize

        scores = scores.astype(np.float64)
        label_of = np.repeat(np.arange(len(labels)), [label.width for label in labels])
        spread = np.array(
            [
                _SHARED_LOG_SLOPE,
                _SHARED_OFFSET,
                *[_OWN_LOG_SLOPE] * len(labels),
                *[_OWN_OFFSET] * labels.width,
            ]
        )

        spread *= _LOOSE if loose else 1

        def unpack(point: Floats) -> Calibration:
            shared_slope, shared_offset, slopes, offsets = np.split(point * spread, [1, 2, 2 + len(labels)])
            return cls(np.exp(shared_slope + slopes)[label_of], shared_offset + offsets)

        def objective(point: Floats) -> tuple[float, Floats]:
            calibration = unpack(point)
            logits = calibration.logits(scores)
            residuals = np.nan_to_num(probabilities(labels, logits) - targets)
            slopes = np.bincount(label_of, (residuals * scores).sum(axis=0) * calibration.slope)
            offsets = residuals.sum(axis=0)
            gradient = np.concatenate([[slopes.sum(), offsets.sum()], slopes, offsets]) * spread + point
            return log_loss(labels, logits, targets) + float(point @ point) / 2, gradient

        start = np.zeros(len(spread))
        return unpack(minimize(objective, start, jac=True, method="L-BFGS-B", bounds=[(-20, 20)] * len(start)).x)

    def logits(self, scores: Floats) -> Floats:
        return scores * self.slope + self.offset
