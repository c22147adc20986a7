"""Names and numbers as people type them."""

import unicodedata
from collections.abc import Iterable

import regex

_NUMBER = regex.compile(r"[-+]?(?:[0-9]{1,15}(?:[.,][0-9]*)?|[.,][0-9]+)(?:[eE][-+]?[0-9]{1,2})?").fullmatch


def fold(name: object) -> str:
    """One spelling for names and values that differ only in case, spacing or the encoding of accents."""
    return " ".join(unicodedata.normalize("NFC", str(name)).lower().split())


def twins_among(names: Iterable[str]) -> tuple[str, str] | None:
    """Two of these different names that a reader would take for one."""
    seen: dict[str, str] = {}
    for name in names:
        if (first := seen.setdefault(fold(name).casefold(), name)) != name:
            return first, name
    return None


def number_in(text: str) -> int | float | None:
    """A comma is a decimal mark too."""
    if not _NUMBER(text := text.strip()):
        return None
    number = float(text.replace(",", "."))
    return int(number) if number.is_integer() and abs(number) < 2**53 else number
