"""Features of a pair: what a summary says that its source does not support.

None is a count over the source, whose length says nothing about the summary's truth.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import wraps
from itertools import pairwise

import numpy as np

from vaglio.arrays import hashes_of
from vaglio.features.text.groups import Found, Numbers, Presence, Texts
from vaglio.features.text.pairs import Document, Pair, Token
from vaglio.lexicons.lexicon import PolarityLexicon, VectorLexicon

_QUOTES = ('"', "«", "»")
_SAYING = (
    "say tell state announ claim add accord remark note explai argue declar confir report warn emphas highli "
    "dire afferm dichia annunc aggiun spiega second sosten confer riferi sottol"
)
_SAYS = frozenset(_SAYING.split())
_SPEAKER_REACH = 4
_NEGATIONS = frozenset(("not", "no", "never", "without", "non", "mai", "senza", "nessuno"))
_LEAD = 3
_FAR = 0.5

Measures = dict[str, float]


def _of_each_pair(measure: Callable[[Pair], Measures]) -> Callable[[Texts], Found]:
    @wraps(measure)
    def group(texts: Texts) -> Found:
        names = list(measure(Pair(Document([]), Document([]))))
        yield Numbers(names, np.array([list(measure(pair).values()) for pair in texts.pairs]).reshape(-1, len(names)))

    return group


@_of_each_pair
def unsupported_numbers(pair: Pair) -> Measures:
    """A number is `replaced` if the source has another beside the same word."""
    tokens, slots = pair.summary.tokens, {slot for _, around in _numbers_in(pair.source) for slot in around}
    numbers = list(_numbers_in(pair.summary))
    replaced = [t for t, around in numbers if not pair.source.has(t) and not slots.isdisjoint(around)]
    moved = [t for t, around in numbers if pair.source.has(t) and slots.isdisjoint(around)]
    return _lacking(pair, "number") | {
        "replaced": len(set(replaced)),
        "moved": len(set(moved)),
        "density": _share(len(numbers), len(tokens)),
    }


@_of_each_pair
def unsupported_names(pair: Pair) -> Measures:
    """A summary that gives a deed to someone else also drops the name that the source has."""
    counts = Counter(token.stem for token in pair.source.tokens if token.kind == "name")
    lead = {token for sentence in pair.source.sentences[:_LEAD] for token in sentence if token.kind == "name"}
    kept = set(pair.summary.stems)
    tokens = pair.summary.tokens
    is_new = [token.kind == "name" and not pair.source.has(token) for token in tokens]
    first = len(pair.summary.sentences[0]) if tokens else 0
    joined = [(a.stem, b.stem) for a, b in pairwise(tokens) if a.kind == b.kind == "name"]
    return _lacking(pair, "name") | {
        "full names": sum(map(min, is_new, is_new[1:], strict=False)),
        "in first sentence": sum(is_new[:first]),
        "repeated": sum(is_new) - len({token.stem for token, new in zip(tokens, is_new, strict=True) if new}),
        "recombined": _mean(run not in pair.source.bigrams for run in joined),
        "main names dropped": _mean(stem not in kept for stem, _ in counts.most_common(4)),
        "lead names dropped": _mean(token.stem not in kept for token in lead),
    }


@_of_each_pair
def unsupported_quotations(pair: Pair) -> Measures:
    marks = [place for place, token in enumerate(pair.summary.tokens) if token.form in _QUOTES]
    quoted = [pair.summary.tokens[start + 1 : end] for start, end in zip(marks[::2], marks[1::2], strict=False)]
    invented = [
        tokens
        for tokens in ([token for token in tokens if token.pos != "PUNCT"] for tokens in quoted)
        if not all(map(pair.source.has, tokens))
        or _mean(run not in pair.source.bigrams for run in Document([tokens]).runs(2)) > _FAR
    ]
    return {"count": len(quoted), "unsupported": len(invented)}


@_of_each_pair
def unsupported_speakers(pair: Pair) -> Measures:
    speakers, heard = set(_speakers(pair.summary)), {token.stem for token in _speakers(pair.source)}
    return {
        "count": len(speakers),
        "unsupported": sum(not pair.source.has(token) for token in speakers),
        "silent in the source": sum(token.stem not in heard and pair.source.has(token) for token in speakers),
    }


@_of_each_pair
def unsupported_words(pair: Pair) -> Measures:
    tokens, source = pair.summary.tokens, pair.source
    shares = {
        pos: _mean(not source.has(token) for token in tokens if token.pos == pos and token.kind == "word")
        for pos in ("NOUN", "VERB", "ADJ", "ADV")
    }
    lead = {token.stem for sentence in source.sentences[:_LEAD] for token in sentence if token.kind == "word"}
    return shares | {
        "share": _share(len(pair.unsupported), sum(bool(token.kind) for token in tokens)),
        "bigrams": _mean(run not in source.bigrams for run in pair.summary.runs(2)),
        "trigrams": _mean(run not in source.trigrams for run in pair.summary.runs(3)),
        "negations": sum(run[0] in _NEGATIONS and run not in source.bigrams for run in pair.summary.runs(2)),
        "lead words dropped": _share(len(lead.difference(pair.summary.stems)), len(lead)),
    }


@_of_each_pair
def unsupported_sentences(pair: Pair) -> Measures:
    """How much of each sentence the closest one of the source lacks, and how much the whole source does."""
    closest = [1 - share for _, share in pair.alignment] or [0]
    whole = [_mean(not pair.source.has(t) for t in sentence if t.kind) for sentence in pair.summary.sentences] or [0]
    return {
        f"{name} {part}": value
        for name, shares in (("closest", closest), ("whole", whole))
        for part, value in zip(
            ("best", "worst", "mean", "first", "last"),
            (min(shares), max(shares), _mean(shares), shares[0], shares[-1]),
            strict=True,
        )
    }


def unsupported_meaning(texts: Texts) -> Found:
    """Whether the new words are paraphrases, by their vectors, and whether they change the tone."""
    sources = texts if texts.sources is None else texts.sources
    for name, (lexicon, rows) in texts.lexicons.items():
        if isinstance(lexicon, VectorLexicon):
            own, theirs, names = texts.vectors[name], sources.vectors[name], _VECTOR_MEASURES
            values = [_distances(pair, own, theirs) for pair in texts.pairs]
        elif isinstance(lexicon, PolarityLexicon):
            polarities, names = (
                (lexicon.polarities(rows), lexicon.polarities(sources.lexicons[name][1])),
                _TONE_MEASURES,
            )
            values = [_tone(pair, *polarities) for pair in texts.pairs]
        else:
            continue
        yield Numbers([f"{name} {measure}" for measure in names], np.array(values).reshape(-1, len(names)))


def unsupported_lemmas(texts: Texts) -> Found:
    """The new words themselves, and the words beside a new number or name."""
    found = [(text, name) for text, pair in enumerate(texts.pairs) for name in _novelties(pair)]
    text, names = np.array([text for text, _ in found], np.int64), [name for _, name in found]
    yield Presence(text, hashes_of(names), names.__getitem__)


_VECTOR_MEASURES = ("distance", "distance of nouns", "far words", "distance of the whole")
_TONE_MEASURES = ("positive", "negative", "shift", "size of shift")


def _distances(pair: Pair, own: np.ndarray, theirs: np.ndarray) -> list[float]:
    new = [token for token in pair.unsupported if token.kind == "word" and own[token.word].any()]
    words = [[token.word for token in document.tokens if token.kind] for document in (pair.summary, pair.source)]
    gaps = 1 - (own[[token.word for token in new]] @ theirs[np.unique(words[1]).astype(int)].T).max(axis=1, initial=0)
    whole = own[words[0]].sum(axis=0), theirs[words[1]].sum(axis=0)
    return [
        _mean(gaps),
        _mean(gap for gap, token in zip(gaps, new, strict=True) if token.pos == "NOUN"),
        _share((gaps > _FAR).sum(), len(words[0])),
        1 - whole[0] @ whole[1] / max(np.linalg.norm(whole[0]) * np.linalg.norm(whole[1]), 1e-9),
    ]


def _tone(pair: Pair, own: np.ndarray, theirs: np.ndarray) -> list[float]:
    new = own[[token.word for token in pair.unsupported]]
    shift = _mean(own[[t.word for t in pair.summary.tokens]]) - _mean(theirs[[t.word for t in pair.source.tokens]])
    return [*(_share((new == side).sum(), len(pair.summary.tokens)) for side in (1, -1)), shift, abs(shift)]


def _novelties(pair: Pair) -> Iterator[str]:
    tokens = pair.summary.tokens
    for place, token in enumerate(tokens):
        if token.kind == "word" and not pair.source.has(token):
            yield token.stem
        elif token.kind and not pair.source.has(token):
            yield from (f"{other.stem} <{token.kind}>" for other in tokens[max(0, place - 1) : place])
            yield from (f"<{token.kind}> {other.stem}" for other in tokens[place + 1 : place + 2])


def _lacking(pair: Pair, kind: str) -> Measures:
    stated = {token.stem for token in pair.summary.tokens if token.kind == kind}
    lacking = {token.stem for token in pair.unsupported if token.kind == kind}
    return {
        "count": len(stated),
        "any unsupported": bool(lacking),
        "unsupported": len(lacking),
        "share": _share(len(lacking), len(stated)),
        "misplaced": _share(len({token.stem for token in pair.misplaced(kind)}), len(stated)),
    }


def _numbers_in(document: Document) -> Iterator[tuple[Token, Sequence[str]]]:
    """Each number with the content words that it stands beside."""
    for place, token in enumerate(document.tokens):
        if token.kind == "number":
            beside = (*document.tokens[max(0, place - 1) : place], *document.tokens[place + 1 : place + 2])
            yield token, [other.stem for other in beside if other.kind or other.form in "%$€"]


def _speakers(document: Document) -> Iterator[Token]:
    for sentence in document.sentences:
        for place, token in enumerate(sentence):
            if token.stem in _SAYS:
                near = sentence[max(0, place - _SPEAKER_REACH) : place + _SPEAKER_REACH]
                yield from (other for other in near if other.kind == "name")


def _share(part: float, whole: float) -> float:
    return part / whole if whole else 0.0


def _mean(values: Iterable[float]) -> float:
    listed = list(values)
    return _share(sum(map(float, listed)), len(listed))
