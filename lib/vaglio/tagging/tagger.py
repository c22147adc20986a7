"""The tagger: from texts to words, by a small convolutional network over a window of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, repeat
from pathlib import Path
from typing import Any, Self

import numpy as np
import orjson

from vaglio.archive import Archive, Meta, pack_strings, unpack_strings
from vaglio.arrays import Floats, Ints, renumbered
from vaglio.tagging.clues import CLUES_PER_WORD, WORD, clues_of, tagger_form
from vaglio.tagging.convolving import LAYERS, REACH, Network, spaced_out
from vaglio.tagging.lemmas import LemmaRules, lemma_of
from vaglio.tagging.rules import Rules
from vaglio.tagging.spelling import normalize, respellings
from vaglio.tagging.tokenizer import Tokenizer
from vaglio.tagging.tokens import TaggedTexts, Word
from vaglio.vocabulary import Columns, Vocabulary

KIND = "tagger"
ACTIVATION_STEP = 1 / 32
WEIGHT_STEP = 1 / 256
_WORDS_KEPT, _TOKENS_KEPT = 150_000, 500_000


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
        layers = [(archive.arrays[f"kernel{n}"], archive.arrays[f"bias{n}"]) for n in range(LAYERS + 1)]
        scales = np.float32(WEIGHT_STEP), np.float32(WEIGHT_STEP / ACTIVATION_STEP)
        self._network = Network([(kernel * scales[0], bias * scales[1]) for kernel, bias in layers])
        self._forget()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.archive,)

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
        vocabulary = self.vocabulary()
        split = self.tokenizer(texts)
        forms, form = renumbered(split.form)
        embeddings = self.tokenizer.forms.table(self._embeddings_of)["embedding"].take(forms, axis=0)
        places, sequence = spaced_out(form, split.bounds, len(forms))
        tags = self._network.best_tags(np.vstack([embeddings, self._embeddings[-2]], dtype=np.float32), sequence)
        pairs, word = renumbered(form * len(self._tags) + tags[places - REACH])
        form, tag = np.divmod(pairs, len(self._tags))
        numbers = self._readings.numbers((forms[form] * len(self._tags) + tag).tolist())
        entries = self._readings.table(self._words_of)["entry"][numbers]
        return TaggedTexts(vocabulary, entries, word, split.start, split.sent, split.bounds)

    def vocabulary(self) -> Vocabulary[Word]:
        """For the next batch. It starts afresh when it is full, which keeps memory flat on endless new words."""
        if len(self._words) > _WORDS_KEPT or len(self.tokenizer.known_tokens) > _TOKENS_KEPT:
            self._forget()
        return self._words

    def _forget(self) -> None:
        self.tokenizer.forget()
        self._readings: Vocabulary[int] = Vocabulary()  # A form's number and its tag, in one.
        self._words: Vocabulary[Word] = Vocabulary()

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

    def _embeddings_of(self, forms: list[str]) -> Columns:
        rows = clue_rows(list(map(normalize, forms)), self._clue_rows)
        return {"embedding": self._embeddings.take(rows.T, axis=0).sum(axis=0, dtype=np.int16)}

    def _words_of(self, readings: list[int]) -> Columns:
        known, words = KnownWords(self._clue_rows), []
        for number, tag in map(divmod, readings, repeat(len(self._tags))):
            form, (pos, xpos) = self.tokenizer.forms.keys[number], self._tags[tag]
            words.append(Word(form, lemma_of(normalize(form), pos, self._lemma_rules, known), pos, xpos))
        return {"entry": self._words.numbers(words)}


@dataclass(frozen=True)
class KnownWords:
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
