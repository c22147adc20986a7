"""One record to and from one line of JSON, with every value kept as it came."""

import json
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

import orjson

from vaglio import limits
from vaglio.errors import BadRecordError, UpstreamError, excerpt

Record = dict[str, Any]

FAILURE_FIELD = "vaglio_error"
TEXT_FIELD = "text"
_BOM = b"\xef\xbb\xbf"
_DIGITS_TO_ZERO = bytes.maketrans(b"123456789", b"000000000")
_LONG_NUMBER = b"0" * 19
_OPTIONS = orjson.OPT_APPEND_NEWLINE | orjson.OPT_SERIALIZE_NUMPY


def decode(line: bytes) -> Record | None:
    """The record on a line, or None if the line is blank."""
    line = line.removeprefix(_BOM)  # Not only the first line has one, after `cat`.
    if not line or line.isspace():
        return None
    try:
        record = orjson.loads(line)
    except orjson.JSONDecodeError as error:
        raise BadRecordError(_why_not_json(line, error)) from None
    if not isinstance(record, dict):
        raise BadRecordError(f"{excerpt(record)} is not a JSON object; {_ONE_A_LINE}")
    if FAILURE_FIELD in record:
        raise UpstreamError(str(record[FAILURE_FIELD]))
    if line.count(b"[") + line.count(b"{") > limits.NESTING and _is_too_deep(record):
        raise BadRecordError(_TOO_DEEP)
    if _LONG_NUMBER in line.translate(_DIGITS_TO_ZERO):
        # orjson would round a number that does not fit 64 bits, such as a 25-digit id.
        record = EXACT_DECODER.decode(line.decode())
    return record  # type: ignore[no-any-return]


def encode(record: Record) -> bytes:
    return orjson.dumps(record, _verbatim, _OPTIONS)


def encode_all(records: Iterable[Record]) -> bytes:
    return b"".join(map(encode, records))


def extended(line: bytes, fields: Record) -> bytes:
    """An encoded record, which is not empty, with more fields at its end."""
    return b"%b,%b" % (line[:-2], encode(fields)[1:])


def text_of(record: Record, field: str, option: str = "--text-field") -> str:
    text = record.get(field)
    if isinstance(text, str):
        if len(text) > limits.TEXT_CHARACTERS:
            raise BadRecordError(f"{field!r} has more than {limits.TEXT_CHARACTERS:,} characters; split it")
        return text
    if field in record:
        shown = "null" if text is None else excerpt(text)
        raise BadRecordError(f'{field!r} is {shown}, not a string; write "" for an empty text')
    fields = excerpt(list(record), 80)
    raise BadRecordError(f"no {field!r} among the fields {fields}; name the right one with {option}")


def key_of(value: object) -> str:
    """An id or a group as a string, so that 7, 7.0 and "7" are the same."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return value if isinstance(value, str) else orjson.dumps(value, _verbatim, orjson.OPT_SORT_KEYS).decode()


def _is_too_deep(record: Record) -> bool:
    level: list[Any] = [record]
    for _ in range(limits.NESTING):
        inner = (value for outer in level for value in (outer.values() if isinstance(outer, dict) else outer))
        level = [value for value in inner if isinstance(value, dict | list)]
    return bool(level)


def _exact_integer(digits: str) -> int | Decimal:
    return int(digits) if len(digits) < 21 and -(2**63) <= int(digits) < 2**64 else Decimal(digits)


def _exact_fraction(digits: str) -> float | Decimal:
    return float(digits) if Decimal(repr(float(digits))) == Decimal(digits) else Decimal(digits)


EXACT_DECODER = json.JSONDecoder(parse_int=_exact_integer, parse_float=_exact_fraction)


def _verbatim(value: object) -> orjson.Fragment:
    if isinstance(value, Decimal):
        return orjson.Fragment(str(value))
    raise TypeError(type(value))


_TOO_DEEP = f"the record is nested more than {limits.NESTING} levels deep; flatten it"
_ONE_A_LINE = 'write one object a line, like {"text": "..."}'


def _why_not_json(line: bytes, error: orjson.JSONDecodeError) -> str:
    if b"\0" in line[:8]:
        return "not UTF-8 text, perhaps UTF-16 or a binary file; save it as UTF-8 JSONL"
    try:
        text = line.decode().strip()
    except UnicodeDecodeError as fault:
        return f"not UTF-8 at byte {fault.start + 1}; save the file as UTF-8, or convert it with iconv"
    if "depth" in error.msg or "recursion" in error.msg:
        return _TOO_DEEP
    if not text.startswith("{"):
        return f"{excerpt(text)} is not a JSON object; {_ONE_A_LINE}, or convert the file with to-jsonl"
    near = excerpt(error.doc[error.pos : error.pos + 20].rstrip()) if error.pos < len(text) else "the end"
    return f"bad JSON at column {error.pos + 1}, near {near}: {error.msg}; {_ONE_A_LINE}"
