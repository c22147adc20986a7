"""Makes the folder of a new format version: PYTHONPATH=tests python tests/stored/record.py VERSION"""

import json
import shutil
import sys

from llm_server import LlmServer, answering, judged
from stored.uses import FOLDER, JUDGE_PORT, JUDGING, SOURCES, USES, judge
from support import DEMO, IMPLIES, jsonl, run, save_tiny_encoder, written

LEXICONS = {
    "vectors": ["embeddings", "--width", 8, "--min-count", 2, "--jobs", 1, "--tagger", "it.tagger"],
    "social": ["social", "--min-count", 1, "--tagger", "it.tagger"],
    "polarity": ["polarity", SOURCES / "polarity.csv"],
}
SMALL = ["--units", 4, "--epochs", 30]
MODELS = {
    "svm": ["train-svm", *IMPLIES],
    "svm-paper": ["train-svm", "--paper", "--without", "char-ngrams"],
    "svm-pairs": ["train-svm", "--source-field", "article", "--without", "char-ngrams"],
    "svm-encoder": ["train-svm", "--encoder", "tiny", "--without", "char-ngrams"],
    "bilstm-encoder": ["train-bilstm", *SMALL, "--encoder", "tiny"],
    "bilstm": ["train-bilstm", *SMALL, *IMPLIES],
    "bilstm-paper": ["train-bilstm", *SMALL, "--paper", "--stl"],
    "bilstm-deep": ["train-bilstm", *SMALL, "--layers", 2, "--hierarchical", "--task-lstm"],
    "encoder": ["train-encoder", "--pretrained", "tiny", "--learning-rate", 0.002],
}


def training_records():
    """Two binary labels, one within the other, and one with three classes."""
    demo = [json.loads(line) for line in (DEMO / "train.jsonl").read_bytes().splitlines()]
    for record, other in zip(demo, demo[1:] + demo[:1], strict=True):
        names = record["labels"]
        moods = {name.rpartition("_")[2] for name in names} - {"presence"}
        labels = {name: int(name in names) for name in ("staff_presence", "staff_positive", "staff_negative")}
        labels["mood"] = moods.pop() if len(moods) == 1 else "mixed"
        yield {
            "text": record["text"],
            "article": (record if labels["staff_presence"] else other)["text"],
            "labels": labels,
        }


def main():
    (folder := FOLDER / sys.argv[1]).mkdir()
    records = jsonl(training_records())
    run("train-tagger", SOURCES / "reviews.conllu", "--lang", "it", "--no-lexicon", "-o", folder / "it.tagger")
    resources = ["--tagger", "it.tagger"]
    for name, options in LEXICONS.items():
        run("build-lexicon", *options, "-o", f"{name}.lexicon", stdin=records, cwd=folder)
        resources += ["--lexicon", f"{name}.lexicon"]
    save_tiny_encoder(folder / "tiny")
    for name, command in MODELS.items():
        own = resources[:2] if name == "encoder" else resources  # It takes no lexicons.
        run(*command, *own, "--folds", 2, "-o", f"{name}.model", stdin=records, cwd=folder)
    shutil.rmtree(folder / "tiny")
    with LlmServer(answering(lambda request, label: label in judged(request), chance=0.8), JUDGE_PORT):
        judgements = [{name: judge(folder / "judge.sqlite", name)} for name in JUDGING]
    written(folder / "expected.jsonl", [{name: use(folder)} for name, use in USES.items()] + judgements)


if __name__ == "__main__":
    main()
