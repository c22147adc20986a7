"""What a group of features is made from, and the two kinds of result that it can give."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import NamedTuple

import numpy as np

from vaglio.arrays import Array, Floats, Ints, hashes_of, owners
from vaglio.features.text.pairs import Pair, documents
from vaglio.lexicons.lexicon import Lexicon, VectorLexicon
from vaglio.tagging.tokens import TaggedTexts
from vaglio.vocabulary import Columns

_MIXER = np.uint32(0x9E3779B1)


class Presence(NamedTuple):
    """Occurrences of features that a text either has or lacks, from a set too large to list."""

    text: Ints  # [occurrences] int32, in rising order
    hash: Array  # [occurrences] uint32
    name: Callable[[int], str]
    """Of one occurrence. Only `--readable` and `--explain` pay for names."""


class Numbers(NamedTuple):
    """Features that every text has a value for."""

    names: Sequence[str]
    values: Array  # [texts, names]


Found = Iterator[Presence | Numbers]


@dataclass(frozen=True)
class Texts:
    """Tagged texts, with what is known of each of their words."""

    tagged: TaggedTexts
    facts: Columns  # [words] each, from `words.facts_of`
    lexicons: dict[str, tuple[Lexicon, Ints]]
    """Each lexicon, with each word's row in it."""
    sources: Texts | None = None
    encoder: Callable[[TaggedTexts], Array] | None = None

    def __len__(self) -> int:
        return len(self.tagged.bounds) - 1

    def __getitem__(self, fact: str) -> Array:
        """[tokens]"""
        values: Array = self.facts[fact].take(self.tagged.word)
        return values

    @cached_property
    def text(self) -> Ints:
        """[tokens]: the text that each belongs to."""
        return owners(self.tagged.bounds).astype(np.int32)

    @cached_property
    def lengths(self) -> Ints:
        return np.diff(self.tagged.bounds)

    @cached_property
    def pairs(self) -> list[Pair]:
        """Each text beside its source."""
        if self.sources is None or self.tagged.sources is None:
            return []
        sources = documents(self.sources.tagged, self.sources.facts)
        own = documents(self.tagged, self.facts)
        return [Pair(text, sources[n]) for text, n in zip(own, self.tagged.sources.of_text.tolist(), strict=True)]

    @cached_property
    def vectors(self) -> dict[str, Floats]:
        """[words, width] in each lexicon of vectors."""
        listed = self.lexicons.items()
        return {name: lexicon.vectors(rows) for name, (lexicon, rows) in listed if isinstance(lexicon, VectorLexicon)}

    def sum(self, values: Array) -> Floats:
        """[texts] from [tokens]"""
        return np.bincount(self.text, values, len(self)).astype(np.float64)

    def counts(self, kinds: Ints, width: int) -> Floats:
        """[texts, width]: how many tokens are of each kind."""
        return np.bincount(self.text * width + kinds, minlength=len(self) * width).reshape(-1, width).astype(np.float64)


def mixed(hashes: Array, more: Array) -> Array:
    """The hash of two things in a row. Its high bits are the well-mixed ones."""
    joined: Array = hashes >> 15
    joined ^= hashes
    joined += more
    joined *= _MIXER
    return joined


def ngrams(items: Array, text: Ints, sizes: range, name: Callable[[int, int], str], salt: str = "") -> Found:
    """Every run of `items` (uint32) within one text. A run's hash extends the shorter run's, all at once.

    `name` spells the items from a start to an end.
    """
    hashes = hashes_of([salt]).repeat(len(items))
    for size in range(1, min(sizes.stop, len(items) + 1)):
        count = len(items) - size + 1
        hashes = mixed(hashes[:count], items[size - 1 :])
        if size in sizes:
            whole = text[:count] == text[size - 1 :]
            starts = cache(partial(np.flatnonzero, whole))
            yield Presence(text[:count][whole], hashes[whole], partial(_name_of_run, name, starts, size))


def _name_of_run(name: Callable[[int, int], str], starts: Callable[[], Ints], size: int, occurrence: int) -> str:
    start = int(starts()[occurrence])
    return name(start, start + size)


def token_ngrams(texts: Texts, fact: str, sizes: range) -> Found:
    """N-grams of a fact that is a string, and so has a twin named `FACT_hash`."""
    spelled, word = texts.facts[fact], texts.tagged.word
    return ngrams(texts[f"{fact}_hash"], texts.text, sizes, lambda start, end: " ".join(spelled[word[start:end]]))
