"""The script that a user would otherwise write, for binary labels: tfidf_peer.py TRAIN TEST | score"""

import json
import sys
from pathlib import Path

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_union
from sklearn.svm import LinearSVC


def positives(record):
    labels = record["labels"]
    return set(labels) if isinstance(labels, list) else {name for name, value in labels.items() if value}


def main():
    train, test = ([json.loads(line) for line in Path(name).read_bytes().splitlines()] for name in sys.argv[1:])
    vectorizer = make_union(
        TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), min_df=2, sublinear_tf=True),
    )
    known = vectorizer.fit_transform([record["text"] for record in train])
    new = vectorizer.transform([record["text"] for record in test])
    gold = list(map(positives, train))
    answers = {}
    for name in sorted({name for record in train for name in record["labels"]}):
        truth = [name in labels for labels in gold]
        svm = LinearSVC(C=0.5, class_weight="balanced", random_state=0)
        answers[name] = svm.fit(known, truth).predict(new) if any(truth) else [0] * len(test)
    for n, record in enumerate(test):
        print(json.dumps(record | {"pred": {name: int(column[n]) for name, column in answers.items()}}))


if __name__ == "__main__":
    main()
