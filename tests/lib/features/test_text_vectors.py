import unicodedata

import numpy as np
import pytest

from vaglio import bundled
from vaglio.features.text.vectors import NUMBER_GROUPS, PAIR_GROUPS, PRESENCE_GROUPS, TextVectors
from vaglio.tagging.tagger import Tagger
from vaglio.tagging.tokens import TaggedTexts

TAGGER = Tagger.open(bundled.tagger_path("it"))
WORDS = [
    ("@anna", "@anna", "SYM", "SYM"), ("Camere", "camera", "NOUN", "S"), ("non", "non", "ADV", "BN"),
    ("belleee", "bello", "ADJ", "A"), ("dormo", "dormire", "VERB", "V"), (":(", ":(", "SYM", "SYM"),
    ("#mai", "#mai", "SYM", "SYM"), ("sporche", "sporco", "ADJ", "A"), ("?", "?", "PUNCT", "FS"),
]  # fmt: skip
COLUMNS = dict(zip(("form", "lemma", "pos", "xpos"), zip(*WORDS, strict=True), strict=True))
TAGGED = TaggedTexts.from_columns([COLUMNS | {"start": range(9), "sent": [0] * 9}])
EXPECTED = {
    "char-ngrams": {" c": 1, "e non": 1},
    "word-ngrams": {"camere": 1, "non belleee": 1},
    "lemma-ngrams": {"camera non": 1},
    "lemma-pairs": {"bello & camera": 1, "dormire & sporco": 1},
    "repetitions": {"e": 1},
    "coarse-pos-ngrams": {"NOUN ADV ADJ": 1},
    "fine-pos-ngrams": {"S BN A": 1},
    "polarity-ngrams": {"p ABSENT POS ABSENT": 1, "p NEG": 1},
    "polarity-modifier": {"p non_POS": 1},
    "tokens": {"count": 9},
    "mentions": {"count": 1},
    "hashtags": {"count": 1},
    "punctuation": {"ends in ?": 1, "ends in !": 0},
    "pos-distribution": {"ADJ": 0.2222, "DET": 0},
    "emoticons": {"positive": 0, "negative": 1},
    "pmi": {"s sum": 1, "s minimum": -2, "s maximum": 3},
    "polarity-distribution": {"p NEG": 0.1111, "p NEUTRAL": 0.7778, "p POS": 0.1111},
    "frequent-polarity": {"p NEUTRAL": 1, "p POS": 0},
    "polarity-sections": {"p start NEUTRAL": 1, "p middle POS": 1, "p end NEG": 1, "p end POS": 0},
    "embeddings": {"v nouns": [1, 0, 0, 0], "v adjectives": [0, 0.5, 0.5, 0], "v verbs": [0, 0, 0, 1]},
    "embeddings-pooling": {"v mean": [0.25] * 4, "v maximum": [1] * 4, "v minimum": [0] * 4},
}


@pytest.mark.parametrize(
    "group", [name for name in (*PRESENCE_GROUPS, *NUMBER_GROUPS) if name not in (*PAIR_GROUPS, "encoder")]
)
def test_each_group_is_computed_and_can_be_dropped(lexicons, group):
    whole, without = TextVectors(lexicons, []), TextVectors(lexicons, [group])
    found = next(whole.readable(TAGGED))[group]
    assert {name: found.get(name) for name in EXPECTED[group]} == EXPECTED[group]
    assert group not in next(without.readable(TAGGED))
    sizes = [len(rows.ids) + rows.numbers.size for rows in (whole(TAGGED), without(TAGGED))]
    assert sizes[0] > sizes[1]


def test_hashed_features_are_the_named_ones(lexicons):
    vectors = TextVectors(lexicons, [])
    groups = next(vectors.readable(TAGGED))
    named = {f"{group}:{name}" for group in PRESENCE_GROUPS for name in groups.get(group, ())}
    assert set(map(vectors.namer(TAGGED), vectors(TAGGED).ids)) == named


def test_character_ngrams_equal_the_obvious_ones(lexicons):
    spaced = f" {' '.join(form.lower() for form in COLUMNS['form'])} "
    expected = {spaced[start : start + size] for size in range(2, 6) for start in range(len(spaced) - size + 1)}
    assert set(next(TextVectors(lexicons, []).readable(TAGGED))["char-ngrams"]) == expected


def test_twins_and_neighbours_make_no_difference(lexicons):
    vectors, text = TextVectors(lexicons, []), "un po’ dell’acqua c’è"
    batch = ["bello", text, "", text.replace("’", "'"), unicodedata.normalize("NFD", text), "sporco"]
    encoded = list(vectors.encode(vectors(TAGGER(batch))))
    assert {encoded[1], encoded[3], encoded[4]} == set(vectors.encode(vectors(TAGGER([text]))))
    np.testing.assert_array_equal(vectors.decode(encoded).ids, vectors(TAGGER(batch)).ids)
