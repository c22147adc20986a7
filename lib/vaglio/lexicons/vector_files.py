"""Other people's word vectors: word2vec in text or binary, fastText's .vec, and GloVe."""

import codecs
from collections.abc import Iterator
from io import BufferedReader
from itertools import chain, islice
from pathlib import Path

import numpy as np
import regex

from vaglio import files
from vaglio.arrays import Array, Floats
from vaglio.errors import VaglioError, excerpt
from vaglio.lexicons.lexicon import Entry, VectorLexicon

_FASTTEXT_MODEL = (793712314).to_bytes(4, "little")
_HEADER = regex.compile(rb"(?:\xef\xbb\xbf)?\s*(\d+)[ \t]+(\d+)\s*").fullmatch
_NOT_TEXT = regex.compile(rb"[^\t\r\n -~]").search
_NUMBER = regex.compile(rb"[-+]?(?:[\d.]+(?:e[-+]?\d+)?|nan|inf)", regex.IGNORECASE).fullmatch
_WORDS_AT_ONCE = 4096
_WIDEST = 4096
_CUT_WORD = 48
_LONGEST_LINE = 1 << 20

_Block = tuple[list[int], list[bytes], Floats]
"""The lines, words and vectors of some entries."""


def import_vectors(path: Path, max_words: int | None = None) -> VectorLexicon:
    """Of words that differ only in a capital, the first is kept: these files put the commonest first."""
    source = files.name_of(path)
    entries: dict[Entry, None] = {}
    tables: list[Array] = []
    with files.reading(path) as stream:
        for lines, words, vectors in _blocks(stream, source, max_words):
            if len(wrong := np.flatnonzero(~np.isfinite(vectors).all(axis=1))):
                raise VaglioError(
                    f"{source}:{lines[wrong[0]]}: the vector of {_shown(words[wrong[0]])} has nan or a number "
                    "too large for 32 bits; remove that entry"
                )
            new = []
            for row, word in enumerate(words):
                if (entry := _entry(word, f"{source}:{lines[row]}")) not in entries:
                    entries[entry] = None
                    new.append(row)
            tables.append(VectorLexicon.to_bytes(vectors[new]))
    if not entries:
        raise VaglioError(f"{source}: has no vectors; give a word2vec, fastText .vec or GloVe file")
    made = {"method": "import", "file": path.name}
    return VectorLexicon.build_from_bytes(list(entries), np.concatenate(tables), {"made": made})


def _blocks(stream: BufferedReader, source: str, max_words: int | None) -> Iterator[_Block]:
    if stream.peek(4).startswith(_FASTTEXT_MODEL):
        raise VaglioError(f"{source}: is a whole fastText model; give the .vec file that comes with it")
    lines = ((n, line) for n, line in enumerate(iter(lambda: stream.readline(_LONGEST_LINE), b""), 1) if line.strip())
    if (first := next(lines, None)) is None:
        return
    if b"\r" in first[1].strip():
        raise VaglioError(f"{source}: its lines end in a carriage return alone; convert it with tr '\\r' '\\n'")
    if header := _HEADER(first[1]):
        count, width = map(int, header.groups())
    else:
        count, width = -1, _trailing_numbers(first[1])
        lines = chain([(first[0], first[1].removeprefix(b"\xef\xbb\xbf"))], lines)  # type: ignore[assignment]
    if not 2 <= width <= _WIDEST:
        raise VaglioError(
            f"{source}:{first[0]}: not a word and 2 to {_WIDEST} numbers; give word2vec, .vec or GloVe text"
        )
    is_binary = header and _is_binary(stream.peek(4 * width), width)
    entries = islice(
        _binary_entries(stream, source, width) if is_binary else _text_entries(lines, source, width), max_words
    )
    found = 0
    while block := list(islice(entries, _WORDS_AT_ONCE)):
        numbers, words, values = map(list, zip(*block, strict=True))
        found += len(block)
        vectors = (
            np.frombuffer(b"".join(values), "<f4").reshape(-1, width) if is_binary else _parsed(block, source, width)
        )
        yield numbers, words, vectors
    if header and found < min(count, max_words or count):
        raise VaglioError(
            f"{source}: announces {count} words and has {found}; get a whole copy, or give --max-words {found}"
        )


def _trailing_numbers(line: bytes) -> int:
    cells = line.split()[1:]
    return next((n for n, cell in enumerate(reversed(cells)) if not _NUMBER(cell)), len(cells))


def _is_binary(start: bytes, width: int) -> bool:
    """Whether what follows the first word is not spelled-out numbers."""
    return _trailing_numbers(start.lstrip().partition(b"\n")[0]) < min(width, 8) and bool(
        _NOT_TEXT(start.partition(b" ")[2][: 4 * width])
    )


def _text_entries(lines: Iterator[tuple[int, bytes]], source: str, width: int) -> Iterator[tuple[int, bytes, bytes]]:
    """A word may have spaces in it, so the numbers are counted from the right."""
    for number, line in lines:
        line = line.rstrip().replace(b"\t", b" ")
        word, _, values = line.partition(b" ")
        if values.count(b" ") != width - 1:
            word, *cells = line.rsplit(None, width)
            values = b" ".join(cells)
            if len(cells) < width or (
                b" " in word and b"." in (last := word.split()[-1]) and _NUMBER(last.strip(b"."))
            ):
                raise VaglioError(f"{source}:{number}: not a word and {width} numbers; mend or remove the line")
        yield number, word, values


def _parsed(block: list[tuple[int, bytes, bytes]], source: str, width: int) -> Floats:
    try:
        with np.errstate(over="ignore"):
            return np.loadtxt([values for *_, values in block], np.float32, comments=None, ndmin=2).reshape(
                len(block), width
            )
    except ValueError:
        if len(block) == 1:
            raise VaglioError(
                f"{source}:{block[0][0]}: not a word and {width} numbers; mend or remove the line"
            ) from None
        return np.vstack([_parsed([entry], source, width) for entry in block])


def _binary_entries(stream: BufferedReader, source: str, width: int) -> Iterator[tuple[int, bytes, bytes]]:
    number, buffer, start = 1, b"", 0
    while piece := stream.read(_LONGEST_LINE):
        buffer, start = buffer[start:] + piece, 0
        while 0 <= (space := buffer.find(b" ", start)) < len(buffer) - 4 * width:
            number += 1
            yield number, buffer[start:space].lstrip(b"\r\n"), buffer[space + 1 : (start := space + 1 + 4 * width)]
        if len(buffer) - start > _LONGEST_LINE:
            raise VaglioError(f"{source}:{number + 1}: not word2vec's binary format; get a whole copy")


def _entry(word: bytes, place: str) -> Entry:
    """word2vec cuts a very long word, even in the middle of a character. That is no fault of encoding."""
    try:
        return Entry.of(codecs.utf_8_decode(word, "strict", len(word) < _CUT_WORD)[0] or " ")
    except UnicodeDecodeError:
        raise VaglioError(f"{place}: {_shown(word)} is not UTF-8; convert the file with iconv") from None


def _shown(word: bytes) -> str:
    return excerpt(word.decode(errors="replace"))
