"""Training Bi-LSTMs: one network for each fold, or for each fold and label, each on a core of its own."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import islice, product
from typing import ClassVar

import numpy as np

from vaglio.archive import Meta
from vaglio.arrays import Array, Floats, Ints
from vaglio.errors import UsageError, VaglioError
from vaglio.features.stage import Shape
from vaglio.features.token_vectors import WORD_COLUMN, TokenRows
from vaglio.learning.bilstm import network
from vaglio.learning.bilstm.options import BiLstmOptions
from vaglio.learning.bilstm.scorer import BiLstmScorer
from vaglio.learning.calibration import log_loss
from vaglio.learning.epochs import endless_batches, epoch, prior_logits, suited_batch_size
from vaglio.learning.folds import Split
from vaglio.learning.learner import Examples, Fitted, Member, Weights
from vaglio.progress import Progress
from vaglio.records.labels import LabelSet
from vaglio.workers import Workers

_STEPS_PER_CHECK = (25, 400)
_FEWEST_STEPS = 100
_USUAL_CHECKS = 10
_VOCABULARY_SIZE = 15_000
_RARE_WORD = 3
# Calibration will rescale the logits, so a network is judged at its best scale, and not stopped merely
# for growing sure of itself.
_SCALES = (0.6, 0.7, 0.8, 0.9, 1.0, 1.15, 1.3)


@dataclass(frozen=True)
class BiLstm:
    name: ClassVar[str] = "bilstm"
    shape: ClassVar[Shape] = "3d"
    options: BiLstmOptions

    def settings(self) -> Meta:
        return asdict(self.options)

    def fit(
        self, examples: Examples, splits: Sequence[Split], seed: int, workers: Workers, progress: Progress
    ) -> Fitted:
        if not examples.extractor.width:
            raise UsageError("--without leaves no features; keep at least one group")
        networks = self.options.architecture.networks(examples.labels)
        tasks = [(*task, [seed, n]) for n, task in enumerate(product(splits, networks))]
        results = iter(workers.map_tasks(partial(_fit_network, self.options, examples), tasks, progress, threads=True))
        members = []
        for split in splits:
            trained, epochs = zip(*islice(results, len(networks)), strict=True)
            weights = {f"network{n}/{name}": array for n, own in enumerate(trained) for name, array in own.items()}
            scorer = BiLstmScorer(self.settings(), examples.labels, examples.extractor, [weights], {})
            scores = (scorer(examples.features.take(texts))[0] for texts in (split.tune, split.held_out))
            members.append(Member(weights, {"epochs": round(sum(epochs) / len(epochs), 1)}, split.tune, *scores))
        return Fitted(members, {})


def _fit_network(
    options: BiLstmOptions, examples: Examples, task: tuple[Split, LabelSet, list[int]], progress: Progress
) -> tuple[Weights, float]:
    return _Fit(options, examples, *task, progress).run()


@dataclass(frozen=True)
class _Fit:
    """The training of one network, which predicts `labels` and also learns the extra tasks."""

    options: BiLstmOptions
    examples: Examples
    split: Split
    labels: LabelSet
    seed: list[int]
    progress: Progress

    def run(self) -> tuple[Weights, float]:
        """The weights that did best on the tuning records, and after how many epochs."""
        from vaglio.backend import Optimizer
        from vaglio.learning.bilstm.graph import TrainingStep

        options, architecture, extractor = self.options, self.options.architecture, self.examples.extractor
        random = np.random.default_rng(self.seed)
        heads = LabelSet((*self.labels, *self.examples.aux_labels))
        train = self.split.train[~np.isnan(self._targets(self.split.train)).all(axis=1)]
        if not len(train):  # Under --stl, a label with very few records may have none in this fold.
            train = self.split.train
        vocabulary = _vocabulary(self.examples.features, train)
        size = options.batch_size or suited_batch_size(len(train))
        lengths = self.examples.features.lengths[train] + 1
        per_epoch = len(epoch(train, lengths, size, random))
        per_check = int(np.clip(per_epoch, *_STEPS_PER_CHECK))
        last_step = options.epochs * max(per_epoch, per_check)

        biases = prior_logits(heads, self._targets(train))
        initial = network.initial_weights(architecture, heads, extractor.width, len(vocabulary), biases, random)
        optimizer = Optimizer(initial, options.optimizer, min(max(2 * per_epoch, 100), 1000) if options.averaged else 1)
        step = TrainingStep(
            architecture,
            heads,
            options.dropout,
            optimizer,
            options.learning_rate,
            size,
            int(random.integers(10**6)),
        ).compiled(extractor.width)

        best: Weights = {}
        best_loss, best_step = math.inf, 0
        for number, batch in enumerate(endless_batches(train, lengths, size, random), 1):
            features = self.examples.features.take(batch)
            tokens, layout = network.arranged(features, architecture)
            vectors = np.vstack([extractor.vectors(features.rows), np.zeros(extractor.width, np.float32)])
            words = np.append(network.word_rows(features.rows, vocabulary), 0)
            step(vectors[tokens], words[tokens], layout, self._targets(batch))
            # A long training may pause for long before it improves again.
            stop = min(last_step, best_step + max(options.patience * per_check, best_step // 4))
            if number == last_step or (number % per_check == 0 and number >= _FEWEST_STEPS):
                weights = self._without_aux(optimizer.averaged()) | {network.VOCABULARY: vocabulary}
                if (loss := self._tuning_loss(weights)) <= best_loss:
                    best, best_loss, best_step = weights, loss, number
                if number == last_step or (number >= stop and number > best_step):
                    break
            self.progress(number / max(stop, number + 1, min(last_step, _USUAL_CHECKS * per_check)))
        self.progress(1)
        if not best:
            raise VaglioError("training diverged; lower --learning-rate")
        return best, best_step / per_epoch

    def _targets(self, texts: Ints) -> Floats:
        """[texts, the width of this network's labels and the extra ones]"""
        everything = self.examples.labels
        start = everything.spans[everything.labels.index(self.labels.labels[0])][1].start
        targets = self.examples.targets[texts]
        return np.hstack([targets[:, start : start + self.labels.width], targets[:, everything.width :]])

    def _without_aux(self, weights: dict[str, Floats]) -> dict[str, Array]:
        if not self.options.architecture.task_lstm:
            return {
                k: np.ascontiguousarray(v[..., : self.labels.width]) if k.startswith("head") else v
                for k, v in weights.items()
            }
        extra = range(len(self.labels), len(self.labels) + len(self.examples.aux_labels))
        dropped = tuple(f"{part}{task}/" for task in extra for part in ("task", "head"))
        return {name: array for name, array in weights.items() if not name.startswith(dropped)}

    def _tuning_loss(self, weights: Weights) -> float:
        named = {f"network0/{name}": array for name, array in weights.items()}
        settings = {"architecture": asdict(replace(self.options.architecture, stl=False))}
        scorer = BiLstmScorer(settings, self.labels, self.examples.extractor, [named], {})
        logits = scorer(self.examples.features.take(self.split.tune))[0]
        if not np.isfinite(logits).all():
            return math.nan
        targets = self._targets(self.split.tune)[:, : self.labels.width]
        return min(log_loss(self.labels, logits * scale, targets) for scale in _SCALES)


def _vocabulary(features: TokenRows, texts: Ints) -> Ints:
    """The sorted hashes of the commonest words of these texts."""
    chosen = np.zeros(len(features), bool)
    chosen[texts] = True
    hashes, counts = np.unique(features.rows[np.repeat(chosen, features.lengths), WORD_COLUMN], return_counts=True)
    commonest = np.argsort(-counts, kind="stable")[:_VOCABULARY_SIZE]
    return np.sort(hashes[commonest[counts[commonest] >= _RARE_WORD]])
