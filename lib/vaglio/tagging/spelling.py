"""What counts as the same word."""

import re
import unicodedata
from collections.abc import Iterator

import regex

APOSTROPHES = "'’‘ʼ´`"
URL = "URL"
MENTION = "@user"

_SAME_CHARACTER = str.maketrans(
    dict.fromkeys(APOSTROPHES, "'")
    | dict.fromkeys("“”„", '"')
    | {"…": "..."}
    | dict.fromkeys("\u00ad\ufe0e\ufe0f", "")  # The soft hyphen, and the selectors of an emoji's style.
)
_IS_URL = regex.compile(r"(?i:https?://|www\.).|[\w.-]+\.[a-z]{2,4}/").match
_STRETCHED = re.compile(r"(\D)\1\1\1*")
_SKIN_TONE = regex.compile(r"(?<=.)\p{Emoji_Modifier}")
_ACCENTED = {"a": "à", "e": "èé", "i": "ì", "o": "ò", "u": "ù"}


def normalize(form: str) -> str:
    """One spelling for forms that differ only in how they were typed or encoded."""
    if form.isascii():
        return form.replace("`", "'")
    return unicodedata.normalize("NFC", form).translate(_SAME_CHARACTER) or form


def lexicon_form(word: str) -> str:
    """A normalized word as lexicons list it: in lower case unless all in capitals, as in the paper."""
    if not word.isalnum():
        if ("/" in word or "." in word) and _IS_URL(word):
            return URL
        if word[0] == "@" and len(word) > 1:
            return MENTION
    return word if len(word) > 1 and word.isupper() else word.lower()


def respellings(word: str) -> Iterator[str]:
    """What a lower-case word that no lexicon lists may stand for, the likeliest first."""
    if len(word) > 1 and word[0] == "#":
        yield (word := word[1:])
    if len(word) > 1 and word[-1] == "'":  # perche' for perché
        yield from (word[:-2] + vowel for vowel in _ACCENTED.get(word[-2], ""))
    if word[-1] in "èé":
        yield word[:-1] + ("é" if word[-1] == "è" else "è")
    if _STRETCHED.search(word):  # bellooo
        yield from (_STRETCHED.sub(kept, word) for kept in (r"\1\1\1", r"\1\1", r"\1"))
    if not word.isalpha():
        yield word if word.isascii() else _SKIN_TONE.sub("", word)
        yield word.removesuffix("'s").rstrip("'.")
        yield word.replace("-", "")
        yield word.rpartition("-")[2]
        if not word[0].isalnum():
            yield word[:2]  # :))) and ?!?!
            yield word[0]
