"""Treebanks in CoNLL-U, read as the tokens that stand in the text."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import regex

from vaglio import files
from vaglio.errors import VaglioError, excerpt

_ID = regex.compile(r"(\d+)(?:-(\d+)|(\.\d+))?")
_COLUMNS = 10


class GoldWord(NamedTuple):
    """A contraction (della) is one word with the lemma and UD tag of its first part, and all fine tags."""

    form: str
    lemma: str
    pos: str
    xpos: str
    start: int
    is_contraction: bool

    @property
    def end(self) -> int:
        return self.start + len(self.form)


@dataclass(frozen=True)
class Sentence:
    text: str
    words: list[GoldWord]


class _Row(NamedTuple):
    first: int
    last: int | None
    form: str
    lemma: str
    pos: str
    xpos: str
    space_after: bool


def read_conllu(path: Path) -> Iterator[Sentence]:
    rows: list[_Row] = []
    for number, line in files.text_lines(path):
        if line.startswith("#"):
            continue
        row = _parse_row(line, f"{files.name_of(path)}:{number}") if line.strip() else None
        # Word 1 also starts a sentence where the blank line before it was lost.
        restarts = bool(row and rows and row.first < rows[-1].first + (rows[-1].last is None))
        if rows and (restarts or not line.strip()):
            yield _sentence(rows)
            rows = []
        if row:
            rows.append(row)
    if rows:
        yield _sentence(rows)


def language_of(path: Path) -> str | None:
    """The language in a name of the Universal Dependencies' form, such as fr_gsd-ud-train.conllu."""
    named = regex.match(r"([a-z]{2,3})_\w+-ud-", path.name)
    return named[1] if named else None


def _parse_row(line: str, place: str) -> _Row | None:
    """None for an empty node, which stands for no text."""
    cells = [cell.strip() for cell in line.strip().split("\t")]
    if len(cells) != _COLUMNS or not all(cells):
        raise VaglioError(f"{place}: not {_COLUMNS} filled, tab-separated columns; give a CoNLL-U file")
    if not (ids := _ID.fullmatch(cells[0])):
        raise VaglioError(f"{place}: {excerpt(cells[0])} is not a word's number; give a CoNLL-U file")
    if ids[3]:
        return None
    form, lemma, pos, xpos = cells[1:5]
    if pos == "_" and not ids[2]:
        raise VaglioError(f"{place}: {excerpt(form)} has no UD tag; give a tagged treebank")
    last = int(ids[2]) if ids[2] else None
    lemma, xpos = form if lemma == "_" else lemma, pos if xpos == "_" else xpos
    return _Row(int(ids[1]), last, form, lemma, pos.upper(), xpos, "spaceafter=no" not in cells[9].lower())


def _sentence(rows: list[_Row]) -> Sentence:
    text, words, index = "", [], 0
    while index < len(rows):
        row = rows[index]
        parts = rows[index + 1 : index + 2 + row.last - row.first] if row.last else []
        head = parts[0] if parts else row
        xpos = "+".join(part.xpos for part in parts or [row])
        words.append(GoldWord(row.form, head.lemma, head.pos, xpos, len(text), bool(parts)))
        text += row.form + " " * row.space_after
        index += 1 + len(parts)
    return Sentence(text.rstrip(), words)
