"""What the feature groups need to know of a word, worked out once for each."""

import re

import numpy as np

from vaglio.arrays import Array
from vaglio.features.text.groups import hash_of
from vaglio.features.token_vectors import COARSE_POS, coarse_pos
from vaglio.lexicons.seeds import NEGATIVE_EMOJI, POSITIVE_EMOJI
from vaglio.tagging.spelling import MENTION, URL, lexicon_form, normalize, respellings
from vaglio.tagging.tokens import Word

_STRINGS = ("form", "lemma", "coarse", "fine", "repeated")
FACTS = np.dtype(
    [(name, object) for name in _STRINGS]
    + [(f"{name}_hash", np.uint32) for name in _STRINGS]
    + [("pos", np.int8), ("emoticon", np.int8)]
    + [(name, bool) for name in ("is_mention", "is_hashtag", "is_modifier", "asks", "exclaims")]
)
_REPEATED = re.compile(r"(\D)\1{2,}|(\D{2})\2{2,}|(ah|ha|eh|he|ih|hi)\3").search
_EMOTICONS = dict.fromkeys(POSITIVE_EMOJI.split(), 1) | dict.fromkeys(NEGATIVE_EMOJI.split(), -1)
_SMILE, _FROWN = (re.compile(rf"[:;=][-^']?{mouth}$").match for mouth in (r"[)dp*\]]+", r"[(/|]+"))
_NEGATIONS = ("not", "n't", "no")  # UD tags these as particles and determiners, and Italian's as an adverb.


def facts_of(words: list[Word]) -> Array:
    return np.array(list(map(_facts, words)), FACTS)


def _facts(word: Word) -> tuple[object, ...]:
    spelling = normalize(word.form)
    listed, pos = lexicon_form(spelling), coarse_pos(word.pos)
    form, lemma = (URL, URL) if listed == URL else (spelling.lower(), word.lemma.lower())
    repeated = _REPEATED(form)
    strings = (form, lemma, COARSE_POS[pos], word.xpos, repeated[repeated.lastindex or 0] if repeated else "")
    return (
        *strings,
        *map(hash_of, strings),
        pos,
        0 if form[0].isalnum() else _emoticon(form),
        listed == MENTION,
        form[0] == "#" and len(form) > 1,
        word.pos in ("ADJ", "ADV") or form in _NEGATIONS or form.endswith("n't"),
        "?" in form and listed != URL,
        "!" in form and listed != URL,
    )


def _emoticon(form: str) -> int:
    listed = next((_EMOTICONS[spelling] for spelling in (form, *respellings(form)) if spelling in _EMOTICONS), 0)
    return listed or (1 if _SMILE(form) else -1 if _FROWN(form) else 0)
