"""The network's operations on TensorFlow, and one step of training."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import count

import numpy as np

from vaglio.arrays import Floats, Ints
from vaglio.backend import Optimizer, Tensor, dropout, tf
from vaglio.learning.bilstm import network
from vaglio.learning.bilstm.network import WORD_VECTORS, Architecture, Layout
from vaglio.learning.bilstm.options import Dropout
from vaglio.learning.bilstm.recurrence import both_ways
from vaglio.records.labels import LabelSet

_ROWS_TO_A_BLOCK = 64


class TensorOperations:
    def __init__(self, rates: Dropout, seed: int, step: Tensor) -> None:
        self._rates = rates
        self._seeds = ([seed * 1000 + n, step] for n in count())

    def embed(self, vectors: Tensor, words: Tensor, weights: Mapping[str, Tensor]) -> list[Tensor]:
        """The tokens' vectors, and those learned for their words. Kept apart, the first need no gradient."""
        parts, whole = [vectors], [tf.shape(vectors)[0], 1]
        if WORD_VECTORS in weights:
            learned = tf.gather(weights[WORD_VECTORS], words)
            parts.append(dropout(learned, self._rates.word_vectors, next(self._seeds), whole))
        seed = next(self._seeds)
        return [dropout(part, self._rates.tokens, seed, whole) for part in parts]

    def bilstm(self, inputs: Tensor, runs: Tensor, weights: Mapping[str, Tensor]) -> Tensor:
        """The inputs are projected in one product, and both directions then take their steps together."""
        run, units = _owners(runs), weights["recurrent"].shape[1]
        parts = inputs if isinstance(inputs, list) else [inputs]
        sizes = [part.shape[1] for part in parts]
        kept = dropout(tf.ones([tf.size(runs) - 1, sum(sizes)]), self._rates.inputs, next(self._seeds))
        kernels = tf.split(tf.concat(tf.unstack(weights["kernel"]), axis=1), sizes)
        # oneDNN compiles a product for each shape that it meets, so the shapes are kept few.
        spare = [[0, -tf.size(run) % _ROWS_TO_A_BLOCK], [0, 0]]
        entering = tf.reshape(weights["bias"], [-1])
        for part, mask, kernel in zip(parts, tf.split(kept, sizes, axis=1), kernels, strict=True):
            entering += tf.pad(part * tf.gather(mask, run), spare) @ kernel
        # Dropping a row of the recurrent weights drops that unit's recurrent connections at every step,
        # which is recurrent dropout with one mask a batch, and costs nothing in the loop.
        recurrent = tf.stack(
            [dropout(w, self._rates.recurrent, next(self._seeds), [units, 1]) for w in tf.unstack(weights["recurrent"])]
        )
        return both_ways(tf.reshape(entering, [-1, 4 * units]), runs, recurrent)

    def maximum(self, values: Tensor, runs: Tensor) -> Tensor:
        return tf.math.segment_max(values, _owners(runs))

    def weighted_mean(self, values: Tensor, logits: Tensor, runs: Tensor) -> Tensor:
        run = _owners(runs)
        weights = tf.exp(logits - tf.stop_gradient(tf.gather(tf.math.segment_max(logits, run), run)))
        return tf.math.segment_sum(values * weights, run) / tf.math.segment_sum(weights, run)

    def before_head(self, values: Tensor, runs: Tensor | None) -> Tensor:
        if runs is None:
            return dropout(values, self._rates.heads, next(self._seeds))
        mask = dropout(tf.ones([tf.size(runs) - 1, values.shape[1]]), self._rates.heads, next(self._seeds))
        return values * tf.gather(mask, _owners(runs))

    def concatenate(self, columns: list[Tensor]) -> Tensor:
        return tf.concat(columns, axis=1)


def cross_entropy(labels: LabelSet, logits: Tensor, targets: Tensor) -> Tensor:
    """Summed over the annotated labels of all texts. A NaN target adds nothing, and has no gradient."""
    known = ~tf.math.is_nan(targets)
    targets = tf.where(known, targets, 0.0)
    binary = np.isin(np.arange(labels.width), labels.binary_columns)
    loss = tf.reduce_sum(tf.where(known & binary, tf.nn.sigmoid_cross_entropy_with_logits(targets, logits), 0.0))
    for span in labels.class_spans:
        loss -= tf.reduce_sum(targets[:, span] * tf.nn.log_softmax(logits[:, span]))
    return loss


@dataclass(frozen=True)
class TrainingStep:
    architecture: Architecture
    labels: LabelSet
    rates: Dropout
    optimizer: Optimizer
    learning_rate: float
    batch_size: int
    seed: int

    def compiled(self, width: int) -> Callable[[Floats, Ints, Layout, Floats], None]:
        """A function of the tokens' vectors, their rows of the learned vectors, the layout and the targets."""
        indices = tf.TensorSpec([None], tf.int32)
        signature = [tf.TensorSpec([None, width]), tf.TensorSpec([None, self.labels.width]), indices]
        signature += [indices] * len(Layout._fields)
        step = tf.function(self._step, autograph=False).get_concrete_function(*signature)

        def run(vectors: Floats, words: Ints, layout: Layout, targets: Floats) -> None:
            step(*map(tf.constant, (vectors, targets, *(part.astype(np.int32) for part in (words, *layout)))))

        return run

    def _step(self, vectors: Tensor, targets: Tensor, words: Tensor, *layout: Tensor) -> None:
        ops = TensorOperations(self.rates, self.seed, tf.cast(self.optimizer.steps, tf.int32))
        weights = self.optimizer.weights
        with tf.GradientTape() as tape:
            inputs = ops.embed(vectors, words, weights)
            logits = network.logits(ops, self.architecture, self.labels, weights, inputs, Layout(*layout))
            loss = cross_entropy(self.labels, logits, targets) / self.batch_size
        self.optimizer.step(tape, loss, self.learning_rate)


def _owners(runs: Tensor) -> Tensor:
    return tf.searchsorted(runs[1:], tf.range(runs[-1]), side="right")
