"""scikit-learn's TF-IDF of words and characters, and a balanced LinearSVC for each binary label.

tfidf.py train MODEL < labelled.jsonl; tfidf.py predict MODEL < new.jsonl
"""

import pickle
import sys
from pathlib import Path

import numpy as np
import plain


def train(model):
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_union
    from sklearn.svm import LinearSVC

    texts, names, gold = plain.training_set()
    vectorizer = make_union(
        TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), min_df=2, sublinear_tf=True),
    )
    features = vectorizer.fit_transform(texts)
    weights, biases = np.zeros((features.shape[1], len(names))), np.full(len(names), -1.0)
    for column, truth in enumerate(np.transpose(gold)):
        if truth.any():
            svm = LinearSVC(C=0.5, class_weight="balanced", random_state=0).fit(features, truth)
            weights[:, column], biases[column] = svm.coef_[0], svm.intercept_[0]
    model.write_bytes(pickle.dumps((vectorizer, names, weights, biases)))


def predict(model):
    vectorizer, names, weights, biases = pickle.loads(model.read_bytes())
    for records in plain.batches():
        features = vectorizer.transform([record["text"] for record in records])
        plain.write(records, names, features @ weights + biases, 0)


if __name__ == "__main__":
    {"train": train, "predict": predict}[sys.argv[1]](Path(sys.argv[2]))
