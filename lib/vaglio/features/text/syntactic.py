"""The paper's morpho-syntactic features."""

from vaglio.features.text.groups import Found, Numbers, Texts, token_ngrams
from vaglio.features.token_vectors import COARSE_POS


def coarse_pos_ngrams(texts: Texts) -> Found:
    return token_ngrams(texts, "coarse", range(1, 4))


def fine_pos_ngrams(texts: Texts) -> Found:
    return token_ngrams(texts, "fine", range(1, 4))


def coarse_pos_distribution(texts: Texts) -> Found:
    yield Numbers(COARSE_POS, texts.counts(texts["pos"], len(COARSE_POS)) / texts.lengths.clip(min=1)[:, None])
