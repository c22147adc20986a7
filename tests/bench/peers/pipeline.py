"""transformers' text-classification pipeline, in batches: pipeline.py ENCODER < new.jsonl

Its heads are not trained, since their values do not affect time.
"""

import sys

import numpy as np
import plain
import transformers

BATCH, LABELS = 32, 24

network = transformers.AutoModelForSequenceClassification.from_pretrained(
    sys.argv[1], num_labels=LABELS, problem_type="multi_label_classification"
)
classify = transformers.pipeline("text-classification", network, tokenizer=sys.argv[1], top_k=None, device="cpu")
for records in plain.batches():
    found = classify([record["text"] for record in records], batch_size=BATCH, truncation=True)
    names = list(network.config.label2id)
    by_name = ({entry["label"]: entry["score"] for entry in entries} for entries in found)
    plain.write(records, names, np.array([[scores[name] for name in names] for scores in by_name]), 0.5)
