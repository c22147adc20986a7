"""What many tests need: running commands, and small data sets with a planted signal."""

import importlib.util
import json
import os
import random
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
DEMO = ROOT / "examples" / "demo"
DATA = ROOT.parent / "shared" / "data"
IMPLIES = ("--implies", "*_positive=*_presence", "--implies", "*_negative=*_presence")
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("OPENAI_")}
ENVIRONMENT |= {"PYTHONPATH": str(ROOT / "lib"), "no_proxy": "127.0.0.1"}
USERS_PATH = os.pathsep.join([str(ROOT / "bin"), str(Path(sys.executable).parent), os.defpath])
_NOUNS = "albergo finestra strada giorno tavolo porta città mare treno libro sedia muro piazza ponte fiume monte campo"
FILLER = [*_NOUNS.split(), "piano", "scala", "tetto"]

needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the public data sets are not here")
needs_encoder = pytest.mark.skipif(not importlib.util.find_spec("transformers"), reason="needs the [encoder] extra")


@dataclass
class Result:
    status: int
    stdout: bytes
    stderr: str

    @property
    def records(self):
        return [json.loads(line) for line in self.stdout.split(b"\n") if line]


def argv(name, *arguments):
    """The judge never runs without a server on loopback."""
    if name == "llm-judge" and "--base-url" not in arguments:
        arguments = (*arguments, "--base-url", "http://127.0.0.1:9/v1")
    return [sys.executable, "-m", "vaglio_tools", name, *map(str, arguments)]


def run(name, *arguments, stdin=b"", status=0, **options):
    """`stdin` is bytes, text or a list of records."""
    data = jsonl(stdin) if isinstance(stdin, list) else stdin.encode() if isinstance(stdin, str) else stdin
    options.setdefault("env", ENVIRONMENT)
    done = subprocess.run(argv(name, *arguments), input=data, capture_output=True, timeout=300, check=False, **options)
    result = Result(done.returncode, done.stdout, done.stderr.decode())
    assert result.status == status, result.stderr
    return result


def failure(name, *arguments, status=1, **options):
    """The one line that a failing command prints."""
    message = run(name, *arguments, status=status, **options).stderr
    assert message.startswith(f"{name}: ")
    assert message.count("\n") == 1
    assert "please report it" not in message
    return message


def jsonl(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records).encode()


def written(path, content):
    path.write_bytes(
        jsonl(content) if isinstance(content, list) else content.encode() if isinstance(content, str) else content
    )
    return path


def texts(*strings):
    return [{"id": str(number), "text": text} for number, text in enumerate(strings)]


def planted(count, make, seed=0):
    """Records from `make(random, filler)`, which gives a text and its labels. `filler(n)` is n neutral words."""
    generator = random.Random(seed)

    def filler(length):
        return " ".join(generator.choices(FILLER, k=length))

    made = (make(generator, filler) for _ in range(count))
    return [{"id": f"{seed}-{n}", "text": text, "labels": labels} for n, (text, labels) in enumerate(made)]


def keywords(generator, filler):
    """`wifi` is 1 if the text has that word, and `mood` is one of three, by another word."""
    wifi, mood = generator.randint(0, 1), generator.choice(["ottimo", "pessimo", "normale"])
    return f"{filler(2)} {'wifi' if wifi else filler(1)} {filler(1)} {mood} {filler(2)}", {"wifi": wifi, "mood": mood}


def accuracy(records, label):
    known = [record for record in records if record["labels"].get(label) is not None and "pred" in record]
    return sum(record["pred"][label] == record["labels"][label] for record in known) / len(known)


def summaries(*strings):
    return [{"id": n, "article": f"Article {n}.", "summary": text} for n, text in enumerate(strings)]


def yeses(record):
    return {name for name, answer in record["pred"].items() if answer}


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def save_tiny_encoder(folder):
    """A BERT of three layers and random weights, which knows `FILLER` and little else."""
    import transformers

    transformers.set_seed(0)
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "wi", "##fi", "l", "'", "!", *FILLER]
    sizes = {"hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 2, "intermediate_size": 32}
    settings = transformers.BertConfig(vocab_size=len(pieces), max_position_embeddings=40, **sizes)
    transformers.BertModel(settings, add_pooling_layer=False).save_pretrained(folder)
    transformers.BertTokenizer({piece: n for n, piece in enumerate(pieces)}).save_pretrained(folder)
    return folder
