"""A table of any format, and how its header is told from the titles above it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from vaglio.errors import VaglioError, excerpt
from vaglio.records.typed import fold

HEADER_WITHIN = 50
"""How many rows are searched for the header."""


class Row(NamedTuple):
    line: int
    cells: list[Any]  # Strings, except in JSON.
    fault: str | None = None


@dataclass(frozen=True)
class Table:
    source: str
    columns: list[str]
    """As `fold` spells them."""
    rows: Iterator[Row]
    typed: bool = False
    """The cells are JSON values, and the columns may be a record's fields already."""


def named(header: Iterable[object]) -> list[str]:
    """A column without a name goes by its number."""
    return [fold(cell) or f"column{number}" for number, cell in enumerate(header, 1)]


def matching(pattern: str, columns: Sequence[str]) -> list[int]:
    """The columns of that name, else that number without a name, else those that the glob matches."""
    name = fold(pattern)
    exact = [index for index, column in enumerate(columns) if column in (name, f"column{name}")]
    return exact or [index for index, column in enumerate(columns) if fnmatchcase(column, name)]


def is_blank(cells: Sequence[str]) -> bool:
    return not any(map(str.strip, cells))


class HeaderSearch:
    """The header is the first row that has every `wanted` column. Failing that, the nearest miss is explained."""

    def __init__(self, wanted: dict[str, str]) -> None:
        self.wanted = wanted
        """Each name or glob, with the option that asks for it."""
        self._nearest: tuple[tuple[int, int], int, list[str]] | None = None

    def accepts(self, row: Row) -> bool:
        columns = named(row.cells)
        found = sum(bool(matching(pattern, columns)) for pattern in self.wanted)
        likeness = found, sum(str(cell).strip() != "" for cell in row.cells)
        if likeness[1] and (self._nearest is None or likeness > self._nearest[0]):
            self._nearest = likeness, row.line, columns
        return found == len(self.wanted) and likeness[1] > 0

    def fail_unless_empty(self, source: str) -> None:
        if self._nearest:
            _, line, columns = self._nearest
            pattern = next(pattern for pattern in self.wanted if not matching(pattern, columns))
            advice = f"name the right one with {self.wanted[pattern]}, or give --no-header, --lines or --no-text"
            raise VaglioError(f"{source}:{line}: no column {pattern!r} among {excerpt(columns, 200)}; {advice}")


def names_several(row: Row) -> bool:
    """A title may be the same word as a column's name, so a header of one name is only the last resort."""
    return sum(bool(cell.strip()) for cell in row.cells) > 1
