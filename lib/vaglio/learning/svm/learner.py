"""Training SVMs: each fold chooses its settings by a cross-validation of its own, then fits every label."""

import math
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, replace
from importlib import import_module
from typing import Any, ClassVar, NamedTuple

import numpy as np

from vaglio.archive import Meta
from vaglio.arrays import Floats
from vaglio.errors import UsageError
from vaglio.features.stage import Shape
from vaglio.features.text.vectors import ADDED_GROUPS
from vaglio.learning.calibration import Calibration, log_loss
from vaglio.learning.folds import Split, stratified_parts
from vaglio.learning.learner import Examples, Fitted, Member
from vaglio.learning.svm import nesting
from vaglio.learning.svm.narrowing import narrowed
from vaglio.learning.svm.solver import Setting, Solver, Weighting
from vaglio.learning.svm.space import Space
from vaglio.progress import Progress
from vaglio.records.labels import Label, LabelSet
from vaglio.workers import ONE_CORE, Workers

_START = Setting(c=0.15, weighting="idf", balance=0.0)
_WALKS: list[tuple[str, list[Any]]] = [
    ("weighting", ["nb"]),
    ("c", [0.05, 0.0167, 0.0056]),
    ("c", [0.45, 1.35, 4.05]),
    ("balance", [0.5, 1.0]),
]
"""The ways away from `_START`, in the order that they are tried."""
_INNER_FOLDS = 5
_WORTHWHILE = 0.998
"""A step must bring the loss under this share, since smaller gains are mostly noise."""
_TUNING_RECORDS = (2000, 3000)
_PROBED_COLUMNS = 6
_FEWEST_FOR_ROUGH_FITS = 2000
_MARGIN_TO_LOGIT = 3.0


@dataclass(frozen=True)
class Svm:
    """A setting that is None is chosen by cross-validation."""

    name: ClassVar[str] = "svm"
    shape: ClassVar[Shape] = "2d"
    c: float | None = None
    weighting: Weighting | None = None
    balance: float | None = None
    beyond_the_paper: bool = True
    """Whether to use nested labels, and the groups of features that are not the paper's."""

    def as_in_the_paper(self) -> Svm:
        return replace(self, weighting=self.weighting or "binary", balance=self.balance or 0.0, beyond_the_paper=False)

    def settings(self) -> Meta:
        return asdict(self)

    def fit(
        self, examples: Examples, splits: Sequence[Split], seed: int, workers: Workers, progress: Progress
    ) -> Fitted:
        space = Space.fit(
            examples.features,
            examples.extractor,
            idf=self.weighting != "binary",
            ignored=() if self.beyond_the_paper else ADDED_GROUPS,
        )
        if not len(space.ids) and not space.scale.any():
            raise UsageError("no feature tells the texts apart; check --text-field and --without")
        here = workers if workers.local else ONE_CORE
        # Narrowing is done in C, so Python has time for the rest.
        steps: list[Callable[[], Any]] = [
            lambda: narrowed(space, examples.features.numbers),
            lambda: space.presences(examples.features).matrix(len(space.ids)),
            lambda: import_module("scipy.optimize"),  # For calibration, once and not in every worker.
        ]
        (axes, numbers), presences, _ = here.map_tasks(lambda step, _: step(), steps, threads=True)
        solver = Solver(presences, numbers)

        # A single fold would leave cores idle, so they go to its labels.
        within = here if len(splits) == 1 else ONE_CORE
        labelled = replace(examples, features=None, extractor=None)

        def fit_split(split: Split, progress: Progress) -> Member:
            member = _Fold(self, solver, labelled, split, seed, within).run()
            presences, narrow, bias = np.split(member.weights["all"], [len(space.ids), -1])
            weights = {
                "presences": presences.astype(np.float16),
                "numbers": (axes @ narrow).astype(np.float32),
                "bias": bias[0],
                "outers": member.weights["outers"],
            }
            return replace(member, weights=weights)

        return Fitted(workers.map_tasks(fit_split, splits, progress), asdict(space))


class _Problem(NamedTuple):
    """One class against the rest."""

    setting: Setting
    inner: int | None
    column: int


