"""Cutting the input into runs of whole lines, as large as has arrived and no larger."""

import select
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from io import BufferedIOBase
from pathlib import Path

from vaglio import files, limits

_CHUNK_BYTES = 1 << 18
_FIRST_CHUNK_BYTES = 1 << 14
"""The first chunk is worked on before any workers start, so it is small."""
_SMALL_CHUNK_BYTES = 1 << 15
_PATIENCE_SECONDS = 0.05


@dataclass(frozen=True)
class Chunk:
    """Whole lines of one input. Without `more_waiting`, the next read may block for long."""

    source: str
    first_line: int
    data: bytes
    more_waiting: bool

    def lines(self) -> Iterator[tuple[int, bytes]]:
        # Only a line feed ends a line: U+2028 and U+0085 may stand unescaped in a JSON string.
        return enumerate(self.data.split(b"\n"), self.first_line)

    def cut_small(self) -> Iterator[Chunk]:
        """For slow work, so that a few hundred texts already keep several workers busy."""
        start, line = 0, self.first_line
        while (end := self.data.find(b"\n", start + _SMALL_CHUNK_BYTES)) >= 0:
            yield Chunk(self.source, line, self.data[start:end], more_waiting=True)
            start, line = end + 1, line + self.data.count(b"\n", start, end + 1)
        yield Chunk(self.source, line, self.data[start:], self.more_waiting)


def read_chunks(paths: Sequence[Path]) -> Iterator[Chunk]:
    """The lines of the files in turn, or of stdin if there are none."""
    for path in paths or [files.STANDARD]:
        with files.reading(path) as stream:
            yield from _chunks_of(stream, files.name_of(path))


def _chunks_of(stream: BufferedIOBase, source: str) -> Iterator[Chunk]:
    line, buffer, whole = 1, bytearray(), 0
    deadline, size = 0.0, _FIRST_CHUNK_BYTES
    while piece := stream.read1(size):
        if b"\n" in piece:
            deadline = deadline if whole else time.monotonic() + _PATIENCE_SECONDS
            whole = len(buffer) + piece.rindex(b"\n") + 1
        buffer += piece
        if len(buffer) - whole > limits.LINE_BYTES:
            raise files.long_line(source, line + buffer.count(b"\n"))
        full = whole >= size // 2
        if whole and (full or not _arrives_by(stream, deadline)):
            more_waiting = full and _arrives_by(stream, time.monotonic() + _PATIENCE_SECONDS)
            yield Chunk(source, line, bytes(buffer[: whole - 1]), more_waiting)
            line += buffer.count(b"\n")
            del buffer[:whole]
            whole, size = 0, _CHUNK_BYTES
    if buffer:
        yield Chunk(source, line, bytes(buffer), more_waiting=False)


def _arrives_by(stream: BufferedIOBase, deadline: float) -> bool:
    with suppress(OSError, ValueError):  # A stream without a descriptor is in memory, and never blocks.
        return bool(select.select([stream], [], [], max(0.0, deadline - time.monotonic()))[0])
    return True
