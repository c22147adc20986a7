import gzip

import numpy as np
import pytest

from support import written
from vaglio.errors import VaglioError
from vaglio.lexicons.vector_files import import_vectors
from vaglio.tagging.tokens import Word

VECTORS = {"città": [1, 0, 0], "a\u00a0b": [0, -0.6, 0.8], "2020": [0, 1, 0]}
GLOVE = "".join(f"{word} {' '.join(map(str, vector))}\n" for word, vector in VECTORS.items())
BINARY = b"3 3\n" + b"".join(w.encode() + b" " + np.array(v, "<f4").tobytes() + b"\n" for w, v in VECTORS.items())
SAVED = {
    "glove": GLOVE,
    "word2vec": "3 3\n" + GLOVE,
    "fasttext": "3 3\n" + GLOVE.replace("\n", " \n"),
    "windows": ("3 3\n" + GLOVE + "\n").replace("\n", "\r\n").encode("utf-8-sig"),
    "tabs": GLOVE.replace(" ", "\t"),
    "binary": BINARY,
    "compressed": gzip.compress(BINARY),
}


def vectors_of(lexicon, words):
    return lexicon.vectors(lexicon.find([Word(word, word, "", "") for word in words]))


@pytest.mark.parametrize("way", SAVED)
def test_formats(tmp_path, way):
    lexicon = import_vectors(written(tmp_path / "vectors", SAVED[way]))
    np.testing.assert_allclose(vectors_of(lexicon, VECTORS), list(VECTORS.values()), atol=0.01)


def test_spaces_twins_and_a_limit(tmp_path):
    lexicon = import_vectors(written(tmp_path / "v", "Roma 1 0\nroma 0 1\nnew york 0 1\n. . . 1 1\nlate 1 1\n"), 4)
    assert [entry.word for entry in lexicon.entries()] == ["roma", "new york", ". . ."]
    assert vectors_of(lexicon, ["roma"]).tolist() == [[1, 0]]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (GLOVE + "x 1 nan 0\n", ":4: .*nan"),
        (GLOVE + "x 1 1e39 0\n", ":4: .*too large"),
        (GLOVE + "x 1 0\n", ":4: not a word and 3 numbers"),
        (GLOVE + "x 0.5 1 0 0\n", ":4: not a word and 3 numbers"),
        (GLOVE + "x 1 zero 0\n", ":4: not a word and 3 numbers"),
        ("9 3\n" + GLOVE, "announces 9 words and has 3"),
        (BINARY[:-5], "announces 3 words and has 2"),
        ("città 1 0\n".encode("latin-1"), ":1: .*not UTF-8"),
        (GLOVE.replace("\n", "\r"), "carriage return alone"),
        ("just words\n", ":1: not a word and"),
        ("", "has no vectors"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(tmp_path, content, cause):
    with pytest.raises(VaglioError, match=cause):
        import_vectors(written(tmp_path / "vectors", content))
