"""`featurize --3d`: the paper's vector for each token.

A token travels as a few row numbers, one for each lexicon, and becomes a vector only inside the batch
that needs it. Memory and pipes then carry some bytes a token, however wide the vectors are.
"""

import binascii
import math
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from vaglio.arrays import Floats, Ints, bounds_of, hashes_of, lengths_of, ranges
from vaglio.lexicons.lexicon import UNKNOWN, Entry, Lexicon, PolarityLexicon, SocialLexicon, VectorLexicon, find_in_each
from vaglio.tagging.tokens import TaggedTexts, Word
from vaglio.vocabulary import Columns

if TYPE_CHECKING:
    from vaglio.features.encoder import Encoder

COARSE_POS = (
    "NOUN",
    "PROPN",
    "VERB",
    "ADJ",
    "ADV",
    "PRON",
    "DET",
    "ADP",
    "CONJ",
    "NUM",
    "INTJ",
    "PUNCT",
    "X",
)
_COARSE_INDEX = {pos: n for n, pos in enumerate(COARSE_POS)} | {
    fine: COARSE_POS.index(coarse) for fine, coarse in (("AUX", "VERB"), ("CCONJ", "CONJ"), ("SCONJ", "CONJ"))
}
WORD_COLUMN, _POS_COLUMN, _END_COLUMN = -3, -2, -1
_WORD_HASHES = 2**31
_WIRE_TYPE = np.dtype("<i4")


def coarse_pos(pos: str) -> int:
    """The place in `COARSE_POS` of a UD tag."""
    return _COARSE_INDEX.get(pos, _COARSE_INDEX["X"])


@dataclass(frozen=True)
class TokenRows:
    """The tokens of some texts, end to end. An encoder's vector comes first in a row, two float16 to a column."""

    rows: Ints  # [tokens, lexicons + 3]: each lexicon's row, the word's hash, the coarse PoS, 1 at a sentence's end
    bounds: Ints  # [texts + 1] into the tokens

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        return cls(np.concatenate([p.rows for p in parts]), bounds_of(np.concatenate([p.lengths for p in parts])))

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def take(self, texts: Ints) -> Self:
        lengths = self.bounds[texts + 1] - self.bounds[texts]
        return type(self)(self.rows[ranges(self.bounds[texts], lengths)], bounds_of(lengths))

    @property
    def lengths(self) -> Ints:
        return np.diff(self.bounds)

    @property
    def ends_sentence(self) -> Ints:
        return self.rows[:, _END_COLUMN]


@dataclass(frozen=True)
class Block:
    """One stretch of the token vector."""

    name: str
    column: int | slice
    width: int
    values: Callable[[Ints], Floats]  # from rows to [rows, width]


def word_embeddings(lexicon: VectorLexicon, rows: Ints) -> Floats:
    """The vector, scaled so that a typical component is 0.5 at any width, and the unknown-word flag."""
    return np.column_stack([lexicon.vectors(rows) * np.float32(math.sqrt(lexicon.width) / 2), rows == UNKNOWN])


def word_polarity(lexicon: PolarityLexicon, rows: Ints) -> Floats:
    """Negative, neutral, positive."""
    return _one_hot(3, lexicon.polarities(rows) + 1)


def social_media_frequencies(lexicon: SocialLexicon, rows: Ints) -> Floats:
    """For each corpus, whether it has the word, and the relative frequency on a log scale from 0 to 1."""
    frequencies = lexicon.frequencies(rows)
    scaled = np.log1p(frequencies * 1e6) / np.log1p(1e6)
    return np.stack([frequencies > 0, scaled], axis=2).reshape(len(rows), 2 * len(lexicon.CORPORA))


def _in_context(columns: Ints) -> Floats:
    return np.ascontiguousarray(columns, _WIRE_TYPE).view("<f2").astype(np.float32)


def _one_hot(width: int, rows: Ints) -> Floats:
    return np.eye(width, dtype=np.float32)[rows]


def _end_of_sentence(rows: Ints) -> Floats:
    return rows[:, None].astype(np.float32)


_LEXICON_GROUPS: dict[str, tuple[str, Callable[[Any, Ints], Floats]]] = {
    VectorLexicon.type: ("embeddings", word_embeddings),
    PolarityLexicon.type: ("polarity", word_polarity),
    SocialLexicon.type: ("social", social_media_frequencies),
}
_TOKEN_BLOCKS = (
    Block("pos", _POS_COLUMN, len(COARSE_POS), partial(_one_hot, len(COARSE_POS))),
    Block("end-of-sentence", _END_COLUMN, 1, _end_of_sentence),
)


