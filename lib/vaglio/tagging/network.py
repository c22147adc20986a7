"""Fitting the tagger's network, on TensorFlow."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from vaglio.arrays import Floats, Ints, bounds_of, owners, ranges
from vaglio.backend import Optimizer, Tensor, dropout, tf
from vaglio.progress import Progress
from vaglio.tagging.convolving import LAYERS, REACH, WINDOW, spaced_out

_WIDTH = 64
_HIDDEN = 128
_WINDOWS = (*[WINDOW] * LAYERS, 1)
_BATCH_TOKENS = 512
_FEWEST_STEPS = 300
_LEARNING_RATE = 0.004
_DROPOUT = 0.25
_CASE_SHARES = (0.9, 0.06, 0.04)
_CLUE_DROPOUT = 0.1
_VECTOR_DROPOUT = 0.05


@dataclass(frozen=True)
class Treebank:
    clues: Ints  # [words, clues per word] rows of `vectors`, or -1; the first is the word itself
    word: Ints  # [3, tokens] into clues: as written, in lower case, in capitals
    tag: Ints  # [tokens]
    bounds: Ints  # [sentences + 1] into the tokens
    clue_counts: Ints  # [clues seen in the treebank], which come first
    vectors: Floats  # [clues + 2, any width], zero for a clue without a word vector


def fit(treebank: Treebank, epochs: int, seed: int, progress: Progress) -> tuple[Floats, list[tuple[Floats, Floats]]]:
    """The embeddings and layers of `tagger.Weights`."""
    random = np.random.default_rng(seed)
    learned = len(treebank.clue_counts)
    widths = [_WIDTH, *[_HIDDEN] * LAYERS, int(treebank.tag.max()) + 1]
    initial = {
        "embeddings": random.normal(0, 0.02, (learned + 1, _WIDTH)),
        "projection": random.normal(0, 0.3 / math.sqrt(treebank.vectors.shape[1]), (treebank.vectors.shape[1], _WIDTH)),
    }
    for n, window in enumerate(_WINDOWS):
        inputs = window * widths[n]
        initial[f"kernel{n}"] = random.normal(0, math.sqrt(1 / inputs), (inputs, widths[n + 1]))
        initial[f"bias{n}"] = np.zeros(widths[n + 1])
    batches = math.ceil(len(treebank.tag) / _BATCH_TOKENS)
    epochs = max(epochs, math.ceil(_FEWEST_STEPS / batches))
    optimizer = Optimizer(initial, "adam", horizon=epochs * batches // 10)
    weights, vectors = optimizer.weights, tf.constant(treebank.vectors)

    @tf.function(input_signature=[tf.TensorSpec(shape, tf.int64) for shape in ([None, None], [None], [None])])  # type: ignore[untyped-decorator]
    def step(clues: Tensor, vector_rows: Tensor, tags: Tensor) -> None:
        count = tf.cast(optimizer.steps, tf.int32)
        with tf.GradientTape() as tape:
            embedded = tf.gather(weights["embeddings"], tf.maximum(clues, 0))
            values = tf.reduce_sum(embedded * tf.cast(clues >= 0, tf.float32)[..., None], axis=1)
            values += dropout(tf.gather(vectors, vector_rows), _DROPOUT, [seed + 9, count]) @ weights["projection"]
            for n, window in enumerate(_WINDOWS):
                values = dropout(values, _DROPOUT, [seed + n, count])
                shifted = [values[i : i - window + 1 or None] for i in range(window)]
                values = tf.concat(shifted, axis=1) @ weights[f"kernel{n}"] + weights[f"bias{n}"]
                values = tf.nn.relu(values) if n < LAYERS else values
            tagged = tf.where(tags >= 0)[:, 0]
            losses = tf.nn.sparse_softmax_cross_entropy_with_logits(tf.gather(tags, tagged), tf.gather(values, tagged))
            loss = tf.reduce_mean(losses)
        optimizer.step(tape, loss, _LEARNING_RATE * (1 - 0.9 * optimizer.steps / (epochs * batches)))

    for epoch in range(epochs):
        clues, vector_rows, tags = _shuffled(treebank, random)
        edges = np.linspace(REACH, len(tags) - REACH, batches + 1).astype(int)
        for start, end in pairwise(edges):
            step(clues[start - REACH : end + REACH], vector_rows[start - REACH : end + REACH], tags[start:end])
        progress((epoch + 1) / epochs)

    final = optimizer.averaged()
    embeddings = treebank.vectors @ final["projection"]
    embeddings[[*range(learned), -2]] += final["embeddings"]
    return embeddings, [(final[f"kernel{n}"], final[f"bias{n}"]) for n in range(LAYERS + 1)]


def _shuffled(treebank: Treebank, random: np.random.Generator) -> tuple[Ints, Ints, Ints]:
    """One epoch as a single sequence: each place's clues, its row of the vectors, and its tag or -1."""
    order = random.permutation(len(treebank.bounds) - 1)
    lengths = np.diff(treebank.bounds)[order]
    tokens, bounds = ranges(treebank.bounds[order], lengths), bounds_of(lengths)
    case = random.choice(len(_CASE_SHARES), len(order), p=_CASE_SHARES)[owners(bounds)]
    clues = treebank.clues[treebank.word[case, tokens]]
    nothing, learned = len(treebank.vectors) - 1, len(treebank.clue_counts)
    vector_rows = np.where((clues[:, 0] < 0) | (random.random(len(clues)) < _VECTOR_DROPOUT), nothing, clues[:, 0])
    # A rare clue is often hidden, so that the network learns to do without it, as it must for new words.
    clues[clues >= learned] = -1
    hidden = _CLUE_DROPOUT + 1 / (1 + treebank.clue_counts[clues])
    clues[random.random(clues.shape) < hidden] = -1

    # Users' texts have several sentences, so some are left to run into the next.
    apart = random.random(len(bounds)) < 0.7
    apart[[0, -1]] = True
    _, sequence = spaced_out(np.arange(len(tokens)), bounds[apart], len(tokens))
    space = np.full(clues.shape[1], -1)
    space[0] = learned
    return (
        np.vstack([clues, space])[sequence],
        np.append(vector_rows, nothing)[sequence],
        np.append(treebank.tag[tokens], -1)[sequence],
    )
