"""What the peers share: JSONL in and out with the standard library, as a user's script has it."""

import json
import sys
from itertools import islice


def batches(size=10_000):
    while batch := [json.loads(line) for line in islice(sys.stdin.buffer, size)]:
        yield batch


def training_set():
    """The texts, the labels' names, and each text's row of 0 and 1."""
    records = [record for batch in batches() for record in batch]
    names = sorted({name for record in records for name in record["labels"]})
    positives = (
        set(labels) if isinstance(labels := record["labels"], list) else {name for name in labels if labels[name]}
        for record in records
    )
    return [record["text"] for record in records], names, [[int(name in own) for name in names] for own in positives]


def write(records, names, scores, threshold):
    for record, row in zip(records, scores.round(4).tolist(), strict=True):
        record["pred"] = {name: int(score > threshold) for name, score in zip(names, row, strict=True)}
        record["scores"] = dict(zip(names, row, strict=True))
        print(json.dumps(record))
