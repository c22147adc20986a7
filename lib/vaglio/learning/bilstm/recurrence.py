"""The steps of a Bi-LSTM on TensorFlow, and their gradient."""

from collections.abc import Callable
from typing import Any

import numpy as np

from vaglio.arrays import Ints, ranges
from vaglio.backend import Tensor, tf

_SHUT = -1e4
"""An input that closes every gate, and so wipes an LSTM's state."""


def both_ways(entering: Tensor, runs: Tensor, recurrent: Tensor) -> Tensor:
    """[items, 2 * units] of states. `entering` has a row of projected inputs for each item and direction, or more."""
    read, written = tf.numpy_function(_lanes, [runs], [tf.int32, tf.int32], stateful=False)
    read, written = tf.ensure_shape(read, [None, 2, None]), tf.ensure_shape(written, [None, 2])
    return tf.custom_gradient(lambda *inputs: _steps(read, written, *inputs))(entering, recurrent)


def _lanes(runs: Ints) -> tuple[Ints, Ints]:
    """Short runs follow each other in a lane, with a wiping step between them, so that little is padded.

    Gives what each place of [steps, 2 directions, lanes] reads, and the places of [items, 2 directions].
    Row 0 is the one that wipes; those of the items follow it.
    """
    lengths = np.diff(runs)
    order, steps, end, firsts = np.argsort(-lengths, kind="stable"), int(lengths.max()), 0, []
    for length in lengths[order].tolist():
        firsts.append(end if end % steps + length <= steps else end + -end % steps)
        end = firsts[-1] + length
        end += end % steps > 0
    starts = np.array(firsts)[np.argsort(order)]
    lanes = -(-end // steps)
    forward = ranges(starts, lengths)
    lane, step = np.divmod(np.column_stack([forward, np.repeat(2 * starts + lengths - 1, lengths) - forward]), steps)
    written = ((2 * step + [0, 1]) * lanes + lane).astype(np.int32)
    read = np.zeros((steps, 2, lanes), np.int32)
    read.put(written, np.arange(1, written.size + 1))
    return read, written


def _steps(read: Tensor, written: Tensor, entering: Tensor, recurrent: Tensor) -> tuple[Tensor, Callable[..., Any]]:
    """The states, and the way back to their gradients, which is faster than the one that TensorFlow would derive."""
    steps, units, spare = tf.shape(read)[0], recurrent.shape[1], tf.shape(entering)[0] - tf.size(written)
    zeros = tf.zeros([2, tf.shape(read)[2], units])
    entering = tf.pad(entering, [[1, 0], [0, 0]], constant_values=_SHUT)

    def forward(n: Tensor, hidden: Tensor, cell: Tensor, saved: list[Any]) -> tuple[Any, ...]:
        entry, candidate, forget, output = tf.split(
            tf.gather(entering, tf.gather(read, n)) + hidden @ recurrent, 4, axis=-1
        )
        entry, candidate, forget, output = tf.sigmoid(entry), tf.tanh(candidate), tf.sigmoid(forget), tf.sigmoid(output)
        kept = forget * cell
        squashed = tf.tanh(cell := kept + entry * candidate)
        values = output * squashed, entry, candidate, forget, output, kept, squashed
        return n + 1, values[0], cell, [array.write(n, value) for array, value in zip(saved, values, strict=True)]

    arrays = [tf.TensorArray(tf.float32, steps, element_shape=zeros.shape) for _ in range(7)]
    hidden, *saved = tf.while_loop(lambda n, *_: n < steps, forward, (0, zeros, zeros, arrays))[-1]
    hidden = hidden.stack()

    def gradients(of_states: Tensor) -> tuple[Tensor, Tensor]:
        of_states = tf.pad(tf.reshape(of_states, [-1, units]), [[1, 0], [0, 0]])
        transposed = tf.linalg.matrix_transpose(recurrent)

        def backward(n: Tensor, of_hidden: Tensor, of_cell: Tensor, found: Any) -> tuple[Any, ...]:
            entry, candidate, forget, output, kept, squashed = (array.read(n) for array in saved)
            of_hidden += tf.gather(of_states, tf.gather(read, n))
            of_cell += tf.raw_ops.TanhGrad(y=squashed, dy=of_hidden * output)
            each = [
                tf.raw_ops.SigmoidGrad(y=entry, dy=of_cell * candidate),
                tf.raw_ops.TanhGrad(y=candidate, dy=of_cell * entry),
                of_cell * kept * (1 - forget),
                tf.raw_ops.SigmoidGrad(y=output, dy=of_hidden * squashed),
            ]
            of_gates = tf.concat(each, axis=-1)
            return n - 1, of_gates @ transposed, of_cell * forget, found.write(n, of_gates)

        start = steps - 1, zeros, zeros, tf.TensorArray(tf.float32, steps, element_shape=[2, None, 4 * units])
        of_gates = tf.while_loop(lambda n, *_: n >= 0, backward, start)[-1].stack()
        earlier = tf.concat([zeros[None], hidden], axis=0)
        of_entering = [_at(of_gates, places) for places in tf.unstack(written, axis=1)]
        of_recurrent = [tf.matmul(_at(earlier, written[:, n]), of_entering[n], transpose_a=True) for n in range(2)]
        rows = tf.reshape(tf.stack(of_entering, axis=1), [-1, 4 * units])
        return tf.pad(rows, [[0, spare], [0, 0]]), tf.stack(of_recurrent)

    return tf.reshape(_at(hidden, written), [-1, 2 * units]), gradients


def _at(values: Tensor, places: Tensor) -> Tensor:
    return tf.gather(tf.reshape(values, [-1, values.shape[-1]]), places)
