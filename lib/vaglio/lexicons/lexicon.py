"""The three types of lexicon, and how a word is looked up in any of them."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import ClassVar, NamedTuple, Self

import numpy as np
import xxhash

from vaglio.archive import Archive, Meta, pack_strings, unpack_strings
from vaglio.arrays import Array, Floats, Ints, bounds_of, lengths_of, owners
from vaglio.errors import VaglioError
from vaglio.tagging.spelling import MENTION, URL, lexicon_form, normalize, respellings
from vaglio.tagging.tokens import Word

KIND = "lexicon"
UNKNOWN = 0
"""The row of a word that a lexicon does not list. Entry n has row n + 1."""


class Entry(NamedTuple):
    """`word` is in `lexicon_form`. Without `pos`, the entry serves every part of speech."""

    word: str
    pos: str = ""

    @classmethod
    def of(cls, form: str, pos: str = "") -> Self:
        return cls(lexicon_form(normalize(form)), pos)

    @property
    def key(self) -> str:
        return f"{self.word}\t{self.pos}"


class Lexicon:
    """Words are found by binary search in their sorted hashes, so opening a large lexicon builds nothing."""

    type: ClassVar[str]

    def __init__(self, archive: Archive) -> None:
        self.archive = archive

    @property
    def _table(self) -> Array:
        return self.archive.arrays["table"]

    @classmethod
    def _build(cls, entries: Sequence[Entry], table: Array, meta: Meta) -> Self:
        """Where entries share a word, the first also stands for the word alone."""
        if not entries:
            raise VaglioError("no word is left for the lexicon; give more text, or lower --min-count")
        keys = chain((entry.key for entry in entries), (Entry(entry.word).key for entry in entries))
        hashes, first = np.unique(_hashes(list(keys)), return_index=True)
        arrays = {
            "hashes": hashes,
            "rows": (first % len(entries) + 1).astype(np.int32),
            "table": np.concatenate([np.zeros_like(table[:1]), table]),
            "words": pack_strings([entry.word for entry in entries]),
            "pos": pack_strings([entry.pos for entry in entries]),
        }
        return cls(Archive.pack(KIND, {"type": cls.type, "entries": len(entries), **meta}, arrays))

    def __len__(self) -> int:
        """How many rows there are, the unknown word's included."""
        return len(self._table)

    def entries(self) -> list[Entry]:
        return list(map(Entry, *(unpack_strings(self.archive.arrays[name]) for name in ("words", "pos")), strict=True))

    def find(self, words: Sequence[Word]) -> Ints:
        return find_in_each([self], words)[:, 0]

    def rows_of(self, hashes: Array) -> Ints:
        """Much faster if the hashes are sorted."""
        listed = self.archive.arrays["hashes"]
        places = listed.searchsorted(hashes).clip(max=len(listed) - 1)
        return np.where(listed[places] == hashes, self.archive.arrays["rows"][places], UNKNOWN)


class VectorLexicon(Lexicon):
    """Word embeddings. Only a vector's direction is kept, in one byte a component."""

    type = "vectors"

    @classmethod
    def build(cls, entries: Sequence[Entry], vectors: Floats, meta: Meta) -> Self:
        return cls.build_from_bytes(entries, cls.to_bytes(vectors), meta)

    @classmethod
    def build_from_bytes(cls, entries: Sequence[Entry], table: Array, meta: Meta) -> Self:
        return cls._build(entries, table, {"width": table.shape[1], **meta})

    @staticmethod
    def to_bytes(vectors: Floats) -> Array:
        largest = np.abs(vectors).max(axis=1, keepdims=True, initial=1e-30)
        table: Array = np.rint(vectors / largest * 127).astype(np.int8)
        return table

    @property
    def width(self) -> int:
        return int(self._table.shape[1])

    def vectors(self, rows: Ints) -> Floats:
        """[rows, width] of length 1, or 0 for an unknown word."""
        vectors: Floats = self._table.take(rows, axis=0).astype(np.float32)
        vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors)).clip(min=1)[:, None]
        return vectors


class PolarityLexicon(Lexicon):
    type = "polarity"

    @classmethod
    def build(cls, polarities: dict[Entry, int], meta: Meta) -> Self:
        table = np.array(list(polarities.values()), np.int8)
        counts = {"positive": int((table > 0).sum()), "negative": int((table < 0).sum())}
        return cls._build(list(polarities), table, counts | meta)

    def polarities(self, rows: Ints) -> Ints:
        """[rows] of -1, 0 or 1. An unknown word is neutral, as in the paper."""
        polarities: Ints = self._table[rows]
        return polarities


class SocialLexicon(Lexicon):
    """The paper's TW_GEN, TW_POS and TW_NEG: how often a word occurs in all, positive and negative texts."""

    type = "social"
    CORPORA = ("generic", "positive", "negative")

    @classmethod
    def build(cls, entries: Sequence[Entry], counts: Ints, totals: Sequence[int], meta: Meta) -> Self:
        return cls._build(entries, counts, {"tokens": dict(zip(cls.CORPORA, totals, strict=True)), **meta})

    @cached_property
    def _totals(self) -> Floats:
        return np.array([self.archive.meta["tokens"][corpus] for corpus in self.CORPORA], np.float64)

    def frequencies(self, rows: Ints) -> Floats:
        """[rows, CORPORA] relative frequencies."""
        frequencies: Floats = self._table[rows] / self._totals
        return frequencies

    def pmi(self, rows: Ints) -> Floats:
        """[rows] PMI with the positive corpus minus PMI with the negative one, in bits.

        Two imaginary occurrences, split as the corpora's sizes are, pull a rare word's score towards 0.
        """
        totals = self._totals[1:]
        logs = np.log2(self._table[rows, 1:] / totals + 2 / totals.sum())
        scores: Floats = logs[:, 0] - logs[:, 1]
        return scores


_TYPES = {cls.type: cls for cls in (VectorLexicon, PolarityLexicon, SocialLexicon)}


def load_lexicon(archive: Archive) -> Lexicon:
    return _TYPES[archive.meta["type"]](archive)


def open_lexicon(path: Path) -> Lexicon:
    return load_lexicon(Archive.open(path, KIND))


def find_in_each(lexicons: Sequence[Lexicon], words: Sequence[Word]) -> Ints:
    """[words, lexicons] rows. The search backs off to the word alone, to lower case, respellings and the lemma."""
    keys = list(map(_keys_of, words))
    word = owners(bounds_of(lengths_of(keys)))
    hashes, key = np.unique(_hashes(list(chain.from_iterable(keys))), return_inverse=True)
    rows = np.full((len(words), len(lexicons)), UNKNOWN, np.int32)
    for column, lexicon in enumerate(lexicons):
        found = lexicon.rows_of(hashes)[key]
        hits = np.flatnonzero(found)
        firsts = hits[np.diff(word[hits], prepend=-1) != 0]
        rows[word[firsts], column] = found[firsts]
    return rows


def _hashes(keys: list[str]) -> Array:
    return np.fromiter(map(xxhash.xxh3_64_intdigest, map(str.encode, keys)), np.uint64, len(keys))


def _keys_of(word: Word) -> list[str]:
    spelling = normalize(word.form)
    listed, lower = lexicon_form(spelling), spelling.lower()
    if listed in (URL, MENTION):  # Their parts are no words.
        return [f"{listed}\t{word.pos}", f"{listed}\t"]
    keys: list[str] = []
    for form in dict.fromkeys((listed, lower, *respellings(lower), word.lemma.lower())):
        keys += f"{form}\t{word.pos}", f"{form}\t"
    return keys
