"""The paper's raw and lexical text features."""

import numpy as np

from vaglio.arrays import bounds_of, ranges
from vaglio.features.text.groups import Found, Numbers, Presence, Texts, mixed, ngrams, token_ngrams


def number_of_tokens(texts: Texts) -> Found:
    yield Numbers(["count"], texts.lengths[:, None])


def character_ngrams(texts: Texts) -> Found:
    """Over the tokens in lower case, with one space around each, so that spacing makes no difference."""
    spelled = [f" {form} " for form in texts.facts["form"].tolist()]
    letters = np.frombuffer("".join(spelled).encode("utf-32-le"), "<u4")
    bounds, word = bounds_of(list(map(len, spelled))), texts.tagged.word
    shares_space = np.diff(texts.text, prepend=-1) == 0
    lengths = np.diff(bounds)[word] - shares_space
    joined = letters[ranges(bounds[word] + shares_space, lengths)]
    text = np.repeat(texts.text, lengths)
    return ngrams(joined, text, range(2, 6), lambda start, end: joined[start:end].tobytes().decode("utf-32-le"))


def word_ngrams(texts: Texts) -> Found:
    return token_ngrams(texts, "form", range(1, 3))


def lemma_ngrams(texts: Texts) -> Found:
    return token_ngrams(texts, "lemma", range(1, 3))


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
