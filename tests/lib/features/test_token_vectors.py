import numpy as np
import pytest

from vaglio.features.token_vectors import COARSE_POS, TokenVectors
from vaglio.lexicons.lexicon import Entry, VectorLexicon
from vaglio.tagging.tokens import TaggedTexts

FORMS = ["bello", "zzqx", "sporco"]
TAGGED = TaggedTexts.from_columns(
    [
        {
            "form": FORMS,
            "lemma": FORMS,
            "pos": ["ADJ", "AUX", "ADJ"],
            "xpos": FORMS,
            "start": [0, 6, 11],
            "sent": [0, 0, 1],
        }
    ]
)


def test_each_block_holds_what_the_paper_says(lexicons):
    blocks = next(TokenVectors(lexicons, []).readable(TAGGED))
    assert blocks["embeddings:v"] == [[0, 1, 0, 0, 0], [0, 0, 0, 0, 1], [0, 0, 1, 0, 0]]
    assert blocks["polarity:p"] == [[0, 0, 1], [0, 1, 0], [1, 0, 0]]
    assert np.sign(blocks["social:s"]).tolist() == [[1, 1, 1, 1, 0, 0], [0] * 6, [1, 1, 0, 0, 1, 1]]
    assert [COARSE_POS[n] for n in np.argmax(blocks["pos"], axis=1)] == ["ADJ", "VERB", "ADJ"]
    assert blocks["end-of-sentence"] == [[0], [1], [1]]


def test_the_papers_width(lexicons):
    wide = VectorLexicon.build([Entry("a")], np.ones((1, 128)), {})
    assert TokenVectors(lexicons | {"v": wide, "w": wide, "x": wide}, []).width == 410


@pytest.mark.parametrize(
    ("group", "width"), [("embeddings", 5), ("polarity", 3), ("social", 6), ("pos", 13), ("end-of-sentence", 1)]
)
def test_without_drops_a_block(lexicons, group, width):
    vectors = TokenVectors(lexicons, [group])
    assert vectors.vectors(vectors(TAGGED).rows).shape == (3, 28 - width)
