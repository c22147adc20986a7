"""The table of feature groups, and the vectors that they make together.

Features that are present or absent are hashed, so no pass over the corpus is needed to list them.
"""

import binascii
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, ClassVar, Self

import numpy as np

from vaglio.arrays import Array, Ints, bounds_of, lengths_of, ranges
from vaglio.features.text import lexical, semantic, support, syntactic
from vaglio.features.text.groups import Found, Numbers, Presence, Texts
from vaglio.features.text.words import facts_of
from vaglio.lexicons.lexicon import Lexicon, find_in_each
from vaglio.tagging.tokens import TaggedTexts, Word
from vaglio.vocabulary import Columns

PRESENCE_GROUPS: dict[str, Callable[[Texts], Found]] = {
    "char-ngrams": lexical.character_ngrams,
    "word-ngrams": lexical.word_ngrams,
    "lemma-ngrams": lexical.lemma_ngrams,
    "repetitions": lexical.repetition_of_ngram_chars,
    "coarse-pos-ngrams": syntactic.coarse_pos_ngrams,
    "fine-pos-ngrams": syntactic.fine_pos_ngrams,
    "polarity-ngrams": semantic.lemma_sentiment_polarity_ngrams,
    "polarity-modifier": semantic.polarity_modifier,
    "lemma-pairs": lexical.lemma_pairs,
    "unsupported-lemmas": support.unsupported_lemmas,
}
"""A group's place here is part of its features' ids, which models store: add new groups at the end, up to 16."""
NUMBER_GROUPS: dict[str, Callable[[Texts], Found]] = {
    "tokens": lexical.number_of_tokens,
    "mentions": lexical.number_of_mentions,
    "hashtags": lexical.number_of_hashtags,
    "punctuation": lexical.punctuation,
    "pos-distribution": syntactic.coarse_pos_distribution,
    "emoticons": semantic.emoticons_presence,
    "pmi": semantic.pmi_score,
    "polarity-distribution": semantic.sentiment_polarity_distribution,
    "frequent-polarity": semantic.most_frequent_sentiment_polarity,
    "polarity-sections": semantic.sentiment_polarity_in_text_sections,
    "embeddings": semantic.word_embeddings_combination,
    "embeddings-pooling": semantic.word_embeddings_pooling,
    "unsupported-numbers": support.unsupported_numbers,
    "unsupported-names": support.unsupported_names,
    "unsupported-quotations": support.unsupported_quotations,
    "unsupported-speakers": support.unsupported_speakers,
    "unsupported-words": support.unsupported_words,
    "unsupported-sentences": support.unsupported_sentences,
    "unsupported-meaning": support.unsupported_meaning,
    "encoder": semantic.encoder_pooling,
}
PAIR_GROUPS = tuple(group for group in (*PRESENCE_GROUPS, *NUMBER_GROUPS) if group.startswith("unsupported-"))
"""Those that need a source."""
ADDED_GROUPS = ("lemma-pairs", "embeddings-pooling")
"""Those that are not in the paper."""
_FAMILIES = {
    "embeddings": ("embeddings-pooling",),
    "polarity": tuple(group for group in (*PRESENCE_GROUPS, *NUMBER_GROUPS) if "polarity" in group),
    "social": ("pmi",),
    "pos": ("coarse-pos-ngrams", "fine-pos-ngrams", "pos-distribution"),
}
"""The names that `--without` takes for `--3d` drop the like groups here."""
HASH_BITS = 20
ID_COUNT = len(PRESENCE_GROUPS) << HASH_BITS
_ID_TYPE, _NUMBER_TYPE = np.dtype("<u4"), np.dtype("<f2")
_LARGEST_NUMBER = 60_000  # of float16, roughly


@dataclass(frozen=True)
class TextRows:
    ids: Array  # [present features], sorted within each text: the group's place, then HASH_BITS of hash
    bounds: Ints  # [texts + 1] into ids
    numbers: Array  # [texts, numbers]
    """In 16 bits in a record or a training set. numpy is slow to convert them, so those of `predict` stay in 32."""

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        bounds = bounds_of(np.concatenate([np.diff(part.bounds) for part in parts]))
        numbers = np.concatenate([p.numbers for p in parts], dtype=_NUMBER_TYPE)
        return cls(np.concatenate([p.ids for p in parts]), bounds, numbers)

    def __len__(self) -> int:
        return len(self.numbers)

    def take(self, texts: Ints) -> Self:
        lengths = self.bounds[texts + 1] - self.bounds[texts]
        return type(self)(self.ids[ranges(self.bounds[texts], lengths)], bounds_of(lengths), self.numbers[texts])


