"""Ready features for the neural peers, in batches of texts of about one length.

buckets.py FEATURES.npz < records.jsonl prepares them, outside the timing.
"""

import sys

import numpy as np
import plain

UNITS, WORDS, WORD_WIDTH, LABELS, FOLDS = 64, 5000, 32, 24, 5


class Features:
    def __init__(self, path):
        self.vectors, self.token, self.bounds, self.targets = np.load(path).values()
        self.lengths = np.diff(self.bounds).clip(min=1)

    def batches(self, texts, most_texts, most_tokens=1 << 30):
        """Vectors, word numbers, a mask and the texts. Lengths are rounded up, which keeps the shapes few."""
        texts = texts[np.argsort(-self.lengths[texts], kind="stable")]
        while len(texts):
            longest = -(-self.lengths[texts[0]] // 4) * 4
            batch, texts = np.split(texts, [max(1, min(most_texts, most_tokens // longest))])
            mask = np.arange(longest) < self.lengths[batch, None]
            token = self.token.take(self.bounds[batch, None] + np.arange(longest), mode="clip")
            yield self.vectors[token], token % WORDS, mask, batch

    def folds(self):
        """For each fold, the batches that train it and those that say when to stop, in vaglio's shares."""
        random = np.random.default_rng(0)
        order = random.permutation(len(self.lengths))
        for fold in range(FOLDS):
            rest = np.delete(order, np.s_[fold::FOLDS])
            tune, train = np.split(rest, [len(rest) // 10])
            batches = list(self.batches(train, 32))
            yield [batches[n] for n in random.permutation(len(batches))], list(self.batches(tune, 256))


def prepare(path):
    from vaglio.features.stage import FeatureOptions, FeatureStage

    records = [record for batch in plain.batches() for record in batch]
    stage = FeatureStage.choose("3d", FeatureOptions(), {})
    features = stage.features(records)
    rows, token = stage.extractor.distinct(features.rows)
    targets = np.array([list(record.get("labels", {}).values()) for record in records], np.float32)
    np.savez(path, stage.extractor.vectors(rows), token, features.bounds, targets)


if __name__ == "__main__":
    prepare(sys.argv[1])
