"""The commands: each module parses its options and calls into the library."""

import os

# The cores go to whole batches and folds. This must be set before numpy is first imported.
for _variable in ("OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
    os.environ.setdefault(_variable, "1")

COMMANDS = {
    "tag": "split texts into sentences and tokens, with lemmas and parts of speech",
    "featurize": "add the features that a trainer learns from",
    "train-bilstm": "train an ensemble of Bi-LSTMs, and write out-of-fold predictions",
    "predict": "classify raw text with trained models",
    "score": "measure predictions against gold labels",
    "build-lexicon": "build word vectors, a polarity lexicon or social-media frequencies",
    "train-tagger": "learn a tagger from CoNLL-U treebanks",
    "describe": "say what a model, lexicon or tagger holds and how it was made",
}
