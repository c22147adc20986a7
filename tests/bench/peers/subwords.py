"""fastText, one label against the rest, with word bigrams and subwords. It is called as tfidf.py is."""

import re
import sys
from pathlib import Path

import fasttext
import numpy as np
import plain

PREFIX = "__label__"
TOKENS = re.compile(r"\w+|[^\w\s]").findall


def line_of(text):
    return " ".join(TOKENS(text.lower()))


def train(model):
    texts, names, gold = plain.training_set()
    with model.with_suffix(".txt").open("w") as file:
        for text, row in zip(texts, gold, strict=True):
            print(*(PREFIX + name for name, yes in zip(names, row, strict=True) if yes), line_of(text), file=file)
    settings = {"loss": "ova", "wordNgrams": 2, "minn": 3, "maxn": 5, "dim": 50, "bucket": 200_000, "epoch": 25}
    fasttext.train_supervised(file.name, lr=0.5, thread=1, verbose=0, **settings).save_model(str(model))


def predict(model):
    classifier = fasttext.load_model(str(model))
    columns = {label: n for n, label in enumerate(classifier.labels)}
    for records in plain.batches():
        scores = np.zeros((len(records), len(columns)))
        for row, record in zip(scores, records, strict=True):
            # Under numpy 2, `predict` fails on one text, and gives wrong probabilities for several.
            for probability, label in classifier.f.predict(line_of(record["text"]) + "\n", -1, 0.0, "strict"):
                row[columns[label]] = probability
        plain.write(records, [label.removeprefix(PREFIX) for label in columns], scores, 0.5)


if __name__ == "__main__":
    {"train": train, "predict": predict}[sys.argv[1]](Path(sys.argv[2]))
