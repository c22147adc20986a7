"""A summary beside its source, in the terms that the features of the pair compare them by."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import groupby
from typing import NamedTuple

import regex

from vaglio.arrays import owners
from vaglio.features.token_vectors import COARSE_POS
from vaglio.tagging.tokens import TaggedTexts
from vaglio.vocabulary import Columns

CONTENT = ("NOUN", "PROPN", "VERB", "ADJ", "ADV", "NUM")
_STEM = 6
_NUMBER = regex.compile(r"\d+(?:[.,]\d+)*").findall
_DECIMAL_ZEROS = regex.compile(r"(?<=[.,]\d)0$|[.,]00?$")
_SPELLED = (
    "two three four five six seven eight nine ten eleven twelve",
    "due tre quattro cinque sei sette otto nove dieci undici dodici",
)
_DIGITS = {word: str(number) for words in _SPELLED for number, word in enumerate(words.split(), 2)}


class Token(NamedTuple):
    form: str
    stem: str
    """The start of the lemma, or a number's digits: what two tokens must share to be the same word."""
    pos: str
    kind: str
    """`number`, `name`, `word` for any other content word, or empty."""
    word: int  # into the words of its `Texts`


class Document:
    def __init__(self, sentences: list[list[Token]]) -> None:
        self.sentences = sentences
        self.tokens = [token for sentence in sentences for token in sentence]
        self.stems = [token.stem for token in self.tokens]

    def has(self, token: Token) -> bool:
        return token.stem in self._known or token.form in self._known

    def runs(self, size: int) -> Iterator[tuple[str, ...]]:
        return zip(*(self.stems[start:] for start in range(size)), strict=False)

    def closest(self, sentence: list[Token]) -> tuple[int | None, float]:
        """The sentence here that has most of this one's content words, with their share."""
        stems = dict.fromkeys(token.stem for token in sentence if token.kind)
        found = Counter(place for stem in stems for place in self.places.get(stem, ())[:200])
        return next(((place, count / len(stems)) for place, count in found.most_common(1)), (None, 0.0))

    @cached_property
    def places(self) -> dict[str, list[int]]:
        """The sentences that each stem stands in."""
        places = defaultdict(list)
        for place, sentence in enumerate(self.sentences):
            for stem in {token.stem for token in sentence}:
                places[stem].append(place)
        return dict(places)

    @cached_property
    def bigrams(self) -> set[tuple[str, ...]]:
        return set(self.runs(2))

    @cached_property
    def trigrams(self) -> set[tuple[str, ...]]:
        return set(self.runs(3))

    @cached_property
    def _known(self) -> set[str]:
        """Also the parts of a word such as 20-run."""
        forms = {token.form for token in self.tokens}
        parts = {part for form in forms if not form.isalpha() for part in (*form.split("-"), *_numbers(form))}
        return {*self.stems, *forms, *parts}


class Pair:
    def __init__(self, summary: Document, source: Document) -> None:
        self.summary = summary
        self.source = source
        self.unsupported = [token for token in summary.tokens if token.kind and not source.has(token)]

    @cached_property
    def alignment(self) -> list[tuple[int | None, float]]:
        """For each sentence of the summary, the closest of the source."""
        return list(map(self.source.closest, self.summary.sentences))

    def misplaced(self, kind: str) -> Iterator[Token]:
        """What the source has, but not around the sentence that says the rest."""
        for sentence, (place, _) in zip(self.summary.sentences, self.alignment, strict=True):
            for token in sentence:
                places = self.source.places.get(token.stem) if token.kind == kind else None
                if places and place is not None and all(abs(other - place) > 1 for other in places):
                    yield token


def documents(tagged: TaggedTexts, facts: Columns) -> list[Document]:
    known = zip(tagged.words, *(facts[fact].tolist() for fact in ("form", "lemma", "pos")), strict=True)
    words = [_token(word.form, form, lemma, COARSE_POS[pos], n) for n, (word, form, lemma, pos) in enumerate(known)]
    sentences: list[list[list[Token]]] = [[] for _ in tagged.bounds[1:]]
    rows = zip(owners(tagged.bounds).tolist(), tagged.sent.tolist(), tagged.word.tolist(), strict=True)
    for (text, _), sentence in groupby(rows, lambda row: row[:2]):
        sentences[text].append([words[word] for *_, word in sentence])
    return list(map(Document, sentences))


def _token(written: str, form: str, lemma: str, pos: str, index: int) -> Token:
    if numbers := _numbers(form) if pos == "NUM" or not form.isalpha() else ():
        return Token(form, numbers[0], pos, "number", index)
    if pos == "PROPN" and not written.islower():
        return Token(form, form.removesuffix("'s").rstrip(".'"), pos, "name", index)
    return Token(form, lemma.removesuffix("'s")[:_STEM], pos, "word" if pos in CONTENT else "", index)


@lru_cache(maxsize=4096)
def _numbers(form: str) -> list[str]:
    """1,250.50 and 1.250,5 give the same digits, and so do five and 5."""
    if form in _DIGITS:
        return [_DIGITS[form]]
    return [_DECIMAL_ZEROS.sub("", number).replace(".", "").replace(",", "") for number in _NUMBER(form)]
