"""vaglio and its peers in turn, as a Markdown table: against_peers.py DATA [PART OF A ROW'S NAME]..."""

import sys
from pathlib import Path
from typing import NamedTuple

from timing import Cost, in_turn, make, prepare

INPUTS = {"one": "one record", "tweets": "50,000 tweets", "articles": "200 articles"}
ONE_FIT = "--c 0.15 --weighting idf --balance 0 --folds 1"
ENCODER, FEW = "FacebookAI/xlm-roberta-base", 1000
_EPOCHS = (1, 3)


class Row(NamedTuple):
    work: str
    ours: str
    peers: dict[str, str]
    rounds: int = 3


def rows():
    for file, name in INPUTS.items():
        rounds = 9 if file == "one" else 3
        peers = {
            "scikit-learn": f"python $PEERS/tfidf.py predict tfidf.pickle < {file}",
            "fastText": f"python $PEERS/subwords.py predict fasttext.bin < {file}",
        }
        yield Row(f"`predict`, SVM, {name}", f"predict svm.model < {file}", peers, rounds)
        peers = {"Keras": f"python $PEERS/keras_bilstm.py predict {file}.npz keras.npy"}
        yield Row(f"`predict`, Bi-LSTM, {name}", f"predict bilstm.model < {file}", peers)
        yield Row(f"`tag`, {name}", f"tag < {file}", {"spaCy": f"$SPACY_PYTHON $PEERS/spacy_tags.py < {file}"})
    peers = {"transformers": f"python $PEERS/pipeline.py {ENCODER} < few"}
    yield Row(f"`predict`, encoder, {FEW:,} tweets", "predict encoder.model < few", peers, 1)
    peers = {"scikit-learn": "python $PEERS/tfidf.py train scratch < training"}
    yield Row("`train-svm`, one C, one fit", f"train-svm {ONE_FIT} -o scratch < training", peers, 5)
    peers = {
        "Keras": "python $PEERS/keras_bilstm.py train training.npz {epochs}",
        "PyTorch": "python $PEERS/torch_bilstm.py training.npz {epochs}",
    }
    yield Row("`train-bilstm`, an epoch of five folds", "train-bilstm --epochs {epochs} -o scratch < training", peers)
    piped = "tag < training | featurize --2d | train-svm -o scratch"
    yield Row(r"`tag \| featurize \| train-svm`", piped, {"one process": "train-svm -o scratch < training"})


def costs(row):
    """An epoch is the difference between a long and a short training, which leaves start-up out."""
    commands = [row.ours, *row.peers.values()]
    if "{epochs}" not in row.ours:
        return in_turn(commands, row.rounds)
    both = in_turn([command.format(epochs=epochs) for command in commands for epochs in _EPOCHS], row.rounds)
    return [
        Cost((long.seconds - short.seconds) / (_EPOCHS[1] - _EPOCHS[0]), long.megabytes)
        for short, long in zip(both[::2], both[1::2], strict=True)
    ]


def prepare_encoder():
    """How long it has learned does not affect the time of `predict`."""
    make("few", f"head -{FEW} tweets > few")
    make(
        "encoder.model",
        f"head -100 training | train-encoder --pretrained {ENCODER} --folds 1 --epochs 1 -o encoder.model",
    )


def prepare_peers():
    make("tfidf.pickle", "python $PEERS/tfidf.py train tfidf.pickle < training")
    make("fasttext.bin", "python $PEERS/subwords.py train fasttext.bin < training")
    for file in (*INPUTS, "training"):
        make(f"{file}.npz", f"python $PEERS/buckets.py {file}.npz < {file}")


def main():
    prepare(Path(sys.argv[1]).resolve())
    prepare_encoder()
    prepare_peers()
    print("| Work | vaglio | Peer | Its cost | Ratio |\n|---|---|---|---|---|")
    for row in rows():
        if any(part in row.work for part in sys.argv[2:] or [""]):
            ours, *theirs = costs(row)
            start = f"{row.work} | {ours.seconds:.2f} s, {ours.megabytes:.0f} MB"
            for name, peer in zip(row.peers, theirs, strict=True):
                cost = f"{peer.seconds:.2f} s, {peer.megabytes:.0f} MB"
                print(f"| {start} | {name} | {cost} | {peer.seconds / ours.seconds:.1f}× |", flush=True)
                start = "|"


if __name__ == "__main__":
    main()
