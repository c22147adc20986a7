"""Filters from stdin to JSONL, for what the suite's commands do not cover: convert.py NAME [ARGUMENT]..."""

import json
import random
import re
import sys
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

Records = Iterator[dict[str, Any]]


def gxg(genre: str, gold: str | None = None) -> Records:
    """The files look like XML and are not. A test file's genders are in `gold`, by position and not by id."""
    documents = re.findall(r'^<doc [^\n]*gender="(.)">\s(.*?)^</doc>', sys.stdin.read(), re.DOTALL | re.MULTILINE)
    genders = Path(gold).read_text().split()[1::2] if gold else [gender for gender, _ in documents]
    for (_, text), gender in zip(documents, genders, strict=True):
        yield {"text": text.strip(), "genre": genre, "labels": {"female": "MF".index(gender)}}


def sentipolc() -> Records:
    """The test file quotes unevenly, so a CSV reader loses rows. A line is eight quoted fields and then the text."""
    for line in filter(str.strip, sys.stdin):
        key, *fields, text = line.strip()[1:-1].split('","', 8)
        labels = dict(zip(("subj", "opos", "oneg", "iro"), map(int, fields), strict=False))
        yield {"id": key, "text": text.replace('\\"', '"'), "labels": labels}


def head(name: str) -> Records:
    """Renames each record's one label."""
    for record in _records(sys.stdin):
        (value,) = record["labels"].values()
        yield record | {"labels": {name: value}}


def votes(label: str) -> Records:
    """Each head of a prediction becomes a vote on one label, which `vote` then averages."""
    for record in _records(sys.stdin):
        yield record | {"votes": [{"prob": {label: prob}} for prob in record["prob"].values()]}


def without(*files: str) -> Records:
    """The records that share neither id nor wording with one in the files."""

    def keys(record: dict[str, Any]) -> set[str]:
        wording = re.sub(r"http\S+|\W", "", record["text"].lower())
        return {wording, record.get("id", wording)}

    lines = (line for file in files for line in Path(file).read_bytes().splitlines())
    taken = set().union(*map(keys, _records(lines)))
    return (record for record in _records(sys.stdin) if taken.isdisjoint(keys(record)))


def unlabelled() -> Records:
    return ({"text": record["text"]} for record in _records(sys.stdin))


def held_out(file: str) -> Records:
    """The records in the places where a trainer's output has a prediction."""
    pairs = zip(_records(sys.stdin), _records(Path(file).read_bytes().splitlines()), strict=True)
    return (record for record, trained in pairs if "in_training" not in trained)


def sentences() -> Records:
    """Each sentence of tagged records."""
    for record in _records(sys.stdin):
        tokens = record["tokens"]
        starts = [tokens["start"][tokens["sent"].index(number)] for number in dict.fromkeys(tokens["sent"])]
        yield from ({"text": record["text"][start:end].strip()} for start, end in pairwise([*starts, None]))


def guess() -> Records:
    """IronITA's random baseline: half are called ironic, and half of those sarcastic."""
    generator = random.Random(0)
    for record in _records(sys.stdin):
        irony = generator.randint(0, 1)
        yield record | {"pred": {"irony": irony, "sarcasm": irony * generator.randint(0, 1)}}


def _records(lines: Iterable[str | bytes]) -> Records:
    return map(json.loads, lines)


if __name__ == "__main__":
    sys.stdin.reconfigure(encoding="utf-8")
    functions = (gxg, sentipolc, head, votes, without, unlabelled, held_out, sentences, guess)
    filters = {function.__name__: function for function in functions}
    sys.stdout.writelines(json.dumps(record) + "\n" for record in filters[sys.argv[1]](*sys.argv[2:]))
