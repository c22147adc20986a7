"""How the network is wired. TensorFlow and numpy each supply the operations, and share this wiring.

Tokens lie end to end, [tokens, width], and `bounds` arrays cut them into runs. Nothing here is padded,
so no text can affect another.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from vaglio.archive import section
from vaglio.arrays import Floats, Ints, bounds_of, cut_runs, ranges
from vaglio.features.token_vectors import WORD_COLUMN, TokenRows
from vaglio.records.labels import LabelSet

LONGEST_RUN = 256
"""An LSTM reads a longer text in pieces, side by side, and the heads then look at all of them."""
VOCABULARY = "vocabulary"
WORD_VECTORS = "word_vectors"
BLANK = -1

Values = Any  # a numpy array or a tensor


@dataclass(frozen=True)
class Architecture:
    units: int = 64
    layers: int = 1
    """Stacked Bi-LSTMs over the tokens."""
    hierarchical: bool = False
    """The tokens' Bi-LSTM reads each sentence, and another one reads the sentences."""
    task_lstm: bool = False
    """Each label has a further Bi-LSTM of its own before its head."""
    stl: bool = False
    """Each label has a whole network of its own."""
    attention: bool = True
    """Beside the maximum over the text, each label takes its own weighted mean."""
    word_width: int = 32
    """Of vectors learned for the training set's own words, which the lexicons may not know."""

    def networks(self, labels: LabelSet) -> list[LabelSet]:
        """The labels that each network predicts."""
        return [LabelSet((label,)) for label in labels] if self.stl else [labels]

    def head_widths(self, labels: LabelSet) -> list[int]:
        return [label.width for label in labels] if self.task_lstm else [labels.width]


class Layout(NamedTuple):
    """The top items are sentences in a hierarchical network, and tokens in any other."""

    token_runs: Values  # [runs + 1] into the tokens: what the first Bi-LSTM reads in one go
    top_runs: Values  # [runs + 1] into the top items: what any later Bi-LSTM reads in one go
    texts: Values  # [texts + 1] into the top items
    runs_of_texts: Values  # [texts + 1] into top_runs


class Operations(Protocol):
    def bilstm(self, inputs: Values, runs: Values, weights: Mapping[str, Values]) -> Values:
        """[items, 2 * units]"""

    def maximum(self, values: Values, runs: Values) -> Values:
        """[runs, width]"""

    def weighted_mean(self, values: Values, logits: Values, runs: Values) -> Values:
        """[runs, width], each column weighted by the softmax of its own logits within the run."""

    def before_head(self, values: Values, runs: Values | None) -> Values:
        """Dropout while training, with one mask for each run."""

    def concatenate(self, columns: list[Values]) -> Values: ...


def logits(
    ops: Operations,
    architecture: Architecture,
    labels: LabelSet,
    weights: Mapping[str, Values],
    inputs: Values,
    layout: Layout,
) -> Values:
    """[texts, labels.width]"""
    states = inputs
    for layer in range(architecture.layers):
        states = ops.bilstm(states, layout.token_runs, section(weights, f"tokens{layer}"))
    if architecture.hierarchical:
        states = ops.bilstm(ops.maximum(states, layout.token_runs), layout.top_runs, section(weights, "sentences"))
    columns = []
    for task in range(len(architecture.head_widths(labels))):
        seen = (
            ops.bilstm(states, layout.top_runs, section(weights, f"task{task}")) if architecture.task_lstm else states
        )
        head = section(weights, f"head{task}")
        strongest = ops.maximum(ops.maximum(seen, layout.top_runs), layout.runs_of_texts)
        column = ops.before_head(strongest, None) @ head["kernel"] + head["bias"]
        if architecture.attention:
            seen = ops.before_head(seen, layout.texts)
            # A mean over the whole of a long text would drown a passage that matters.
            means = ops.weighted_mean(seen @ head["value"], seen @ head["attention"], layout.top_runs)
            column += ops.maximum(means, layout.runs_of_texts)
        columns.append(column)
    return ops.concatenate(columns)


def initial_weights(
    architecture: Architecture,
    labels: LabelSet,
    width: int,
    words: int,
    biases: Floats,
    random: np.random.Generator,
) -> dict[str, Floats]:
    """A Bi-LSTM's arrays have the two directions first, and the gates last: input, cell, forget, output."""
    units = architecture.units
    weights: dict[str, Floats] = {}

    def glorot(*shape: int) -> Floats:
        return random.uniform(-1, 1, shape) * math.sqrt(6 / (shape[-2] + shape[-1]))

    def add_bilstm(name: str, inputs: int) -> None:
        weights[f"{name}/kernel"] = glorot(2, inputs, 4 * units)
        weights[f"{name}/recurrent"] = np.linalg.qr(random.normal(size=(2, 4 * units, units)))[0].swapaxes(1, 2)
        weights[f"{name}/bias"] = np.tile(np.repeat([0.0, 0.0, 1.0, 0.0], units), (2, 1))

    if architecture.word_width:
        weights[WORD_VECTORS] = random.normal(0, 0.05, (words + 1, architecture.word_width))
    for layer in range(architecture.layers):
        add_bilstm(f"tokens{layer}", 2 * units if layer else width + architecture.word_width)
    if architecture.hierarchical:
        add_bilstm("sentences", 2 * units)
    widths = architecture.head_widths(labels)
    for task, bias in enumerate(np.split(biases, np.cumsum(widths)[:-1])):
        if architecture.task_lstm:
            add_bilstm(f"task{task}", 2 * units)
        weights[f"head{task}/bias"] = bias
        weights[f"head{task}/kernel"] = 0.5 * glorot(2 * units, len(bias))
        if architecture.attention:
            weights[f"head{task}/value"] = 0.5 * glorot(2 * units, len(bias))
            weights[f"head{task}/attention"] = 0.1 * glorot(2 * units, len(bias))
    return weights


def arranged(features: TokenRows, architecture: Architecture) -> tuple[Ints, Layout]:
    """The network's tokens, as indices into `features.rows`, and their layout. An empty text gets one BLANK."""
    lengths = features.lengths
    bounds = bounds_of(lengths.clip(min=1))
    tokens = ranges(features.bounds[:-1], lengths.clip(min=1))
    tokens[bounds[:-1][lengths == 0]] = BLANK
    if not architecture.hierarchical:
        runs = cut_runs(bounds, LONGEST_RUN)
        return tokens, Layout(runs, runs, bounds, np.searchsorted(runs, bounds))
    ends = np.append(features.ends_sentence, 1)[tokens]
    sentences = cut_runs(np.union1d(bounds, np.flatnonzero(ends) + 1), LONGEST_RUN)
    texts = np.searchsorted(sentences, bounds)
    runs = cut_runs(texts, LONGEST_RUN)
    return tokens, Layout(sentences, runs, texts, np.searchsorted(runs, texts))


def word_rows(rows: Ints, vocabulary: Ints) -> Ints:
    """Each token's row of the learned word vectors: 0 unless its hash is in the sorted `vocabulary`."""
    hashes = rows[:, WORD_COLUMN]
    places = np.searchsorted(vocabulary, hashes)
    return np.where(np.append(vocabulary, -1)[places] == hashes, places + 1, 0)
