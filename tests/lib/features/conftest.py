import numpy as np
import pytest

from vaglio.lexicons.lexicon import Entry, PolarityLexicon, SocialLexicon, VectorLexicon


@pytest.fixture(scope="session")
def lexicons():
    words = list(map(Entry, ["camera", "bello", "sporco", "dormire"]))
    return {
        "v": VectorLexicon.build(words, np.eye(4), {}),
        "p": PolarityLexicon.build({words[1]: 1, words[2]: -1}, {}),
        "s": SocialLexicon.build(words[1:3], np.array([[10, 7, 0], [4, 0, 3]]), [100, 20, 20], {}),
    }
