"""Several lexicons of word vectors, used as one."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from vaglio import bundled
from vaglio.arrays import Floats
from vaglio.errors import VaglioError
from vaglio.lexicons.lexicon import VectorLexicon, open_lexicon
from vaglio.tagging.tokens import Word
from vaglio.tagging.training import WordVectors

_WORDS_FOR_A_TAGGER = 40_000


def open_vectors(paths: Sequence[Path]) -> list[VectorLexicon]:
    lexicons = [open_lexicon(path) for path in paths]
    for path, lexicon in zip(paths, lexicons, strict=True):
        if not isinstance(lexicon, VectorLexicon):
            raise VaglioError(f"{path}: is a {lexicon.type} lexicon; name one of word vectors")
    return [lexicon for lexicon in lexicons if isinstance(lexicon, VectorLexicon)]


def bundled_vectors(language: str) -> list[VectorLexicon]:
    lexicons = map(open_lexicon, bundled.lexicon_paths(language))
    return [lexicon for lexicon in lexicons if isinstance(lexicon, VectorLexicon)]


def joined_vectors(lexicons: Sequence[VectorLexicon], forms: Sequence[str]) -> Floats:
    """[forms, all widths]: each lexicon's vector for the word alone, side by side."""
    words = [Word(form, form, "", "") for form in forms]
    return np.hstack([lexicon.vectors(lexicon.find(words)) for lexicon in lexicons])


def known_words(lexicons: Sequence[VectorLexicon]) -> WordVectors | None:
    """For a tagger: the commonest words of each lexicon, hashtags aside, with a typical component of 0.5."""
    if not lexicons:
        return None
    listed = (entry.word for lexicon in lexicons for entry in lexicon.entries()[:_WORDS_FOR_A_TAGGER])
    words = [word for word in dict.fromkeys(listed) if word[0] != "#"]
    vectors = joined_vectors(lexicons, words)
    return WordVectors(words, vectors * np.float32(math.sqrt(vectors.shape[1] / len(lexicons)) / 2))
