"""The inputs of the benchmarks, and how a shell command is timed."""

import gzip
import json
import os
import subprocess
import sys
import time
from itertools import islice
from pathlib import Path
from statistics import median
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
FOLDER = Path(os.environ.get("BENCH_FOLDER", ROOT / "build" / "bench"))
IMPLIES = "--implies '*_positive=*_presence' --implies '*_negative=*_presence'"
TWEETS, ARTICLES = 50_000, 200
_PARAGRAPHS_OF_AN_ARTICLE = 50
# Peers write their output buffered, and everyone may keep bytecode, as by default.
_ENVIRONMENT = os.environ | {
    "PYTHONUNBUFFERED": "",
    "PYTHONDONTWRITEBYTECODE": "",
    "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
    "PEERS": str(ROOT / "tests" / "bench" / "peers"),
    "SPACY_PYTHON": os.environ.get("SPACY_PYTHON") or sys.executable,
    "TF_CPP_MIN_LOG_LEVEL": "3",
}


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    """The peak of the largest process."""


def measure(command):
    """Whole processes under GNU time, run in FOLDER, with their output in the file `out`."""
    arguments = ["time", "--format", "%M", "--output", "peak", "bash", "-o", "pipefail", "-c", command]
    with (FOLDER / "out").open("wb") as output:
        start = time.perf_counter()
        done = subprocess.run(arguments, cwd=FOLDER, env=_ENVIRONMENT, stdout=output, stderr=subprocess.PIPE)
        seconds = time.perf_counter() - start
    if done.returncode:
        sys.exit(f"failed: {command}\n{done.stderr.decode()[-2000:]}")
    return Cost(seconds, int((FOLDER / "peak").read_text()) / 1024)


def in_turn(commands, rounds):
    """Each command's median cost. They take turns, so that a slow spell of the machine falls on all of them."""
    runs = [[measure(command) for command in commands] for _ in range(rounds)]
    return [Cost(*map(median, zip(*costs, strict=True))) for costs in zip(*runs, strict=True)]


def make(name, command):
    """A file in FOLDER that is not there yet."""
    if not (FOLDER / name).exists():
        measure(command)


def corpus(data, name):
    """Its lines, each once."""
    with gzip.open(data / "corpora" / f"{name}.txt.gz", "rt", encoding="utf-8") as file:
        return list(dict.fromkeys(line.strip() for line in file))


def write_texts(name, texts):
    with (FOLDER / name).open("w", encoding="utf-8") as file:
        file.writelines(json.dumps({"id": str(n), "text": text}) + "\n" for n, text in enumerate(texts))


def prepare(data):
    FOLDER.mkdir(parents=True, exist_ok=True)
    tweets, paragraphs = corpus(data, "tweets_election_2022")[:TWEETS], iter(corpus(data, "generic_novels"))
    write_texts("one", tweets[:1])
    write_texts("tweets", tweets)
    write_texts("articles", ("\n\n".join(islice(paragraphs, _PARAGRAPHS_OF_AN_ARTICLE)) for _ in range(ARTICLES)))
    for part in ("training", "test"):
        columns = "--text sentence --id sentence_id --labels '*_presence,*_positive,*_negative'"
        make(part, f"to-jsonl '{data}/absita/absita_2018_{part}.csv' {columns} -o {part}")
    make("svm.model", f"train-svm {IMPLIES} training -o svm.model")
    make("bilstm.model", f"train-bilstm {IMPLIES} training -o bilstm.model")
