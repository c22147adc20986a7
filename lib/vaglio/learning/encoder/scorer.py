"""Running a fine-tuned encoder."""

from collections.abc import Sequence

import numpy as np

from vaglio.archive import Meta
from vaglio.arrays import Floats
from vaglio.features.windows import TextWindows, Windows
from vaglio.learning.encoder.heads import logits
from vaglio.learning.learner import Weights
from vaglio.pretrained import quicken, torch
from vaglio.records.labels import LabelSet


class EncoderScorer:
    def __init__(
        self, settings: Meta, labels: LabelSet, extractor: TextWindows, members: Sequence[Weights], shared: Weights
    ) -> None:
        (heads,) = members
        self._heads = {name: torch.from_numpy(np.array(array)) for name, array in heads.items()}
        self._network = extractor.encoder.network
        quicken(self._network)

    def __call__(self, features: Windows) -> Floats:
        with torch.inference_mode():
            scores: Floats = logits(self._network, self._heads, features).numpy()[None]
        return scores
