"""What the tagger can tell from a word's spelling alone."""

import re

from vaglio.tagging.spelling import MENTION, URL, lexicon_form

WORD = "="
CLUES_PER_WORD = 11

_FINAL_ACCENT = {
    "à": "a'",
    "è": "e'",
    "é": "e'",
    "ì": "i'",
    "í": "i'",
    "ò": "o'",
    "ó": "o'",
    "ù": "u'",
    "ú": "u'",
}
_DIGITS_TO_ZERO = str.maketrans("123456789", "000000000")
_REPEATS = re.compile(r"(.)\1{2,}")
_LONGEST_SHAPE = 12


def tagger_form(word: str) -> str:
    """A normalized word with what rarely matters to its tag taken out: perché, PERCHE' and perchè agree."""
    form = lexicon_form(word)
    if form in (URL, MENTION):
        return form
    form = form.lower() if form.isalpha() else form.lower().translate(_DIGITS_TO_ZERO)
    return form[:-1] + _FINAL_ACCENT[form[-1]] if form[-1] in _FINAL_ACCENT else form


def clues_of(word: str) -> list[str]:
    """`CLUES_PER_WORD` strings: the word itself, its shape, its case, its endings and its beginnings."""
    form = tagger_form(word)
    stem = _REPEATS.sub(r"\1", form) if form[-1] == form[-2:-1] == form[-3:-2] else form
    case = "upper" if word.isupper() else "title" if word[0].isupper() else "lower"
    return [
        WORD + form,
        "~" + (form if form in (URL, MENTION) else _shape(word)),
        f"^{case} {min(len(word), 5)}",
        *("1>" + stem[-1:], "2>" + stem[-2:], "3>" + stem[-3:], "4>" + stem[-4:], "5>" + stem[-5:]),
        *("1<" + stem[:1], "2<" + stem[:2], "3<" + stem[:3]),
    ]


def _shape(word: str) -> str:
    if word.isalpha() and word.islower():
        return "x"
    if word[1:].isalpha() and word[1:].islower() and word[0].isupper():
        return "Xx"
    shape = ""
    for character in word[:_LONGEST_SHAPE]:
        if character.isalnum():
            character = "0" if character.isdigit() else "X" if character.isupper() else "x"
        elif character >= "\u2190":  # From the arrows on, what is not a letter is mostly a picture.
            character = "☺"
        if not shape.endswith(character):
            shape += character
    return shape
