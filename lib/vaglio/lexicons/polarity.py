"""Growing a word polarity lexicon from seed words, over word vectors."""

from collections.abc import Sequence

import numpy as np

from vaglio.errors import VaglioError
from vaglio.lexicons.lexicon import Entry, PolarityLexicon, VectorLexicon
from vaglio.lexicons.seeds import Seeds
from vaglio.lexicons.vectors import joined_vectors

_MOST_CANDIDATES = 100_000
_RIDGE = 0.03


def grow_polarity(lexicons: Sequence[VectorLexicon], seeds: Seeds, share: float) -> PolarityLexicon:
    """The seeds, and the `share` of all words that lies furthest towards each side of them.

    The direction is a ridge regression that puts the seeds at 1 and -1, and the vocabulary at large, which is
    mostly neutral, at 0. Likeness to the seeds would not do: opposites have similar vectors.
    """
    listed = (entry.word for lexicon in lexicons for entry in lexicon.entries()[:_MOST_CANDIDATES])
    words = [w for w in dict.fromkeys(listed) if w == w.lower() and w[0] not in "#@" and not w[0].isdigit()]
    vectors = joined_vectors(lexicons, words)
    sides = [joined_vectors(lexicons, side) for side in (seeds.positive, seeds.negative)]
    sides = [side[side.any(axis=1)] for side in sides]
    if not all(map(len, sides)):
        raise VaglioError("the vectors know no positive or no negative seed word; check --lang, or give other seeds")

    moments = sum(group.T @ group / len(group) for group in (*sides, vectors, vectors))
    direction = np.linalg.solve(
        moments + _RIDGE * len(lexicons) * np.eye(vectors.shape[1]),
        sides[0].mean(axis=0) - sides[1].mean(axis=0),
    )
    scores = vectors @ direction
    order = np.argsort(scores, kind="stable")
    size = round(share * len(words))
    polarities = {Entry(words[i]): -1 for i in order[:size] if scores[i] < 0}
    polarities |= {Entry(words[i]): 1 for i in order[::-1][:size] if scores[i] > 0}
    polarities |= {Entry(word): -1 for word in seeds.negative} | {Entry(word): 1 for word in seeds.positive}
    made = {"method": "grown from seeds", "share": share, "vectors": [x.archive.digest for x in lexicons]}
    return PolarityLexicon.build(polarities, {"made": made})
