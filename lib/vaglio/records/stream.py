"""The loop that every command runs: read records, set bad lines aside or stop, work on the rest in batches."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from functools import partial
from itertools import chain
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from vaglio import files
from vaglio.errors import BadRecordError, UpstreamError
from vaglio.records import jsonl
from vaglio.records.chunks import Chunk, read_chunks
from vaglio.records.jsonl import Record
from vaglio.records.rejects import BadLine, Rejects
from vaglio.workers import ONE_CORE, Workers

Check = Callable[[Record], object]
"""Raises `BadRecordError` for a record that the command cannot use."""


class Places(NamedTuple):
    """Where each record of a batch came from."""

    source: str
    lines: list[int]

    def of(self, index: int) -> str:
        return f"{self.source}:{self.lines[index]}"


class Batch(NamedTuple):
    records: list[Record]
    places: Places
    more_waiting: bool = False


class RecordStream:
    """The records of some files, or of stdin. It can be read once.

    With `plain_field`, the input is not JSON: each line is a text, and becomes that field of a record.
    """

    def __init__(
        self,
        paths: Sequence[Path],
        *,
        workers: Workers = ONE_CORE,
        rejects: Rejects | None = None,
        plain_field: str | None = None,
    ) -> None:
        self.name = ", ".join(map(files.name_of, paths or [files.STANDARD]))
        self._chunks = read_chunks(paths)
        self.workers = workers
        self._rejects = rejects or Rejects()
        self._decode = partial(_plain_record, plain_field) if plain_field else jsonl.decode

    def first(self) -> Record:
        """The first record, left in the stream, or {} if there is none. It shows what earlier stages did."""
        seen: list[Chunk] = []
        found: list[Record] = []
        for chunk in self._chunks:
            seen.append(chunk)
            batch, bad_lines, failure = _parse(chunk, self._decode, bool, self._rejects.strict, most=1)
            if (found := batch.records) or failure or (bad_lines and self._rejects.strict):
                break
        self._chunks = chain(seen, self._chunks)
        return found[0] if found else {}

    def map[Result](self, work: Callable[[Batch], Result], check: Check, *, slow: bool = False) -> Iterator[Result]:
        """`work` on each batch of the records that pass `check`, in order. It may run in other processes."""
        task = partial(_process, self._decode, check, self._rejects.strict, work)
        chunks = chain.from_iterable(map(Chunk.cut_small, self._chunks)) if slow else self._chunks
        for count, results, bad_lines, failure in self.workers.map_stream(task, chunks, attrgetter("more_waiting")):
            self._rejects.accepted += count
            yield from results
            for bad in bad_lines:
                self._rejects.add(bad)
            if failure:
                raise failure
        self._rejects.check_share()

    def records(self, check: Check) -> Iterator[tuple[Record, bool]]:
        """One by one, each with whether more input is waiting."""
        for batch in self.map(copy, check):
            for number, record in enumerate(batch.records, 1):
                yield record, batch.more_waiting or number < len(batch.records)


_Decode = Callable[[bytes], Record | None]


def _process[Result](
    decode: _Decode, check: Check, strict: bool, work: Callable[[Batch], Result], chunk: Chunk
) -> tuple[int, list[Result], list[BadLine], UpstreamError | None]:
    batch, bad_lines, failure = _parse(chunk, decode, check, strict)
    return len(batch.records), [work(batch)] if batch.records else [], bad_lines, failure


def _parse(
    chunk: Chunk, decode: _Decode, check: Check, strict: bool, most: int | None = None
) -> tuple[Batch, list[BadLine], UpstreamError | None]:
    """Faults are returned, not raised, so that the records before them still get their answers."""
    batch, bad_lines = Batch([], Places(chunk.source, []), chunk.more_waiting), []
    for number, line in chunk.lines():
        try:
            if (record := decode(line)) is not None:
                check(record)
                batch.records.append(record)
                batch.places.lines.append(number)
        except BadRecordError as error:
            bad_lines.append(BadLine(chunk.source, number, str(error), line.decode(errors="backslashreplace")))
        except UpstreamError as failure:
            return batch, bad_lines, failure
        if (strict and bad_lines) or len(batch.records) == most:
            break
    return batch, bad_lines, None


def _plain_record(text_field: str, line: bytes) -> Record | None:
    if line.startswith(b'{"%s"' % jsonl.FAILURE_FIELD.encode()):
        return jsonl.decode(line)
    try:
        text = line.decode("utf-8-sig").strip()
    except UnicodeDecodeError:
        raise BadRecordError("not UTF-8; save the file as UTF-8, or convert it with iconv") from None
    return {text_field: text} if text else None