class TokenVectors:
    GROUPS: ClassVar[tuple[str, ...]] = (
        *(group for group, _ in _LEXICON_GROUPS.values()),
        *(block.name for block in _TOKEN_BLOCKS),
    )

    def __init__(self, lexicons: dict[str, Lexicon], without: Collection[str], encoder: Encoder | None = None) -> None:
        self._encoder = encoder
        self._context = encoder.width // 2 if encoder else 0
        self._lexicons = list(lexicons.values())
        self._sizes = np.array([*map(len, self._lexicons), _WORD_HASHES, len(COARSE_POS), 2])
        self.blocks = []
        for lexicon_type, (group, values) in _LEXICON_GROUPS.items():
            for column, (name, lexicon) in enumerate(lexicons.items(), self._context):
                if lexicon.type == lexicon_type and group not in without:
                    width = values(lexicon, np.array([UNKNOWN])).shape[1]
                    self.blocks.append(Block(f"{group}:{name}", column, width, partial(values, lexicon)))
        self.blocks += [block for block in _TOKEN_BLOCKS if block.name not in without]
        if encoder:
            self.blocks.append(Block("encoder", slice(self._context), encoder.width, _in_context))
        self.width = sum(block.width for block in self.blocks)

    def __call__(self, tagged: TaggedTexts) -> TokenRows:
        rows = tagged.of_words(self._rows_of)["rows"].take(tagged.word, axis=0)
        rows[:, _END_COLUMN] = tagged.ends_sentence
        if self._encoder:
            rows = np.hstack([self._encoder(tagged).view(_WIRE_TYPE), rows])
        return TokenRows(rows, tagged.bounds)

    def vectors(self, rows: Ints) -> Floats:
        """[rows, width]"""
        return np.concatenate([b.values(rows[:, b.column]) for b in self.blocks], axis=1, dtype=np.float32)

    def distinct(self, rows: Ints) -> tuple[Ints, Ints]:
        """The different rows among these tokens, and each token's index into them."""
        if self._encoder:
            return rows, np.arange(len(rows))
        key, bound = np.zeros(len(rows), np.int64), 1
        for column, size in zip(rows.T, self._sizes.tolist(), strict=True):
            if bound * size >= 2**63:  # Renumber before the key, a number in mixed radix, overflows.
                key, bound = np.unique(key, return_inverse=True)[1], len(rows)
            key, bound = key * size + column, bound * size
        _, first, index = np.unique(key, return_index=True, return_inverse=True)
        return rows[first], index

    def encode(self, features: TokenRows) -> Iterator[str]:
        for start, end in pairwise(features.bounds.tolist()):
            rows = features.rows[start:end].astype(_WIRE_TYPE, copy=False)
            yield binascii.b2a_base64(rows.tobytes(), newline=False).decode()

    def decode(self, encoded: Sequence[str]) -> TokenRows:
        """The inverse of `encode`. Raises ValueError for anything that `encode` cannot have written."""
        columns = self._context + len(self._sizes)
        texts = [np.frombuffer(binascii.a2b_base64(e), _WIRE_TYPE).reshape(-1, columns) for e in encoded]
        context, listed = np.hsplit(rows := np.concatenate(texts), [self._context])
        if ((listed < 0) | (listed >= self._sizes)).any() or not np.isfinite(_in_context(context)).all():
            raise ValueError("no such row")
        return TokenRows(rows, bounds_of(lengths_of(texts)))

    def readable(self, tagged: TaggedTexts) -> Iterator[dict[str, Any]]:
        """For each text, each block's name with its [tokens, width] numbers."""
        features = self(tagged)
        for start, end in pairwise(features.bounds.tolist()):
            rows = features.rows[start:end]
            yield {b.name: b.values(rows[:, b.column]).astype(np.float64).round(4).tolist() for b in self.blocks}

    def _rows_of(self, words: list[Word]) -> Columns:
        hashes = (hashes_of([Entry.of(word.form).word.lower() for word in words]) % _WORD_HASHES).astype(np.int32)
        pos = np.array([coarse_pos(word.pos) for word in words], np.int32)
        return {"rows": np.column_stack([find_in_each(self._lexicons, words), hashes, pos, np.zeros_like(pos)])}
