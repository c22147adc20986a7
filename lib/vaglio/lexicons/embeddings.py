"""The paper's word embedding lexicons: word2vec's CBOW over (word, part of speech) pairs."""

import sys
import tempfile
from dataclasses import asdict, dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

import numpy as np

from vaglio.errors import VaglioError, installed_by
from vaglio.lexicons.lexicon import Entry, VectorLexicon
from vaglio.progress import Progress, unreported
from vaglio.records.conditions import Condition
from vaglio.records.jsonl import Record
from vaglio.records.stream import Batch, RecordStream
from vaglio.tagging.stage import TagStage
from vaglio.tagging.tokens import TaggedTexts

_LONGEST_LINE = 10_000  # gensim silently drops the tokens of a text past this many.
_MOST_COUNTED = 10_000_000  # Past this many different words, gensim forgets the rarest while it counts.


@dataclass(frozen=True)
class EmbeddingOptions:
    width: int = 128
    window: int = 5
    min_count: int = 5
    max_words: int | None = None
    epochs: int = 10
    seed: int = 0
    where: tuple[str, ...] = ()
    """Conditions that a record must all meet."""


def corpus_lines(tagged: TaggedTexts) -> bytes:
    """The texts as word2vec reads them: a line each, and no space inside a word."""
    keys = np.array([_escaped(Entry.of(word.form, word.pos)) for word in tagged.words], object)
    tokens = keys[tagged.word].tolist()
    return "".join(
        " ".join(tokens[piece : min(piece + _LONGEST_LINE, end)]) + "\n"
        for start, end in pairwise(tagged.bounds.tolist())
        for piece in range(start, end, _LONGEST_LINE)
    ).encode()


def train_embeddings(
    stream: RecordStream,
    tags: TagStage,
    options: EmbeddingOptions,
    jobs: int,
    progress: Progress = unreported,
) -> VectorLexicon:
    """The tagged corpus goes to a temporary file, so memory holds only the vocabulary."""
    conditions = list(map(Condition.parse, options.where))
    with installed_by(f"make gensim VENV={sys.prefix}"):
        import gensim  # noqa: F401 (a user hears that it is missing before the corpus is tagged)

    def check(record: Record) -> None:
        if all(matches(record) for matches in conditions):
            tags.check(record)

    def lines_of(batch: Batch) -> bytes:
        return corpus_lines(tags.tagged([r for r in batch.records if all(matches(r) for matches in conditions)]))

    with tempfile.TemporaryDirectory(prefix="vaglio-") as folder:
        path = Path(folder, "corpus")
        with path.open("wb") as file:
            file.writelines(stream.map(lines_of, check))
        if conditions and not path.stat().st_size:
            raise VaglioError(f"{stream.name}: no text has {' and '.join(options.where)}; check --where")
        model = _word2vec(path, options, jobs, progress)
    entries = [Entry(*map(unquote, key.rsplit("/", 1))) for key in model.wv.index_to_key]
    # CBOW vectors share a large common part that says nothing about any word.
    vectors = model.wv.vectors - model.wv.vectors.mean(axis=0)
    made = {
        "method": "embeddings",
        "tokens": model.corpus_total_words,
        "tagger": tags.reference.digest,
        **asdict(options),
    }
    return VectorLexicon.build(entries, vectors, {"made": made})


def _word2vec(path: Path, options: EmbeddingOptions, jobs: int, progress: Progress) -> Any:
    from gensim.models import Word2Vec
    from gensim.models.callbacks import CallbackAny2Vec

    class Reporter(CallbackAny2Vec):  # type: ignore[misc]
        epochs = 0

        def on_epoch_end(self, model: Any) -> None:
            self.epochs += 1
            progress(self.epochs / options.epochs)

    model = Word2Vec(
        sg=0,
        vector_size=options.width,
        window=options.window,
        min_count=options.min_count,
        max_final_vocab=options.max_words,
        max_vocab_size=_MOST_COUNTED,
        alpha=0.05,
        negative=10,
        sample=1e-4,
        seed=options.seed,
        workers=jobs,
    )
    model.build_vocab(corpus_file=str(path))
    if len(model.wv) < 2:
        raise VaglioError(f"too few words occur {options.min_count} times; give more text, or lower --min-count")
    model.train(
        corpus_file=str(path),
        total_words=model.corpus_total_words,
        epochs=options.epochs,
        callbacks=[Reporter()],
    )
    return model


def _escaped(entry: Entry) -> str:
    word = entry.word if entry.word.isalnum() else quote(entry.word)
    return f"{word}/{entry.pos if entry.pos.isalnum() else quote(entry.pos, safe='')}"
