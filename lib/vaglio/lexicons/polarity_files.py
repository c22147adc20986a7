"""Other people's polarity lexicons, and their translation with a bilingual word list.

Wherever entries disagree about a word, as senses or translations do, each has one vote, the polarity with most
votes wins, and a tie is neutral.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

import regex

from vaglio import files
from vaglio.errors import VaglioError, excerpt
from vaglio.lexicons.lexicon import Entry, PolarityLexicon
from vaglio.records.tables.importing import read_table
from vaglio.records.tables.options import TableOptions
from vaglio.records.tables.table import Row, is_blank
from vaglio.records.typed import fold, number_in

_POLARITY_NAMES = {
    1: "positive pos + positivo positiva strongpos weakpos",
    0: "neutral neut neu both mixed none neutro neutra neutrale",
    -1: "negative neg - negativo negativa strongneg weakneg",
}
_POLARITIES = {name: polarity for polarity, names in _POLARITY_NAMES.items() for name in names.split()}
_POS_NAMES = {"NOUN": "n noun", "VERB": "v verb", "ADJ": "a s adj adjective", "ADV": "r adv adverb"}
_POS = {name: pos for pos, names in _POS_NAMES.items() for name in names.split()}
_WORD_COLUMNS = ("lemma", "word", "term", "token", "parola", "termine")
_POLARITY_COLUMNS = ("polarity", "polarità", "polarita", "sentiment", "label", "score", "value", "valence")
_TFF_FIELD = regex.compile(r"(\w+)=(\S+)").findall
_OLD_SENTIX_WIDTH = 7  # lemma, part of speech, synset, positive and negative score, polarity, intensity

Vote = tuple[Entry, int]


def import_polarity(paths: Sequence[Path], translations: Path | None = None) -> PolarityLexicon:
    votes = list(chain.from_iterable(map(_read_votes, paths)))
    if translations:
        votes = _translated(_settled(votes), translations)
    made = {
        "method": "import",
        "files": [path.name for path in paths],
        "translated": translations and translations.name,
    }
    return PolarityLexicon.build(_settled(votes), {"made": made})


def _settled(votes: Iterable[Vote]) -> dict[Entry, int]:
    """Each word alone comes before its parts of speech, and gets the votes of them all."""
    tallies: dict[Entry, Counter[int]] = defaultdict(Counter)
    for entry, polarity in votes:
        for key in dict.fromkeys((Entry(entry.word), entry)):
            tallies[key][polarity] += 1
    leaders = {entry: tally.most_common(2) for entry, tally in sorted(tallies.items())}
    return {entry: 0 if len(top) > 1 and top[0][1] == top[1][1] else top[0][0] for entry, top in leaders.items()}


def _translated(polarities: dict[Entry, int], path: Path) -> list[Vote]:
    """A row is a word, its translation and perhaps their part of speech. A header is a word that nothing lists."""
    votes = []
    for cells in dict.fromkeys(tuple(map(fold, row.cells[:3])) for row in _rows(path)):
        if len(cells) > 1 and all(cells[:2]):
            pos = _POS.get(cells[-1], "") if len(cells) > 2 else ""
            source = _entry(cells[0], pos)
            if (polarity := polarities.get(source, polarities.get(Entry(source.word)))) is not None:
                votes.append((_entry(cells[1], pos), polarity))
    if not votes:
        raise VaglioError(f"{files.name_of(path)}: translates no word of the lexicon; put the lexicon's language first")
    return votes


def _read_votes(path: Path) -> list[Vote]:
    source, rows = files.name_of(path), list(_rows(path))
    if any("word1=" in cell for row in rows[:20] for cell in map(str.lower, row.cells)):
        found = [(row.line, dict(_TFF_FIELD(" ".join(row.cells).lower()))) for row in rows]
        cells = [(line, x.get("word1", ""), x.get("pos1", ""), x.get("priorpolarity", "")) for line, x in found if x]
    else:
        cells = list(_table_cells(rows))
    votes = []
    for line, word, pos, value in cells:
        if not word.strip() or (polarity := _polarity(value)) is None:
            raise VaglioError(
                f"{source}:{line}: {excerpt(word)} with {excerpt(value)} is not a word with its polarity; "
                "write positive, negative, neutral or a signed number"
            )
        votes.append((_entry(word, _POS.get(fold(pos), "")), polarity))
    if not votes:
        raise VaglioError(f"{source}: has no words with polarities; give a .tff file, or a table of both")
    if all(number_in(value) is not None for *_, value in cells) and min(polarity for _, polarity in votes) >= 0:
        raise VaglioError(f"{source}: no score is negative, so the scale is unclear; shift it so that 0 is neutral")
    return votes


def _table_cells(rows: list[Row]) -> Iterator[tuple[int, str, str, str]]:
    """The line, word, part of speech and polarity of each row below the titles and the header."""
    start = next((n for n, row in enumerate(rows) if _is_entry(list(map(fold, row.cells)))), None)
    if start is None:
        return
    first = rows[start].cells
    start = next((n + 1 for n, row in enumerate(rows[:start]) if _names_columns(row)), start)
    header = list(map(fold, rows[start - 1].cells)) if start else []
    has_pos = len(first) > 2 and fold(first[1]) in _POS
    default = 5 if has_pos and len(first) == _OLD_SENTIX_WIDTH else 2 if has_pos else 1
    value = next((header.index(name) for name in _POLARITY_COLUMNS if name in header), default)
    word = next((header.index(name) for name in _WORD_COLUMNS if name in header), int(value == 0))
    pos = header.index("pos") if "pos" in header else 1 if has_pos else None
    for row in rows[start:]:
        cells = row.cells + [""] * (max(word, value, pos or 0) + 1)
        if list(map(fold, row.cells)) != header:
            yield row.line, cells[word], "" if pos is None else cells[pos], cells[value]


def _names_columns(row: Row) -> bool:
    names = {fold(cell) for cell in row.cells if cell.strip()}
    return len(names) > 1 and not names.isdisjoint(_WORD_COLUMNS + _POLARITY_COLUMNS)


def _is_entry(cells: list[str]) -> bool:
    """Beside a column that is named for the polarity, `pos` is the part of speech and not positive."""
    if len(cells) > 2 and not set(cells).isdisjoint(_POLARITY_COLUMNS):
        cells = [cell for cell in cells if cell != "pos"]
    return sum(map(bool, cells)) > 1 and any(_polarity(cell) is not None for cell in cells)


def _rows(path: Path) -> Iterator[Row]:
    for table in read_table(path, TableOptions(needs_text=False, header=False, format="csv")):
        for row in table.rows:
            if row.fault:
                raise VaglioError(f"{table.source}:{row.line}: {row.fault}")
            if not is_blank(row.cells) and not row.cells[0].startswith("# "):
                # A list typed with spaces has one column, whose last word is the second.
                yield row if len(table.columns) > 1 else row._replace(cells=row.cells[0].rsplit(None, 1))


def _polarity(value: str) -> int | None:
    number = number_in(value.replace("−", "-"))
    return _POLARITIES.get(fold(value)) if number is None else (number > 0) - (number < 0)


def _entry(word: str, pos: str) -> Entry:
    return Entry.of(fold(word), pos)
