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
from vaglio.records.labels import LabelSet


class TensorOperations:
    def __init__(self, rates: Dropout, seed: int, step: Tensor) -> None:
        self._rates = rates
        self._seeds = ([seed * 1000 + n, step] for n in count())

    def embed(self, vectors: Tensor, words: Tensor, weights: Mapping[str, Tensor]) -> Tensor:
        """The tokens' vectors, with those learned for their words if the network has any."""
        whole = [tf.shape(vectors)[0], 1]
        if WORD_VECTORS in weights:
            learned = dropout(
                tf.gather(weights[WORD_VECTORS], words), self._rates.word_vectors, next(self._seeds), whole
            )
            vectors = tf.concat([vectors, learned], axis=1)
        return dropout(vectors, self._rates.tokens, next(self._seeds), whole)

    def bilstm(self, inputs: Tensor, runs: Tensor, weights: Mapping[str, Tensor]) -> Tensor:
        """Runs are padded only for the fused kernel, after their end, and the padding's states are left behind."""
        starts, lengths, run = runs[:-1], runs[1:] - runs[:-1], _owners(runs)
        longest, width, units = tf.reduce_max(lengths), tf.size(starts), weights["recurrent"].shape[1]
        steps = tf.minimum(tf.range(longest)[:, None], lengths - 1)
        place = tf.range(tf.size(run)) - tf.gather(starts, run)
        orders = ((steps, place), (lengths - 1 - steps, tf.gather(lengths, run) - 1 - place))
        mask = dropout(tf.ones([width, inputs.shape[1]]), self._rates.inputs, next(self._seeds))
        inputs *= tf.gather(mask, run)
        parts = zip(orders, *(tf.unstack(weights[name]) for name in ("kernel", "recurrent", "bias")), strict=True)
        states = []
        for (read, written), kernel, recurrent, bias in parts:
            # Dropping a row of the recurrent weights drops that unit's recurrent connections at every step,
            # which is recurrent dropout with one mask a batch, and leaves the kernel fused.
            recurrent = dropout(recurrent, self._rates.recurrent, next(self._seeds), [units, 1])
            zeros, unused = tf.zeros([width, units]), tf.zeros([units])
            # Not BlockLSTMV2: it orders the gates differently, yet TensorFlow gives it this kernel's gradient.
            padded = tf.raw_ops.BlockLSTM(
                seq_len_max=tf.cast(longest, tf.int64), x=tf.gather(inputs, starts + read), cs_prev=zeros,
                h_prev=zeros, w=tf.concat([kernel, recurrent], axis=0), b=bias, wci=unused, wcf=unused, wco=unused,
                forget_bias=0.0, cell_clip=-1.0,
            ).h  # fmt: skip
            states.append(tf.gather(tf.reshape(padded, [-1, units]), written * width + run))
        return tf.concat(states, axis=1)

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
