"""What is done with each stored file, when it is recorded and in the tests."""

from functools import partial
from pathlib import Path

from support import run

FOLDER = Path(__file__).resolve().parent
SOURCES = FOLDER / "sources"
JUDGE_PORT = 18765
"""The server's address is part of a cache's keys."""
JUDGING = {"judge": [], "judge-algorithm-5": ["--algorithm", 5]}
TEXTS = [
    "Il personale è gentilissimo, ma l’aria condizionata non funzionava!!! :( Torneremo?",
    "",
    "PERCHE' il Sig. Rossi dice «bellooo» a @anna_r? 👍🏿 #vacanze https://example.org/a 12,50€"
    "\n\nun po' 'molto caro' ahahah",
    "Camera pulita e staff scortese. " * 50,
]
RECORDS = [{"text": text, "article": TEXTS[0]} for text in TEXTS]


def predictions(name, folder):
    records = run("predict", folder / f"{name}.model", stdin=RECORDS).records
    return [{field: record[field] for field in ("pred", "prob", "predicted_by")} for record in records]


def tokens(folder):
    records = run("tag", "--tagger", folder / "it.tagger", stdin=RECORDS[:3]).records
    return [
        [record["tokens"][name] for name in ("form", "lemma", "pos", "xpos", "start", "sent")] for record in records
    ]


def token_vectors(name, folder):
    options = ["--tagger", folder / "it.tagger", "--lexicon", folder / f"{name}.lexicon", "--without", "pos"]
    return run("featurize", "--3d", "--readable", *options, stdin=RECORDS[:1]).records[0]["features"]["values"]


def judge(cache, name, *options):
    records = [{"article": "An article.", "summary": "A fabrication."}]
    server = ["--base-url", f"http://127.0.0.1:{JUDGE_PORT}/v1", "--model", "m", "--cache", cache]
    return run("llm-judge", *server, *JUDGING[name], *options, stdin=records).records


_MODELS = ("svm", "svm-paper", "svm-pairs", "svm-encoder", "bilstm", "bilstm-paper", "bilstm-deep", "bilstm-encoder")
_MODELS += ("encoder",)
USES = {name: partial(predictions, name) for name in _MODELS} | {"tagger": tokens}
USES |= {name: partial(token_vectors, name) for name in ("vectors", "social", "polarity")}
