"""Names and numbers as people type them."""

import unicodedata

import regex

_NUMBER = regex.compile(r"[-+]?(?:[0-9]{1,15}(?:[.,][0-9]*)?|[.,][0-9]+)(?:[eE][-+]?[0-9]{1,2})?").fullmatch


def fold(name: object) -> str:
    """One spelling for names and values that differ only in case, spacing or the encoding of accents."""
    return " ".join(unicodedata.normalize("NFC", str(name)).lower().split())


def number_in(text: str) -> int | float | None:
    """A comma is a decimal mark too."""
    if not _NUMBER(text := text.strip()):
        return None
    number = float(text.replace(",", "."))
    return int(number) if number.is_integer() and abs(number) < 2**53 else number
