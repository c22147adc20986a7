"""The paper's raw and lexical text features."""

from functools import partial

import numpy as np

from vaglio.arrays import Ints, bounds_of, lengths_of, ranges
from vaglio.features.text.groups import Found, Numbers, Presence, Texts, mixed, ngrams, token_ngrams
from vaglio.features.token_vectors import COARSE_POS

_CONTENT_POS = [COARSE_POS.index(pos) for pos in ("NOUN", "PROPN", "VERB", "ADJ", "ADV")]
_PAIR_REACH = 3


def number_of_tokens(texts: Texts) -> Found:
    yield Numbers(["count"], texts.lengths[:, None])


def character_ngrams(texts: Texts) -> Found:
    """Over the tokens in lower case, with one space around each, so that spacing makes no difference."""
    forms = texts.facts["form"].tolist()
    letters = np.frombuffer(f" {'  '.join(forms)} ".encode("utf-32-le"), "<u4")
    bounds, word = bounds_of(lengths_of(forms) + 2), texts.tagged.word
    shares_space = np.diff(texts.text, prepend=-1) == 0
    lengths = np.diff(bounds)[word] - shares_space
    joined = letters[ranges(bounds[word] + shares_space, lengths)]
    text = np.repeat(texts.text, lengths)
    return ngrams(joined, text, range(2, 6), lambda start, end: joined[start:end].tobytes().decode("utf-32-le"))


def word_ngrams(texts: Texts) -> Found:
    return token_ngrams(texts, "form", range(1, 3))


def lemma_ngrams(texts: Texts) -> Found:
    return token_ngrams(texts, "lemma", range(1, 3))


def lemma_pairs(texts: Texts) -> Found:
    """Not in the paper: two content words near each other, in either order and whatever small words part them."""
    tokens = np.flatnonzero(np.isin(texts["pos"], _CONTENT_POS))
    text, hashes = texts.text[tokens], texts["lemma_hash"][tokens]
    for gap in range(1, _PAIR_REACH + 1):
        firsts = np.flatnonzero(text[:-gap] == text[gap:])
        pair = hashes[firsts], hashes[firsts + gap]
        words = texts.tagged.word[tokens[np.column_stack([firsts, firsts + gap])]]
        yield Presence(text[firsts], mixed(np.minimum(*pair), np.maximum(*pair)), partial(_spell_pair, texts, words))


def repetition_of_ngram_chars(texts: Texts) -> Found:
    """The o of bellooo, the ah of ahahah, the ! of !!!"""
    words = texts.tagged.word
    tokens = np.flatnonzero((texts.facts["repeated"] != "")[words])
    hashes = texts["repeated_hash"][tokens]
    yield Presence(texts.text[tokens], mixed(hashes, hashes), lambda n: texts.facts["repeated"][words[tokens[n]]])


def number_of_mentions(texts: Texts) -> Found:
    yield Numbers(["count"], texts.sum(texts["is_mention"])[:, None])


def number_of_hashtags(texts: Texts) -> Found:
    yield Numbers(["count"], texts.sum(texts["is_hashtag"])[:, None])


def punctuation(texts: Texts) -> Found:
    is_last = np.diff(texts.text, append=-1) != 0
    ends = [texts.sum(texts[fact] & is_last) for fact in ("asks", "exclaims")]
    yield Numbers(["ends in ?", "ends in !"], np.column_stack(ends))


def _spell_pair(texts: Texts, words: Ints, occurrence: int) -> str:
    return " & ".join(sorted(texts.facts["lemma"][words[occurrence]]))
