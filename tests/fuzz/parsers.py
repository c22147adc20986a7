"""Feeds damaged files to every parser, which may only succeed or give a message: parsers.py [SECONDS FOR EACH]"""

import json
import logging
import random
import sys
import tempfile
import time
import traceback
from contextlib import suppress
from pathlib import Path

import numpy as np

from vaglio.errors import VaglioError
from vaglio.evaluation import scoring
from vaglio.evaluation.outcomes import Sheet
from vaglio.judging.rubric import Rubric
from vaglio.lexicons.polarity_files import import_polarity
from vaglio.lexicons.seeds import read_words
from vaglio.lexicons.vector_files import import_vectors
from vaglio.records.ballots import VoteStage
from vaglio.records.rejects import Rejects
from vaglio.records.stream import RecordStream
from vaglio.records.tables import exporting
from vaglio.records.tables.importing import import_tables
from vaglio.records.tables.options import TableOptions
from vaglio.records.voting import VotingRule
from vaglio.tagging.conllu import read_conllu
from vaglio.tagging.stage import TagOptions, TagStage

PIECES = [
    *(mark.encode() for mark in "\t\n\r ,;|\"'\\{}[]:=#_-.0\0\ufeff\u2028é😄"),
    *(b"null", b"true", b"1e999", b"-1", b"0.5", b"nan", b'""', b"[]", b"{}", b'"x"', b"9" * 30, b"\xff", b"\\ud800"),
]
VOTE = {
    "pred": {"a": 1, "b": "x"},
    "prob": {"a": 0.75, "b": {"x": 0.5, "y": 0.5}},
    "predicted_by": {"source": "s", "implies": ["a=a"], "thresholds": {"a": 0.5, "b": {"x": 0.5, "y": 0.5}}},
}
RECORDS = 2 * (json.dumps({"id": 1, "text": "L'ho.", "labels": {"a": 1, "b": "y"}, **VOTE, "votes": [VOTE]}) + "\n")
TAGS, VOTING = TagStage.choose(TagOptions(), {}), VoteStage(VotingRule())


def table(**options):
    return lambda path: list(import_tables([path], TableOptions(**options), Rejects()))


def score(path):
    options = scoring.ScoreOptions()
    scoring.Comparison.of(Sheet.read(RecordStream([path]), with_prob=True), options)


def export(path):
    with exporting.spooled(RecordStream([path]), (), for_xlsx=False) as spool:
        list(exporting.as_csv(spool, ";", verbatim=False))


PARSERS = {
    "csv": (table(labels=("a",)), 'Title\n\nid;text;a\n1;"x;""y""\nz";1\n2;b;0,5\n'),
    "no header": (table(header=False, text="1", label_list="2"), "x\t1,2\ny\t\n"),
    "json": (table(), '[{"text": "a", "id": 1, "label": "x"}, "b"]'),
    "fasttext": (table(), "__label__a __label__b some text\n__label__a more\n"),
    "vectors": (import_vectors, "2 3\na 1 0.5 0\nb c 1e-3 0 1\n"),
    "binary vectors": (import_vectors, b"2 2\na " + np.ones(2, "f4").tobytes() + b"\nb " + np.ones(2, "f4").tobytes()),
    "polarity": (lambda path: import_polarity([path]), "word,pos,polarity\na,adj,1\nb,noun,-0.5\n"),
    "tff": (lambda path: import_polarity([path]), "type=x word1=a pos1=adj priorpolarity=positive\n"),
    "words": (read_words, "bello\n# note\nmolto bene\n"),
    "conllu": (
        lambda path: list(read_conllu(path)),
        "# text = del re\n1-2\tdel\t_\t_\t_\t_\t_\t_\t_\t_\n1\tdi\tdi\tADP\tE\t_\t3\tcase\t_\t_\n"
        "2\til\til\tDET\tRD\t_\t3\tdet\t_\t_\n3\tre\tre\tNOUN\tS\t_\t0\troot\t_\tSpaceAfter=No\n\n",
    ),
    "rubric": (Rubric.load, 'instructions = "x"\n[labels]\na = "y"\n'),
    "tag": (lambda path: list(RecordStream([path]).map(TAGS, TAGS.check)), RECORDS),
    "vote": (lambda path: list(RecordStream([path]).map(VOTING, VOTING.check)), RECORDS),
    "score": (score, RECORDS),
    "from-jsonl": (export, RECORDS),
}


def damaged(content, generator):
    """Half the edits replace a whole value, which often leaves the syntax intact."""
    for _ in range(generator.choice([1, 1, 2, 4])):
        start = generator.randrange(len(content) + 1)
        end = start + generator.choice([0, 1, 3, 9])
        if generator.random() < 0.5 and (colon := content.find(b": ", start)) >= 0:
            start = colon + 2
            with suppress(ValueError):
                end = start + json.JSONDecoder().raw_decode(content[start:].decode("latin-1"))[1]
        content = content[:start] + generator.choice([b"", *PIECES]) + content[end:]
    return content


def main():
    logging.disable()
    generator, faults = random.Random(0), set()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "input")
        for name, (parse, clean) in PARSERS.items():
            path.write_bytes(clean := clean if isinstance(clean, bytes) else clean.encode())
            parse(path)
            deadline, tried = time.monotonic() + float(sys.argv[1] if sys.argv[1:] else 20), 0
            while time.monotonic() < deadline:
                path.write_bytes(content := damaged(clean, generator))
                tried += 1
                try:
                    with suppress(VaglioError):
                        parse(path)
                except Exception as error:
                    frame = traceback.extract_tb(error.__traceback__)[-1]
                    if (place := f"{frame.filename}:{frame.lineno}") not in faults:
                        faults.add(place)
                        print(f"{place}: {error!r} on {content!r}")
            print(f"{name}: {tried} files")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
