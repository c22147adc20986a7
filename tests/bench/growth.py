"""Every command's cost by the size of its input, as a Markdown table: growth.py DATA [PART OF A COMMAND]..."""

import random
import string
import sys
from pathlib import Path

from timing import FOLDER, corpus, make, measure, prepare, write_texts

SIZES = (1, 100_000, 1_000_000)
ALL, FEWER = SIZES, SIZES[:2]
COMMANDS = {
    "tag new{n}": ALL,
    "featurize --2d new{n}": ALL,
    "featurize --3d new{n}": ALL,
    "predict svm.model new{n}": ALL,
    "predict bilstm.model new{n}": ALL,
    "to-jsonl new{n}.csv": ALL,
    "vote scored{n} scored{n}": ALL,
    "from-jsonl --csv scored{n}": ALL,
    "from-jsonl --xlsx scored{n} -o scratch.xlsx": FEWER,
    "score --task absita scored{n}": ALL,
    "score --html scratch.html scored{n}": FEWER,
}
ONCE = (
    "predict --help",
    "describe svm.model",
    "predict --explain svm.model test",
    "predict --explain bilstm.model test",
    "build-lexicon embeddings tweets -o scratch",
    "build-lexicon social tweets -o scratch",
    "train-bilstm --hierarchical training -o scratch",
    "train-bilstm --stl --folds 1 training -o scratch",
)


def write_inputs(data):
    """`new` has the first twelve words of a tweet and a word never seen before. `scored` has 24 labels."""
    generator = random.Random(0)
    starts = [" ".join(tweet.split()[:12]) for tweet in corpus(data, "tweets_election_2022")]
    make("scored", "predict svm.model test -o scored")
    scored = (FOLDER / "scored").read_bytes().splitlines(keepends=True)
    for size in SIZES:
        if not (FOLDER / f"new{size}.csv").exists():
            words = ("".join(generator.choices(string.ascii_lowercase, k=9)) for _ in range(size))
            write_texts(f"new{size}", (f"{generator.choice(starts)} {word}" for word in words))
            with (FOLDER / f"scored{size}").open("wb") as file:
                file.writelines(generator.choice(scored).replace(b'"id":"', b'"id":"%d-' % n, 1) for n in range(size))
            measure(f"from-jsonl --csv new{size} -o new{size}.csv")


def cell(command):
    cost = measure(f"{command} > /dev/null")
    return f"{cost.seconds:.1f} s, {cost.megabytes:.0f} MB"


def wanted(command):
    return any(part in command for part in sys.argv[2:] or [""])


def main():
    prepare(data := Path(sys.argv[1]).resolve())
    write_inputs(data)
    print(f"| Records | {' | '.join(f'{size:,}' for size in SIZES)} |\n|---|---|---|---|")
    for command in filter(wanted, COMMANDS):
        cells = [cell(command.format(n=size)) if size in COMMANDS[command] else "" for size in SIZES]
        print(f"| `{command.format(n='')}` | {' | '.join(cells)} |", flush=True)
    print("\n| Command | Cost |\n|---|---|")
    for command in filter(wanted, ONCE):
        print(f"| `{command}` | {cell(command)} |", flush=True)


if __name__ == "__main__":
    main()
