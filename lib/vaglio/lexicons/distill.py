"""Static word vectors from a pretrained encoder: each word is encoded alone, then the vectors are narrowed."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from vaglio import bundled
from vaglio.arrays import Floats
from vaglio.errors import UsageError, VaglioError, needs_extra
from vaglio.lexicons.lexicon import Entry, VectorLexicon
from vaglio.progress import Progress, unreported
from vaglio.tagging.spelling import MENTION, URL
from vaglio.tagging.tagger import Tagger

_MOST_PIECES = 32
# Frequency lists leave out punctuation, most numbers, and what tweets are made of.
_UNLISTED = (
    *".,;:!?()[]\"'-–—/%€$£&+*=«»#<>",
    *(
        "...",
        "!!",
        "??",
        "?!",
        ":)",
        ":-)",
        ":(",
        ":-(",
        ";)",
        ";-)",
        ":D",
        ":P",
        ":/",
        "<3",
        "^_^",
        URL,
        MENTION,
    ),
    *map(str, (*range(101), *range(150, 1001, 50))),
)


def frequent_words(language: str, size: int, tagger: Path | None) -> list[str]:
    """About `size` of a language's commonest words by wordfreq's count, split as its tagger splits text."""
    with needs_extra("encoder"):
        import wordfreq
    if language not in wordfreq.available_languages():
        raise UsageError(f"wordfreq has no list for --lang {language}; give a file with one word a line")
    words = wordfreq.top_n_list(language, size)
    if tagger or language in bundled.LANGUAGES:
        splitter = Tagger.open(tagger or bundled.tagger_path(language)).tokenizer
        words = [splitter.forms.keys[form] for form in splitter(words).form.tolist()]
    return [*_UNLISTED, *words]


def distill(
    words: Sequence[str], encoder: str, width: int, language: str, progress: Progress = unreported
) -> VectorLexicon:
    entries = list(dict.fromkeys(map(Entry.of, words)))
    if len(entries) < 2:
        raise VaglioError("the list has fewer than two words; give a file with one word a line")
    vectors = _narrowed(_encoded([entry.word for entry in entries], encoder, progress), width)
    return VectorLexicon.build(
        entries, vectors, {"made": {"method": "distill", "encoder": encoder, "language": language}}
    )


def _encoded(words: list[str], encoder: str, progress: Progress) -> Floats:
    """[words, the encoder's width]: the mean of the last layer."""
    from vaglio.pretrained import load_encoder, states_of

    tokenizer, network = load_encoder(encoder)
    pieces = tokenizer(words, truncation=True, max_length=_MOST_PIECES)["input_ids"]
    vectors = np.empty((len(words), network.config.hidden_size), np.float32)
    done, total = 0, sum(map(len, pieces))
    for word, states in states_of(network, pieces):
        vectors[word] = states.mean(axis=0)
        progress((done := done + len(states)) / total)
    return vectors


def _narrowed(vectors: Floats, width: int) -> Floats:
    """The first principal components of the vectors' directions."""
    vectors = vectors - vectors.mean(axis=0)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-12)
    _, axes = np.linalg.eigh((vectors.T @ vectors).astype(np.float64))
    narrow: Floats = vectors @ axes[:, ::-1][:, :width].astype(np.float32)
    return narrow
