"""The principal axes of a text's numbers.

The word vectors would be most of liblinear's work. Their first components say as much, and weights on those turn back
into weights on the numbers.
"""

import math

import numpy as np
from scipy.linalg import qr

from vaglio.arrays import Array, Floats
from vaglio.learning.svm.space import Space

_ROWS_AT_ONCE = 10_000
_ITERATIONS = 4


def narrowed(space: Space, extracted: Array) -> tuple[Floats, Floats]:
    """[numbers, axes], and each text's place on them. An SVM is blind to a rotation, so the axes have no order."""
    count, width = extracted.shape
    first, *others = np.array_split(extracted, math.ceil(count / _ROWS_AT_ONCE))
    first = space.numbers(first)
    scatter = sum((block.T @ block for block in map(space.numbers, others)), first.T @ first)
    axes = np.random.default_rng(0).standard_normal((width, min(count, 256 if count < 30_000 else 192)), np.float32)
    for _ in range(_ITERATIONS):
        axes = qr(scatter @ axes, mode="economic")[0]
    return axes, np.vstack([first @ axes, *(space.numbers(block) @ axes for block in others)])
