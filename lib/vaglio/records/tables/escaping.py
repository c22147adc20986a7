"""CSV has no types, so an apostrophe tells a spreadsheet that a cell is text."""

import regex

# What a spreadsheet would run as a formula, and the numbers that it would round.
_UNSAFE = regex.compile(r"'*(?:\s*[=+\-@＝＋－＠\t\r]|[0-9]{16,}$)").match


def escaped(text: str) -> str:
    return f"'{text}" if _UNSAFE(text) else text


def unescaped(cell: str) -> str:
    """The inverse of `escaped`."""
    return cell[1:] if cell[:1] == "'" and _UNSAFE(cell) else cell
