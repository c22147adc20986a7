"""The steps of a Bi-LSTM on TensorFlow, and their gradient."""

from collections.abc import Callable

import numpy as np

from vaglio.arrays import Ints, ranges
from vaglio.backend import Tensor, tf

_SHUT = -1e4
"""An input that closes every gate, and so wipes an LSTM's state."""


def both_ways(entering: Tensor, runs: Tensor, recurrent: Tensor) -> Tensor:
    """[items, 2 * units] of states. `entering` has the projected inputs, a row for each item and direction."""
    units = recurrent.shape[1]
    read, written = tf.numpy_function(_lanes, [runs], [tf.int32, tf.int32], stateful=False)
    read, written = tf.ensure_shape(read, [None, 2, None]), tf.ensure_shape(written, [None, 2])
    entering = tf.concat([tf.fill([1, 4 * units], _SHUT), entering], axis=0)
    states = tf.custom_gradient(_steps)(tf.gather(entering, read), recurrent)
    return tf.reshape(tf.gather(tf.reshape(states, [-1, units]), written), [-1, 2 * units])


def _lanes(runs: Ints) -> tuple[Ints, Ints]:
    """Short runs follow each other in a lane, with a wiping step between them, so that little is padded.

    Gives what each place of [steps, 2 directions, lanes] reads, and the places of [items, 2 directions].
    Row 0 is the one that wipes; those of the items follow it.
    """
    lengths = np.diff(runs)
    steps, starts, end = int(lengths.max()), np.empty_like(lengths), 0
    for run in np.argsort(-lengths, kind="stable").tolist():
        starts[run] = end if end % steps + lengths[run] <= steps else end + -end % steps
        end = starts[run] + lengths[run]
        end += end % steps > 0
    lanes = -(-end // steps)
    forward = ranges(starts, lengths)
    lane, step = np.divmod(np.column_stack([forward, np.repeat(2 * starts + lengths - 1, lengths) - forward]), steps)
    written = ((2 * step + [0, 1]) * lanes + lane).astype(np.int32)
    read = np.zeros((steps, 2, lanes), np.int32)
    read.put(written, np.arange(1, written.size + 1))
    return read, written


def _steps(entering: Tensor, recurrent: Tensor) -> tuple[Tensor, Callable[[Tensor], tuple[Tensor, Tensor]]]:
    """The states, [steps, 2, lanes, units], and the way back. With TensorFlow's own, training is slower."""

    def forward(state: list[Tensor], inputs: Tensor) -> list[Tensor]:
        entry, candidate, forget, output = tf.split(inputs + state[0] @ recurrent, 4, axis=-1)
        entry, candidate, forget, output = tf.sigmoid(entry), tf.tanh(candidate), tf.sigmoid(forget), tf.sigmoid(output)
        kept = forget * state[1]
        squashed = tf.tanh(cell := kept + entry * candidate)
        return [output * squashed, cell, entry, candidate, forget, output, kept, squashed]

    zeros = tf.zeros_like(entering[0, ..., : recurrent.shape[1]])
    hidden, _, *saved = map(tf.stop_gradient, tf.scan(forward, entering, [zeros] * 8))

    def gradients(of_states: Tensor) -> tuple[Tensor, Tensor]:
        transposed = tf.linalg.matrix_transpose(recurrent)

        def backward(later: list[Tensor], step: list[Tensor]) -> list[Tensor]:
            of_state, entry, candidate, forget, output, kept, squashed = step
            of_state += later[0] @ transposed
            of_cell = later[1] + tf.raw_ops.TanhGrad(y=squashed, dy=of_state * output)
            of_gates = [
                tf.raw_ops.SigmoidGrad(y=entry, dy=of_cell * candidate),
                tf.raw_ops.TanhGrad(y=candidate, dy=of_cell * entry),
                of_cell * kept * (1 - forget),
                tf.raw_ops.SigmoidGrad(y=output, dy=of_state * squashed),
            ]
            return [tf.concat(of_gates, axis=-1), of_cell * forget]

        of_gates, _ = tf.scan(backward, [of_states, *saved], [tf.zeros_like(entering[0]), zeros], reverse=True)
        before, after = (
            tf.reshape(tf.transpose(part, [1, 0, 2, 3]), [2, -1, part.shape[-1]])
            for part in (hidden[:-1], of_gates[1:])
        )
        return of_gates, tf.stack([tf.matmul(before[n], after[n], transpose_a=True) for n in range(2)])

    return hidden, gradients
