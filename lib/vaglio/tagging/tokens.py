"""Tagged texts, and the `tokens` field that carries them from one command to the next."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from typing import Any, NamedTuple, Self

import numpy as np
import xxhash

from vaglio.arrays import Bools, Ints, bounds_of, distinct, renumbered
from vaglio.vocabulary import Columns, Vocabulary

TOKENS_FIELD = "tokens"
_WORD_COLUMNS = ("form", "lemma", "pos", "xpos")
_NUMBER_COLUMNS = ("start", "sent")


class Word(NamedTuple):
    form: str
    lemma: str
    pos: str
    xpos: str


class Sources(NamedTuple):
    """What some texts are about, such as the articles of summaries."""

    tagged: TaggedTexts
    of_text: Ints  # [texts] into the sources


@dataclass(frozen=True)
class TaggedTexts:
    """The tokens of some texts, end to end. Work on a word is done once, for its entry in `words`."""

    vocabulary: Vocabulary[Word]
    entries: Ints  # [words] into the vocabulary
    word: Ints  # [tokens] into words
    start: Ints  # [tokens] code points into the text
    sent: Ints  # [tokens] the sentence, counted within the text
    bounds: Ints  # [texts + 1] into the tokens
    sources: Sources | None = None

    @classmethod
    def from_columns(cls, texts: Sequence[dict[str, Any]], vocabulary: Vocabulary[Word] | None = None) -> Self:
        """The inverse of `columns`."""
        joined = {name: list(chain.from_iterable(text[name] for text in texts)) for name in _WORD_COLUMNS}
        words, word = distinct(list(zip(*joined.values(), strict=True)))
        start, sent = (
            np.fromiter(chain.from_iterable(text[name] for text in texts), np.int64) for name in _NUMBER_COLUMNS
        )
        vocabulary = Vocabulary() if vocabulary is None else vocabulary
        entries = vocabulary.numbers(list(map(Word._make, words)))
        return cls(vocabulary, entries, word, start, sent, bounds_of([len(t["form"]) for t in texts]))

    @cached_property
    def words(self) -> list[Word]:
        return list(map(self.vocabulary.keys.__getitem__, self.entries.tolist()))

    def of_words(self, compute: Callable[[list[Word]], Columns]) -> Columns:
        """A row for each of `words`. What an earlier batch has computed is not computed again."""
        return self.vocabulary.table(compute).take(self.entries)

    def columns(self) -> Iterator[dict[str, Any]]:
        """For each text, the parallel lists of its `tokens` field."""
        table = np.array(list(chain.from_iterable(self.words)), object).reshape(-1, len(_WORD_COLUMNS))
        form, lemma, pos, xpos = table[self.word].T.tolist()
        start, sent = self.start.tolist(), self.sent.tolist()
        for a, b in pairwise(self.bounds.tolist()):
            yield {
                "form": form[a:b],
                "lemma": lemma[a:b],
                "pos": pos[a:b],
                "xpos": xpos[a:b],
                "start": start[a:b],
                "sent": sent[a:b],
            }

    def select(self, tokens: Ints, bounds: Ints, origins: Ints) -> Self:
        """New texts made of these tokens, each from the text here that `origins` names."""
        used, word = renumbered(self.word[tokens])
        sources = self.sources and self.sources._replace(of_text=self.sources.of_text[origins])
        return type(self)(
            self.vocabulary, self.entries[used], word, self.start[tokens], self.sent[tokens], bounds, sources
        )

    @cached_property
    def ends_sentence(self) -> Bools:
        """[tokens]"""
        ends: Bools = self.sent != np.roll(self.sent, -1)
        ends[self.bounds[1:][np.diff(self.bounds) > 0] - 1] = True
        return ends


def text_digest(text: str) -> str:
    """Stands for the text in the fields that are made from it, so that an edit to it is noticed."""
    return xxhash.xxh3_64_hexdigest(text.encode())


def is_well_formed(tokens: dict[str, Any]) -> bool:
    """Whether a `tokens` field still has all its lists, equally long and of the right types."""
    try:
        for name in _WORD_COLUMNS:
            if not all(tokens[name]) or not isinstance("".join(tokens[name]), str):
                return False
        return len({len(tokens[name]) for name in _WORD_COLUMNS + _NUMBER_COLUMNS}) == 1 and all(
            isinstance(sum(tokens[name]), int) for name in _NUMBER_COLUMNS
        )
    except KeyError, TypeError:
        return False
