"""Prints the NAME of the file *.cv-NAME.score whose task's metrics add up highest: choose.py FILE..."""

import json
import sys
from pathlib import Path

GENERAL = ("micro_f1", "macro_f1", "accuracy")


def merit(path: Path) -> float:
    lines = map(json.loads, path.read_text().splitlines())
    return sum(line["value"] for line in lines if line["label"] is None and line["metric"] not in GENERAL)


if __name__ == "__main__":
    print(max(map(Path, sys.argv[1:]), key=merit).stem.partition(".cv-")[2])
