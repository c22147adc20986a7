"""The paper's lexicon features. Each is computed once for every lexicon of the type that it needs."""

from collections.abc import Iterator
from functools import cache, partial

import numpy as np

from vaglio.arrays import Bools, Floats, Ints, hashes_of, reduce_runs, summarize_runs
from vaglio.features.text.groups import Found, Numbers, Presence, Texts, mixed, ngrams
from vaglio.features.token_vectors import COARSE_POS
from vaglio.lexicons.lexicon import UNKNOWN, Lexicon, PolarityLexicon, SocialLexicon, VectorLexicon

POLARITIES = ("NEG", "NEUTRAL", "POS", "ABSENT")
_NEGATIVE, _NEUTRAL, _POSITIVE, _ABSENT = range(4)
_SECTIONS = ("start", "middle", "end")
_MODIFIER_REACH = 2
_COMBINED = {"nouns": "NOUN", "adjectives": "ADJ", "verbs": "VERB"}


def emoticons_presence(texts: Texts) -> Found:
    yield Numbers(["positive", "negative"], np.column_stack([texts.sum(texts["emoticon"] == s) > 0 for s in (1, -1)]))


def lemma_sentiment_polarity_ngrams(texts: Texts) -> Found:
    for name, polarity in _polarities(texts):
        spell = partial(_spell_polarities, name, polarity)
        yield from ngrams(polarity.astype(np.uint32), texts.text, range(1, 4), spell, salt=_salt(texts, name))


def polarity_modifier(texts: Texts) -> Found:
    """An adjective or adverb shortly before a polar word, paired with that polarity: non_POS."""
    for name, polarity in _polarities(texts):
        for gap in range(1, _MODIFIER_REACH + 1):
            polar = np.isin(polarity[gap:], (_NEGATIVE, _POSITIVE)) & (texts.text[:-gap] == texts.text[gap:])
            tokens = np.flatnonzero(polar & texts["is_modifier"][:-gap])
            kinds = polarity[tokens + gap]
            hashes = mixed(texts["form_hash"][tokens], kinds.astype(np.uint32) + hashes_of([_salt(texts, name)]))
            yield Presence(texts.text[tokens], hashes, partial(_spell_modifier, name, texts, tokens, kinds))


def pmi_score(texts: Texts) -> Found:
    for name, lexicon, rows in _lexicons(texts, SocialLexicon):
        scores = lexicon.pmi(rows)[texts.tagged.word][:, None]
        summaries = list(summarize_runs([np.add, np.minimum, np.maximum], scores, texts.tagged.bounds))
        yield Numbers([f"{name} {part}" for part in ("sum", "minimum", "maximum")], np.hstack(summaries))


def sentiment_polarity_distribution(texts: Texts) -> Found:
    for name, polarity in _polarities(texts):
        counts = texts.counts(np.where(polarity == _ABSENT, _NEUTRAL, polarity), 3)
        yield Numbers([f"{name} {kind}" for kind in POLARITIES[:3]], counts / texts.lengths.clip(min=1)[:, None])


def most_frequent_sentiment_polarity(texts: Texts) -> Found:
    for name, polarity in _polarities(texts):
        yield Numbers([f"{name} {kind}" for kind in POLARITIES[:3]], _commonest(texts.counts(polarity, 4)))


def sentiment_polarity_in_text_sections(texts: Texts) -> Found:
    section = 3 * (np.arange(len(texts.text)) - texts.tagged.bounds[texts.text]) // texts.lengths[texts.text]
    for name, polarity in _polarities(texts):
        commonest = _commonest(texts.counts(4 * section + polarity, 12).reshape(-1, 4))
        names = [f"{name} {part} {kind}" for part in _SECTIONS for kind in POLARITIES[:3]]
        yield Numbers(names, commonest.reshape(-1, len(names)))


def word_embeddings_combination(texts: Texts) -> Found:
    """The mean vector of the nouns, of the adjectives and of the verbs."""
    for name, lexicon, rows in _lexicons(texts, VectorLexicon):
        vectors, known = texts.vectors[name], (rows != UNKNOWN)[texts.tagged.word]
        for part, pos in _COMBINED.items():
            (sums,), counts = _pooled([np.add], texts, vectors, known & (texts["pos"] == COARSE_POS.index(pos)))
            yield Numbers(_components(name, part, lexicon.width), sums / counts)


def word_embeddings_pooling(texts: Texts) -> Found:
    """Not in the paper: over all words, the mean vector, and each component's largest and smallest value."""
    for name, lexicon, rows in _lexicons(texts, VectorLexicon):
        known = (rows != UNKNOWN)[texts.tagged.word]
        pooled, counts = _pooled([np.add, np.maximum, np.minimum], texts, texts.vectors[name], known)
        pooled[0] /= counts
        for part, values in zip(("mean", "maximum", "minimum"), pooled, strict=True):
            yield Numbers(_components(name, part, lexicon.width), values)


def encoder_pooling(texts: Texts) -> Found:
    """Not in the paper: the mean of the tokens' vectors in their context."""
    if texts.encoder:
        vectors = texts.encoder(texts.tagged).astype(np.float32)
        means = reduce_runs(np.add, vectors, texts.tagged.bounds) / texts.lengths.clip(min=1)[:, None]
        yield Numbers(_components("encoder", "average", vectors.shape[1]), means)


def _pooled(functions: list[np.ufunc], texts: Texts, vectors: Floats, chosen: Bools) -> tuple[Floats, Floats]:
    """[functions, texts, width] over the chosen tokens, and [texts, 1] of their number, or 1 if there is none."""
    tokens = np.flatnonzero(chosen)
    bounds = tokens.searchsorted(texts.tagged.bounds)
    pooled = summarize_runs(functions, vectors, bounds, texts.tagged.word[tokens])
    return pooled, np.diff(bounds).clip(min=1).astype(np.float32)[:, None]


def _lexicons[Typed: Lexicon](texts: Texts, wanted: type[Typed]) -> Iterator[tuple[str, Typed, Ints]]:
    return ((name, lexicon, rows) for name, (lexicon, rows) in texts.lexicons.items() if isinstance(lexicon, wanted))


def _polarities(texts: Texts) -> Iterator[tuple[str, Ints]]:
    """For each polarity lexicon, each token's place in POLARITIES."""
    for name, lexicon, rows in _lexicons(texts, PolarityLexicon):
        yield name, np.where(rows == UNKNOWN, _ABSENT, lexicon.polarities(rows) + 1)[texts.tagged.word]


def _salt(texts: Texts, name: str) -> str:
    """Keeps two lexicons' features apart, whatever their files are called."""
    return texts.lexicons[name][0].archive.digest


def _commonest(counts: Floats) -> Floats:
    """One-hot. Nearly every word is neutral, so neutral wins only where the polar words are level."""
    return np.eye(3)[np.sign(counts[:, _POSITIVE] - counts[:, _NEGATIVE]).astype(np.int64) + 1]


@cache
def _components(name: str, part: str, width: int) -> list[str]:
    return [f"{name} {part}[{component}]" for component in range(width)]


def _spell_polarities(name: str, polarity: Ints, start: int, end: int) -> str:
    return " ".join([name, *(POLARITIES[kind] for kind in polarity[start:end])])


def _spell_modifier(name: str, texts: Texts, tokens: Ints, kinds: Ints, n: int) -> str:
    return f"{name} {texts.facts['form'][texts.tagged.word[tokens[n]]]}_{POLARITIES[kinds[n]]}"
