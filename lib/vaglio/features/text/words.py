"""What the feature groups need to know of a word, worked out once for each."""

import re

import numpy as np

from vaglio.arrays import hashes_of
from vaglio.features.token_vectors import COARSE_POS, coarse_pos
from vaglio.lexicons.seeds import NEGATIVE_EMOJI, POSITIVE_EMOJI
from vaglio.tagging.spelling import MENTION, URL, lexicon_form, normalize, respellings
from vaglio.tagging.tokens import Word
from vaglio.vocabulary import Columns

_REPEATED = re.compile(r"(\D)\1\1|(\D\D)\2\2|(ah|ha|eh|he|ih|hi)\3").search
_EMOTICONS = dict.fromkeys(POSITIVE_EMOJI.split(), 1) | dict.fromkeys(NEGATIVE_EMOJI.split(), -1)
_SMILE, _FROWN = (re.compile(rf"[:;=][-^']?{mouth}$").match for mouth in (r"[)dp*\]]+", r"[(/|]+"))
_NEGATIONS = ("not", "n't", "no")  # UD tags these as particles and determiners, and Italian's as an adverb.


def facts_of(words: list[Word]) -> Columns:
    """A fact that is a string has a twin, `FACT_hash`."""
    spellings = [normalize(word.form) for word in words]
    listed = list(map(lexicon_form, spellings))
    forms = [URL if entry == URL else spelling.lower() for spelling, entry in zip(spellings, listed, strict=True)]
    pos = [coarse_pos(word.pos) for word in words]
    strings = {
        "form": forms,
        "lemma": [URL if form == URL else word.lemma.lower() for word, form in zip(words, forms, strict=True)],
        "coarse": [COARSE_POS[n] for n in pos],
        "fine": [word.xpos for word in words],
        "repeated": [found[found.lastindex or 0] if found else "" for found in map(_REPEATED, forms)],
    }
    flags = {
        "is_mention": [entry == MENTION for entry in listed],
        "is_hashtag": [form[0] == "#" and len(form) > 1 for form in forms],
        "is_modifier": [
            word.pos in ("ADJ", "ADV") or form in _NEGATIONS or form[-3:] == "n't"
            for word, form in zip(words, forms, strict=True)
        ],
        "asks": ["?" in form for form in forms],
        "exclaims": ["!" in form for form in forms],
    }
    return {
        **{name: np.array(column, object) for name, column in strings.items()},
        **{f"{name}_hash": hashes_of(column) for name, column in strings.items()},
        **{name: np.array(column, bool) for name, column in flags.items()},
        "pos": np.array(pos, np.int8),
        "emoticon": np.array(
            [0 if form[0].isalnum() or form[0] == "@" else _emoticon(form) for form in forms], np.int8
        ),
    }


def _emoticon(form: str) -> int:
    listed = next((_EMOTICONS[spelling] for spelling in (form, *respellings(form)) if spelling in _EMOTICONS), 0)
    return listed or (1 if _SMILE(form) else -1 if _FROWN(form) else 0)