@dataclass
class _Fold:
    svm: Svm
    solver: Solver
    examples: Examples
    split: Split
    seed: int
    workers: Workers
    _fits: dict[_Problem, Floats] = field(default_factory=dict)

    def __post_init__(self) -> None:
        """A small set is tuned on all its inner folds, and a large one on as few as give enough records."""
        self.known = np.sort(np.concatenate([self.split.train, self.split.tune]))
        labels, targets = self.examples.labels, self.examples.targets
        self.outers = np.full(labels.width, nesting.NOT_NESTED)
        if self.svm.beyond_the_paper:
            self.outers = nesting.find_outers(labels, targets[self.known])
        self.targets = nesting.within_outers(targets, self.outers)
        fewest, most = _TUNING_RECORDS
        parts = max(_INNER_FOLDS, len(self.known) // most)
        part = stratified_parts(self.examples.groups[self.known], self.examples.targets[self.known], parts, self.seed)
        rounds = min(parts, math.ceil(fewest * parts / len(self.known)))
        self.inner = [(self.known[part != n], self.known[part == n]) for n in range(rounds)]
        self.tuned_on = np.concatenate([tune for _, tune in self.inner])

    def run(self) -> Member:
        """Each member is calibrated here too, since members that chose different settings score on different scales."""
        labels = self.examples.labels
        setting = self._search()
        weights, *inner = self._weights(labels.spans, setting, [None, *range(len(self.inner))])
        scores = self._inner_scores(inner)
        calibration = Calibration.fit(labels, scores, self.targets[self.tuned_on], loose=True)
        weights = weights * calibration.slope
        weights[-1] += calibration.offset
        tuning, held_out = (
            nesting.multiplied(logits, self.outers)
            for logits in (calibration.logits(scores), self.solver.scores(self.split.held_out, weights))
        )
        names = [label.name for label in labels for _ in range(label.width)]
        nested = {
            label.name: names[self.outers[span.start]] for label, span in labels.spans if self.outers[span.start] >= 0
        }
        report = asdict(setting) | {"within": nested}
        return Member({"all": weights, "outers": self.outers}, report, self.tuned_on, tuning, held_out)

    def _search(self) -> Setting:
        """One setting at a time, for as long as a step lowers the calibrated loss of a spread of the labels."""
        fixed = {
            name: value for name in ("c", "weighting", "balance") if (value := getattr(self.svm, name)) is not None
        }
        best = replace(_START, **fixed)
        probed = self._probed_spans()
        losses: dict[Setting, float] = {}

        def loss(setting: Setting) -> float:
            if setting not in losses:
                labels = LabelSet(tuple(label for label, _ in probed))
                scores = self._inner_scores(self._weights(probed, setting, range(len(self.inner))))
                targets = np.hstack([self.targets[self.tuned_on, span] for _, span in probed])
                losses[setting] = log_loss(
                    labels, Calibration.fit(labels, scores, targets, loose=True).logits(scores), targets
                )
            return losses[setting]

        for name, walk in _WALKS:
            if name not in fixed and getattr(best, name) == getattr(_START, name):
                for value in walk:
                    if loss(candidate := replace(best, **{name: value})) >= _WORTHWHILE * loss(best):
                        break
                    best = candidate
        return best

    def _probed_spans(self) -> list[tuple[Label, slice]]:
        """Labels that are not nested, from the commonest to the rarer, with about `_PROBED_COLUMNS` columns in all."""
        spans = [(label, span) for label, span in self.examples.labels.spans if self.outers[span.start] < 0]
        ranked = sorted(spans, key=lambda pair: -np.nansum(self.targets[self.known, pair[1]]))
        return ranked[:: max(1, round(sum(label.width for label, _ in spans) / _PROBED_COLUMNS))]

    def _inner_scores(self, weights: list[Floats]) -> Floats:
        """[tuned_on, columns] from the weights of each inner fold."""
        return np.vstack([self.solver.scores(tune, own) for (_, tune), own in zip(self.inner, weights, strict=True)])

    def _weights(
        self, spans: Sequence[tuple[Label, slice]], setting: Setting, inners: Sequence[int | None]
    ) -> list[Floats]:
        """[features + 1, the spans' columns] for each of these inner folds. None stands for all the known records."""
        # The second of two classes is the first one's opposite.
        signed = [
            (span.start, -1) if label.width == 2 and column > span.start else (column, 1)
            for label, span in spans
            for column in range(span.start, span.stop)
        ]
        wanted = [_Problem(setting, inner, column) for inner in inners for column, sign in signed if sign > 0]
        new = [problem for problem in wanted if problem not in self._fits]
        self._fits.update(zip(new, self.workers.map_tasks(self._solve, new), strict=True))
        return [
            np.column_stack([sign * self._fits[_Problem(setting, inner, column)] for column, sign in signed])
            for inner in inners
        ]

    def _solve(self, problem: _Problem, progress: Progress) -> Floats:
        setting, inner, column = problem
        rows = self.known if inner is None else self.inner[inner][0]
        annotated = rows[~np.isnan(self.targets[rows, column])]
        # Fewer records hold their own against the same penalty only at a higher cost.
        own = replace(setting, c=setting.c * math.sqrt(len(rows) / max(1, len(annotated))))
        rough = inner is not None and len(rows) >= _FEWEST_FOR_ROUGH_FITS
        weights = self.solver.fit(annotated, self.targets[annotated, column], own, rough=rough)
        return (weights * _MARGIN_TO_LOGIT).astype(np.float32)
