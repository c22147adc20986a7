"""The tagger: a small convolutional network over a window of words, run in numpy.

Its weights and activations are multiples of a power of two, small enough that float32 adds them without
rounding. The order of a sum then makes no difference, so the tags are the same in any batch on any machine.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, repeat
from pathlib import Path
from typing import Any, Self

import numpy as np
import orjson

from vaglio.archive import Archive, Meta, pack_strings, unpack_strings
from vaglio.arrays import Array, Floats, Ints, RowCache, owners
from vaglio.tagging.clues import CLUES_PER_WORD, WORD, clues_of, tagger_form
from vaglio.tagging.lemmas import LemmaRules, lemma_of
from vaglio.tagging.rules import Rules
from vaglio.tagging.spelling import normalize, respellings
from vaglio.tagging.tokenizer import Tokenizer
from vaglio.tagging.tokens import TaggedTexts, Word

KIND = "tagger"
WINDOWS = (3, 3)
"""How many places each layer looks at."""
REACH = sum(window // 2 for window in WINDOWS)
ACTIVATION_STEP = 1 / 32
WEIGHT_STEP = 1 / 256
_TOKENS_AT_ONCE = 768


@dataclass(frozen=True)
class Weights:
    clues: list[str]
    embeddings: Floats  # [clues + 2, width]; the last rows are the space between texts, and nothing
    layers: list[tuple[Floats, Floats]]  # ([window * inputs, outputs], [outputs]); the last gives the tags


class Tagger:
    def __init__(self, archive: Archive) -> None:
        self.archive = archive
        self.language: str = archive.meta["language"]
        self.tokenizer = Tokenizer(Rules.from_json(archive.meta["rules"]))
        self._tags: list[list[str]] = archive.meta["tags"]
        self._embeddings = archive.arrays["embeddings"]
        self._layers = [
            (
                archive.arrays[f"kernel{n}"] * np.float32(WEIGHT_STEP),
                archive.arrays[f"bias{n}"] * np.float32(WEIGHT_STEP / ACTIVATION_STEP),
            )
            for n in range(len(WINDOWS) + 1)
        ]
        self._embed = RowCache(self._embeddings_of)
        self._words = RowCache(self._words_of)

    @classmethod
    def open(cls, path: Path) -> Self:
        return cls(Archive.open(path, KIND))

    @classmethod
    def build(cls, meta: Meta, weights: Weights, lemma_rules: LemmaRules, common_words: list[str]) -> Self:
        arrays = {
            "clues": pack_strings(weights.clues),
            "embeddings": np.rint(weights.embeddings / ACTIVATION_STEP).clip(-127, 127).astype(np.int8),
            "lemma_rules": np.frombuffer(orjson.dumps(lemma_rules), np.uint8),
            "common_words": pack_strings(common_words),
        }
        for n, (kernel, bias) in enumerate(weights.layers):
            arrays[f"kernel{n}"] = np.rint(kernel / WEIGHT_STEP).astype(np.int16)
            arrays[f"bias{n}"] = np.rint(bias / WEIGHT_STEP).astype(np.int16)
        return cls(Archive.pack(KIND, meta, arrays))

    def __call__(self, texts: Sequence[str]) -> TaggedTexts:
        split = self.tokenizer(texts)
        table = np.concatenate([self._embed(split.forms), self._embeddings[-2:-1]])
        places, sequence = spaced_out(split.form, split.bounds, len(split.forms))
        tags = self._best_tags(table.astype(np.float32), sequence)[places - REACH]
        pairs, word = np.unique(split.form * len(self._tags) + tags, return_inverse=True)
        form, tag = np.divmod(pairs, len(self._tags))
        keys = list(zip(map(split.forms.__getitem__, form.tolist()), tag.tolist(), strict=True))
        return TaggedTexts(self._words(keys).tolist(), word, split.start, split.sent, split.bounds)

    @cached_property
    def common_words(self) -> frozenset[str]:
        """The words, in lower case, that make up most of any text in this language."""
        return frozenset(unpack_strings(self.archive.arrays["common_words"]))

    @cached_property
    def _clue_rows(self) -> dict[str, int]:
        clues = unpack_strings(self.archive.arrays["clues"])
        return dict(zip(clues, range(len(clues)), strict=True))

    @cached_property
    def _lemma_rules(self) -> LemmaRules:
        rules: LemmaRules = orjson.loads(self.archive.arrays["lemma_rules"].data)
        return rules

    def _embeddings_of(self, forms: list[str]) -> Array:
        rows = clue_rows([normalize(form) for form in forms], self._clue_rows)
        summed: Array = self._embeddings.take(rows.T, axis=0).sum(axis=0, dtype=np.int16)
        return summed

    def _words_of(self, keys: list[tuple[str, int]]) -> Array:
        vocabulary = Vocabulary(self._clue_rows)

        def word_of(form: str, tag: int) -> Word:
            pos, xpos = self._tags[tag]
            return Word(form, lemma_of(normalize(form), pos, self._lemma_rules, vocabulary), pos, xpos)

        return np.fromiter((word_of(*key) for key in keys), object, len(keys))

    def _best_tags(self, table: Floats, sequence: Ints) -> Ints:
        """The tag of each place but the first and last `REACH`, in blocks that fit the processor's cache.

        Activations are counted in units of `ACTIVATION_STEP`.
        """
        tags = np.empty(max(0, len(sequence) - 2 * REACH), np.int64)
        for start in range(0, len(tags), _TOKENS_AT_ONCE):
            values = table.take(sequence[start : start + _TOKENS_AT_ONCE + 2 * REACH], axis=0)
            for window, (kernel, bias) in zip(WINDOWS, self._layers, strict=False):
                values = _convolved(values, window, kernel)
                values += bias
                np.rint(values.clip(0, np.inf, out=values), out=values)
            kernel, bias = self._layers[-1]
            tags[start : start + _TOKENS_AT_ONCE] = (values @ kernel + bias).argmax(axis=1)
        return tags


def _convolved(values: Floats, window: int, kernel: Floats) -> Floats:
    """Windows that start `window` apart do not overlap, so they form a matrix without being copied."""
    result = np.empty((len(values) - window + 1, kernel.shape[1]), np.float32)
    for phase in range(window):
        rows = result[phase::window]
        np.matmul(values[phase : phase + window * len(rows)].reshape(-1, len(kernel)), kernel, out=rows)
    return result


@dataclass(frozen=True)
class Vocabulary:
    """The words that a tagger has an embedding for."""

    clue_rows: dict[str, int]

    def __contains__(self, word: Any) -> bool:
        return WORD + tagger_form(word) in self.clue_rows


def clue_rows(words: list[str], rows: dict[str, int]) -> Ints:
    """[words, CLUES_PER_WORD] rows of the embeddings, with -1 for an unknown clue."""
    clues = chain.from_iterable(map(clues_of, words))
    found = np.fromiter(map(rows.get, clues, repeat(-1)), np.int64).reshape(-1, CLUES_PER_WORD)
    for index in np.flatnonzero(found[:, 0] < 0).tolist():
        if words[index][0].isalpha():
            known = (rows.get(WORD + tagger_form(w), -1) for w in respellings(words[index].lower()) if w)
            found[index, 0] = next((row for row in known if row >= 0), -1)
    return found


def spaced_out(tokens: Ints, bounds: Ints, space: int) -> tuple[Ints, Ints]:
    """Each token's place in a sequence with `space` around every text, and that sequence.

    No window then reaches from one text into the next.
    """
    places = np.arange(len(tokens)) + REACH * (owners(bounds) + 1)
    sequence = np.full(len(tokens) + REACH * len(bounds), space)
    sequence[places] = tokens
    return places, sequence
