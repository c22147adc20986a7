"""Numbers for words, so that work on a word is done once, and its result is found again by arrays alone."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from itertools import count, islice

import numpy as np

from vaglio.arrays import Array, Ints

Columns = dict[str, Array]


class Table:
    """Named columns of one length, which grow at their end."""

    def __init__(self) -> None:
        self._columns: Columns = {}
        self._length = 0

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, name: str) -> Array:
        return self._columns[name][: self._length]

    def take(self, rows: Ints) -> Columns:
        return {name: column.take(rows, axis=0) for name, column in self._columns.items()}

    def extend(self, columns: Columns) -> None:
        start = end = self._length
        for name, rows in columns.items():
            column, end = self._columns.setdefault(name, rows[:0]), start + len(rows)
            if end > len(column):
                self._columns[name] = np.empty((2 * end, *rows.shape[1:]), rows.dtype)
                self._columns[name][:start] = column[:start]
            self._columns[name][start:end] = rows
        self._length = end


class Vocabulary[Key: Hashable]:
    """It never forgets, so its owner starts a new one when it has grown large."""

    def __init__(self) -> None:
        self.keys: list[Key] = []
        self._numbers: defaultdict[Key, int] = defaultdict(count().__next__)
        self._tables: dict[Callable[[list[Key]], Columns], Table] = {}

    def __len__(self) -> int:
        return len(self.keys)

    def numbers(self, keys: Sequence[Key]) -> Ints:
        """Each key's place in `self.keys`, where new ones are added."""
        numbers = np.fromiter(map(self._numbers.__getitem__, keys), np.int64, len(keys))
        self.keys += reversed(list(islice(reversed(self._numbers), len(self._numbers) - len(self.keys))))
        return numbers

    def table(self, compute: Callable[[list[Key]], Columns]) -> Table:
        """A row for each key. `compute` is given only the keys that it has not seen."""
        table = self._tables.setdefault(compute, Table())
        if not table or len(table) < len(self.keys):
            table.extend(compute(self.keys[len(table) :]))
        return table
