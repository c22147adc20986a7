"""What the shared training code asks of a learner, and what a model asks of the learner's weights."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Protocol

from vaglio.archive import Archive, Meta
from vaglio.arrays import Array, Floats, Ints
from vaglio.learning.folds import Split
from vaglio.progress import Progress
from vaglio.records.labels import LabelSet
from vaglio.workers import Workers

Weights = Mapping[str, Array]


@dataclass(frozen=True)
class Examples:
    features: Any  # the `Features` that `extractor` makes
    extractor: Any
    labels: LabelSet
    aux_labels: LabelSet
    """Learned beside `labels`, and never scored."""
    targets: Floats  # [records, labels.width + aux_labels.width], NaN where not annotated
    groups: Array  # [records, without those of the extra tasks]: records with one key belong in one fold


@dataclass(frozen=True)
class Member:
    """What one split taught. Scores are logits, or near enough for calibration to make them so."""

    weights: Weights
    report: Meta
    tuned_on: Ints
    """Records outside `held_out` that were scored without having been trained on."""
    tuning_scores: Floats  # [tuned_on, labels.width]
    held_out_scores: Floats  # [held_out, labels.width]


class Soup(NamedTuple):
    """The mean of the members' weights, which a model keeps in their place."""

    weights: Weights
    encoder: Archive


class Fitted(NamedTuple):
    members: list[Member]
    shared: Weights
    """What all members use, and no label has shaped."""
    soup: Soup | None = None


class Learner(Protocol):
    name: ClassVar[str]

    def settings(self) -> Meta:
        """What its `Scorer` is made with."""
        ...

    def fit(
        self, examples: Examples, splits: Sequence[Split], seed: int, workers: Workers, progress: Progress
    ) -> Fitted: ...


class Scorer(Protocol):
    def __init__(
        self, settings: Meta, labels: LabelSet, extractor: Any, members: Sequence[Weights], shared: Weights
    ) -> None: ...

    def __call__(self, features: Any) -> Floats:
        """[members, records, labels.width]"""
        ...
