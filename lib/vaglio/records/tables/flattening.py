"""From a record to named cells."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from vaglio.records import jsonl
from vaglio.records.jsonl import Record

Cell = str | int | float | bool | None
_INTERMEDIATE = ("tokens", "features")
_EXACT_IN_A_SPREADSHEET = 10**15


def flattened(record: Record) -> dict[str, Cell]:
    """A nested field gives columns such as `pred.wifi` and `prob.mood.mixed`."""
    cells: dict[str, Cell] = {}
    for field, value in record.items():
        if field in _INTERMEDIATE and isinstance(value, dict) and "digest" in value:
            continue
        for name, cell in _cells(field, _abridged(field, value)):
            while name in cells:  # "a.b" beside {"a": {"b": ...}}
                name += "_column"
            cells[name] = cell
    return cells


def _abridged(field: str, value: Any) -> Any:
    """What a person wants of the fields that are written for programs."""
    match field, value:
        case "predicted_by", {"source": source, "thresholds": _}:
            return source
        case "votes", [{"pred": _}, *_] if all(isinstance(vote, dict) for vote in value):
            return {str(number): vote.get("pred") for number, vote in enumerate(value, 1)}
        case "explanation", dict() if all(isinstance(parts, dict) and "words" in parts for parts in value.values()):
            return {
                label: [f"{x['word']} ({x['effect']:+.2f})" for x in parts["words"]] for label, parts in value.items()
            }
    return value


def _cells(name: str, value: Any) -> Iterator[tuple[str, Cell]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            # Most cells are a probability, 0 or 1, and need no further look.
            if type(inner) is float or (type(inner) is int and inner in (0, 1)):
                yield f"{name}.{key}", inner
            else:
                yield from _cells(f"{name}.{key}", inner)
    elif isinstance(value, list):
        plain = all(isinstance(item, str) and item and "," not in item for item in value)
        yield name, ", ".join(value) if plain else jsonl.key_of(value)
    elif isinstance(value, Decimal) or (isinstance(value, int) and abs(value) >= _EXACT_IN_A_SPREADSHEET):
        yield name, str(value)
    else:
        yield name, value
