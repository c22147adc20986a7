"""Running the tagger's network in numpy.

Its weights and activations are multiples of a power of two, small enough that float32 adds them without
rounding. The order of a sum then makes no difference, so the tags are the same in any batch on any machine.
"""

import numpy as np

from vaglio.arrays import Floats, Ints, owners

LAYERS, WINDOW = 2, 3
"""So many hidden layers each look at so many places. Winograd's kernels below are those for three."""
REACH = LAYERS * (WINDOW // 2)
_TOKENS_AT_ONCE = 1536
_VECTOR_LANES = 16


class Network:
    """From each layer's kernel and bias, with activations in whole numbers. The last layer gives the tags."""

    def __init__(self, layers: list[tuple[Floats, Floats]]) -> None:
        *hidden, (kernel, bias) = layers
        self._hidden = [(_winograd_kernels(*np.split(kernel, WINDOW)), bias) for kernel, bias in hidden]
        spare = (0, -len(bias) % _VECTOR_LANES)  # A ragged last block would slow the product down by half.
        self._kernel, self._bias = np.pad(kernel, ((0, 0), spare)), np.pad(bias, spare, constant_values=-np.inf)

    def best_tags(self, embeddings: Floats, sequence: Ints) -> Ints:
        """The tag of each place but the first and last `REACH`, in blocks that fit the processor's cache."""
        pairs = np.append(sequence, sequence[-1:].repeat(len(sequence) % 2)).reshape(-1, 2)
        tags = np.empty((max(0, len(pairs) - REACH), 2), np.int64)
        for start in range(0, len(tags), size := _TOKENS_AT_ONCE // 2):
            values = embeddings.take(pairs[start : start + size + REACH].T, axis=0)
            for kernels, bias in self._hidden:
                values = _convolved(values, kernels, bias)
                np.rint(values.clip(0, np.inf, out=values), out=values)
            tags[start : start + size] = (values @ self._kernel + self._bias).argmax(axis=2).T
        return tags.ravel()


def _winograd_kernels(left: Floats, middle: Floats, right: Floats) -> list[Floats]:
    return [left, (left + middle + right) / 2, (left - middle + right) / 2, right]


def _convolved(values: Floats, kernels: list[Floats], bias: Floats) -> Floats:
    """[even and odd, places, outputs]. Winograd's method finds two places with four products in place of six."""
    even, odd = values
    result = np.empty((2, len(even) - 1, len(bias)), np.float32)
    np.matmul(even[:-1] - even[1:], kernels[0], out=result[0])
    np.matmul(odd[1:] - odd[:-1], kernels[3], out=result[1])
    alike, opposite = (odd[:-1] + even[1:]) @ kernels[1], (even[1:] - odd[:-1]) @ kernels[2]
    alike += bias
    result += alike
    result[0] += opposite
    result[1] -= opposite
    return result


def spaced_out(tokens: Ints, bounds: Ints, space: int) -> tuple[Ints, Ints]:
    """Each token's place in a sequence with `space` around every text, and that sequence.

    No window then reaches from one text into the next.
    """
    places = np.arange(len(tokens)) + REACH * (owners(bounds) + 1)
    sequence = np.full(len(tokens) + REACH * len(bounds), space)
    sequence[places] = tokens
    return places, sequence
