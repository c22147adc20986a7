import random

import numpy as np
import pytest

from support import failure, run, texts, written
from vaglio.lexicons.lexicon import open_lexicon
from vaglio.tagging.tokens import Word

TOPICS = [["pasta", "pizza", "pane", "vino"], ["treno", "binario", "stazione", "biglietto"]]
REVIEWS = [
    {"text": "camera pulita 😍", "stars": 5},
    {"text": "camera sporca 😡", "stars": 1},
    {"text": "camera strana 😍 😡", "stars": 3},
] * 5


def found(path, *forms):
    lexicon = open_lexicon(path)
    return lexicon, lexicon.find([Word(form, form, "", "") for form in forms])


def test_embeddings_put_like_words_together_and_take_only_matching_records(tmp_path):
    generator = random.Random(0)
    corpus = [{"text": " ".join(generator.choices(TOPICS[n % 2], k=8)), "stars": 5} for n in range(2000)]
    corpus += [{"text": "zanzara " * 8, "stars": 1}] * 50
    options = ("--where", "stars>=4", "--width", 16, "--jobs", 1)
    run("build-lexicon", "embeddings", *options, "-o", tmp_path / "v", stdin=corpus)
    lexicon, rows = found(tmp_path / "v", "pasta", "Pizza", "treno", "zanzara")
    pasta, pizza, treno, unknown = lexicon.vectors(rows)
    assert pasta @ pizza > pasta @ treno + 0.3
    assert not unknown.any()


@pytest.mark.parametrize("picked", [[], ["--positive-if", "stars>=4", "--negative-if", "stars<=2"]])
def test_social_counts_give_each_word_its_side(tmp_path, picked):
    run("build-lexicon", "social", *picked, "-o", tmp_path / "s", stdin=REVIEWS)
    words = texts("pulita", "sporca", "camera", "strana")
    records = run("featurize", "--2d", "--readable", "--lexicon", tmp_path / "s", stdin=words).records
    pmi = [next(iter(record["features"]["values"]["pmi"].values())) for record in records]
    assert np.sign(pmi).tolist() == [1, -1, 0, 0]


def test_social_needs_both_sides(tmp_path):
    assert "no negative text" in failure("build-lexicon", "social", stdin=REVIEWS[:1], cwd=tmp_path)


def test_polarity_from_a_translated_file(tmp_path):
    source, pairs = written(tmp_path / "en", "glad,1\nsad,-1\n"), written(tmp_path / "pairs", "glad\tlieto\nsad\tcupo")
    run("build-lexicon", "polarity", source, "--translate", pairs, "-o", tmp_path / "p")
    lexicon, rows = found(tmp_path / "p", "lieto", "cupo")
    assert lexicon.polarities(rows).tolist() == [1, -1]


def test_polarity_from_own_seeds(tmp_path):
    seeds = [written(tmp_path / str(side), "\n".join(words)) for side, words in enumerate(TOPICS)]
    run("build-lexicon", "polarity", "--positive", seeds[0], "--negative", seeds[1], "-o", tmp_path / "p")
    lexicon, rows = found(tmp_path / "p", "formaggio", "ferrovia")
    assert lexicon.polarities(rows).tolist() == [1, -1]
