"""From scores to answers: calibration, then thresholds, then implications."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from vaglio.archive import Meta
from vaglio.arrays import Floats
from vaglio.learning.calibration import Calibration, probabilities
from vaglio.learning.thresholds import fit_thresholds
from vaglio.records.labels import LabelSet
from vaglio.records.predictions import DECIMALS, Answers, choose, settled


@dataclass(frozen=True)
class Decision:
    labels: LabelSet
    calibration: Calibration
    thresholds: Floats  # [labels.width]
    implies: tuple[str, ...]

    @classmethod
    def fit(
        cls,
        labels: LabelSet,
        scores: Floats,
        targets: Floats,
        positives: Floats,
        implies: Sequence[str],
        tuned: bool,
    ) -> Self:
        """Thresholds that are not `tuned` leave the learner's own choice as it is, as the paper does."""
        calibration = Calibration.fit(labels, scores, targets, jointly=tuned)
        if tuned:
            prob = probabilities(labels, calibration.logits(scores))
            thresholds = fit_thresholds(labels, np.where(np.isnan(targets), np.nan, prob), positives)
        else:
            thresholds = probabilities(labels, calibration.offset).round(DECIMALS)
        return cls(labels, calibration, thresholds, tuple(implies))

    @classmethod
    def from_json(cls, value: Meta) -> Self:
        labels = LabelSet.from_json(value["labels"])
        calibration = Calibration(labels, *(np.array(value[key]) for key in ("slopes", "offsets", "by_elimination")))
        return cls(labels, calibration, np.array(value["thresholds"]), tuple(value["implies"]))

    def to_json(self) -> Meta:
        return {
            "labels": self.labels.labels,
            "slopes": self.calibration.slope.round(DECIMALS).tolist(),
            "offsets": self.calibration.offset.round(DECIMALS).tolist(),
            "by_elimination": self.calibration.by_elimination.round(DECIMALS).tolist(),
            "thresholds": self.thresholds.tolist(),
            "implies": self.implies,
        }

    def __call__(self, scores: Floats) -> Answers:
        """`scores` is [records, labels.width]."""
        prob = probabilities(self.labels, self.calibration.logits(scores)).round(DECIMALS)
        return settled(self.labels, prob, self.thresholds, choose(self.labels, prob, self.thresholds), self.implies)
