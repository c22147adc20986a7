"""The commands: each module parses its options and calls into the library."""

import os

# The cores go to whole batches and folds. This must be set before numpy is first imported.
for _variable in ("OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
    os.environ.setdefault(_variable, "1")

COMMANDS = {
    "to-jsonl": "turn a table, a spreadsheet or lines of text into records",
    "tag": "split texts into sentences and tokens, with lemmas and parts of speech",
    "featurize": "add the features that a trainer learns from",
    "train-svm": "train an ensemble of linear SVMs, and write out-of-fold predictions",
    "train-bilstm": "train an ensemble of Bi-LSTMs, and write out-of-fold predictions",
    "train-encoder": "fine-tune a pretrained encoder, and write out-of-fold predictions",
    "predict": "classify raw text with trained models",
    "llm-judge": "ask an LLM for the factual errors of summaries, or for the labels of any rubric",
    "vote": "combine predictions from several models or files",
    "score": "measure predictions against gold labels",
    "from-jsonl": "turn records into CSV or XLSX",
    "build-lexicon": "build word vectors, a polarity lexicon or social-media frequencies",
    "train-tagger": "learn a tagger from CoNLL-U treebanks",
    "describe": "say what a model, lexicon or tagger holds and how it was made",
}