class TextVectors:
    GROUPS: ClassVar[tuple[str, ...]] = tuple(
        name for name in PRESENCE_GROUPS | NUMBER_GROUPS | _FAMILIES if name != "encoder"
    )

    def __init__(
        self,
        lexicons: dict[str, Lexicon],
        without: Collection[str],
        paired: bool = False,
        encoder: Callable[[TaggedTexts], Array] | None = None,
    ) -> None:
        self._encoder = encoder
        self._lexicons = lexicons
        dropped = {*without, *(group for name in without for group in _FAMILIES.get(name, ()))}
        dropped.update(() if paired else PAIR_GROUPS, () if encoder else ["encoder"])
        self._groups = {name: find for name, find in (PRESENCE_GROUPS | NUMBER_GROUPS).items() if name not in dropped}
        self.number_names = [
            (group, name)
            for group, found in self._find(TaggedTexts.from_columns([]))
            if isinstance(found, Numbers)
            for name in found.names
        ]
        """The group and name of each column of `numbers`."""

    def __call__(self, tagged: TaggedTexts) -> TextRows:
        texts = len(tagged.bounds) - 1
        presences, numbers = [], np.empty((texts, len(self.number_names)), np.float32)
        column = 0
        for group, found in self._find(tagged):
            if isinstance(found, Presence):
                presences.append((found.text, _ids(group, found)))
            else:
                numbers[:, column : (column := column + len(found.names))] = found.values
        return TextRows(*_sorted_by_text(presences, texts), _rounded(numbers))

    def encode(self, features: TextRows) -> Iterator[str]:
        narrow = features.numbers.astype(_NUMBER_TYPE)
        for numbers, (start, end) in zip(narrow, pairwise(features.bounds.tolist()), strict=True):
            yield binascii.b2a_base64(numbers.tobytes() + features.ids[start:end].tobytes(), newline=False).decode()

    def decode(self, encoded: Sequence[str]) -> TextRows:
        """The inverse of `encode`. Raises ValueError for anything that `encode` cannot have written."""
        packed, split = list(map(binascii.a2b_base64, encoded)), len(self.number_names) * _NUMBER_TYPE.itemsize
        numbers = np.frombuffer(b"".join(text[:split] for text in packed), _NUMBER_TYPE)
        each = [np.frombuffer(text[split:], _ID_TYPE) for text in packed]
        ids = np.concatenate(each)
        if (ids >= ID_COUNT).any() or not np.isfinite(numbers).all():
            raise ValueError("no such feature")
        return TextRows(ids, bounds_of(lengths_of(each)), numbers.reshape(len(packed), len(self.number_names)))

    def readable(self, tagged: TaggedTexts) -> Iterator[dict[str, Any]]:
        """For each text, each group with its named values. A vector is one plain array."""
        texts: list[dict[str, Any]] = [{group: {} for group in self._groups} for _ in tagged.bounds[1:]]
        for group, found in self._find(tagged):
            if isinstance(found, Presence):
                for occurrence, text in enumerate(found.text.tolist()):
                    texts[text][group][found.name(occurrence)] = 1
                continue
            vector = found.names[0].removesuffix("[0]")
            for values, row in zip(texts, found.values.astype(np.float64).round(4).tolist(), strict=True):
                values[group].update({vector: row} if vector != found.names[0] else zip(found.names, row, strict=True))
        return iter(texts)

    def namer(self, tagged: TaggedTexts) -> Callable[[int], str]:
        """From the id of a feature that is present in these texts to `group:name`."""
        parts = [(group, found) for group, found in self._find(tagged) if isinstance(found, Presence)]
        starts = bounds_of([len(found.text) for _, found in parts])
        ids, first = np.unique(
            np.concatenate([np.empty(0, _ID_TYPE), *(_ids(*part) for part in parts)]), return_index=True
        )

        def name(feature: int) -> str:
            occurrence = int(first[ids.searchsorted(feature)])
            part = int(starts.searchsorted(occurrence, "right")) - 1
            return f"{parts[part][0]}:{parts[part][1].name(occurrence - int(starts[part]))}"

        return name

    def _find(self, tagged: TaggedTexts) -> Iterator[tuple[str, Presence | Numbers]]:
        texts = self._texts(tagged)
        return ((group, found) for group, find in self._groups.items() for found in find(texts))

    def _texts(self, tagged: TaggedTexts) -> Texts:
        rows = tagged.of_words(self._rows_of)["rows"]
        lexicons = {name: (lexicon, rows[:, n]) for n, (name, lexicon) in enumerate(self._lexicons.items())}
        sources = self._texts(tagged.sources.tagged) if tagged.sources else None
        return Texts(tagged, tagged.of_words(facts_of), lexicons, sources, self._encoder)

    def _rows_of(self, words: list[Word]) -> Columns:
        return {"rows": find_in_each(list(self._lexicons.values()), words)}


def _rounded(numbers: Array) -> Array:
    """In place, to the range and the 11 significant bits of float16, so that `predict` sees what training saw."""
    bits = np.minimum(numbers, _LARGEST_NUMBER, out=numbers).view(np.uint32)
    bits += (bits >> 13 & 1) + 0xFFF
    bits &= 0xFFFFE000
    return numbers


def _sorted_by_text(presences: list[tuple[Ints, Array]], texts: int) -> tuple[Array, Ints]:
    """From (text, id) occurrences, each text's different ids and their bounds.

    For 256 texts at a time the text's number fits in the id's top byte, and one fast sort of 32 bits does it all.
    """
    edges = np.arange(0, texts + 256, 256, dtype=np.int32)
    parts = [(text.astype(_ID_TYPE) << 24 | ids, text.searchsorted(edges).tolist()) for text, ids in presences]
    ids, starts, count = [np.empty(0, _ID_TYPE)], [], 0
    for block in range(len(edges) - 1):
        keys = np.concatenate([ids[0], *(keys[cuts[block] : cuts[block + 1]] for keys, cuts in parts)])
        keys.sort()
        keys = keys[np.concatenate([[True], keys[1:] != keys[:-1]])[: len(keys)]]
        starts.append(count + keys.searchsorted(np.arange(min(256, texts - edges[block]), dtype=_ID_TYPE) << 24))
        ids.append(keys & 0xFFFFFF)
        count += len(keys)
    return np.concatenate(ids), np.concatenate([*starts, [count]])


def _ids(group: str, found: Presence) -> Array:
    ids: Array = found.hash >> (32 - HASH_BITS) | np.uint32(list(PRESENCE_GROUPS).index(group) << HASH_BITS)
    return ids
