"""TensorFlow, imported in silence and set to repeat exactly, and the optimizer that every network uses.

Importing this module takes seconds: only training code does, and only after its last fork.
"""

import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Literal

from vaglio.arrays import Floats

__all__ = ["Optimizer", "Tensor", "dropout", "tf"]

Tensor = Any


@contextmanager
def _stderr_closed() -> Iterator[None]:
    """TensorFlow's C++ code writes to descriptor 2 before it reads its log settings."""
    sys.stderr.flush()
    saved = os.dup(2)
    try:
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)


os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
with _stderr_closed():
    import tensorflow as tf

    # One thread an operation makes sums repeat exactly. The cores go to whole folds, which is also faster.
    tf.config.threading.set_intra_op_parallelism_threads(1)
    tf.get_logger().setLevel("ERROR")
    tf.constant(0)  # Looks for devices, and says so.


def dropout(values: Tensor, rate: float, seed: Tensor, shape: Any = None) -> Tensor:
    """Dropout that depends on `seed` alone, not on what other threads draw. `shape` shares the mask."""
    if not rate:
        return values
    draws = tf.random.stateless_uniform(tf.shape(values) if shape is None else shape, seed)
    return values * (tf.cast(draws >= rate, tf.float32) / (1 - rate))


class Optimizer:
    """Named weights, TensorFlow's fused update for them, and their running average.

    The average over roughly the last `horizon` steps generalises better than the last step's weights.
    """

    def __init__(self, initial: Mapping[str, Floats], method: Literal["adam", "rmsprop"], horizon: int) -> None:
        self.weights = {name: tf.Variable(array, dtype=tf.float32) for name, array in initial.items()}
        self.averages = {name: tf.Variable(weight) for name, weight in self.weights.items()}
        self.steps = tf.Variable(0.0)
        self._moments = {
            name: [tf.Variable(tf.zeros_like(weight)) for _ in range(2)] for name, weight in self.weights.items()
        }
        self._method = method
        self._horizon = horizon

    def step(self, tape: Any, loss: Tensor, rate: Tensor) -> None:
        gradients = [tf.convert_to_tensor(g) for g in tape.gradient(loss, list(self.weights.values()))]
        gradients, _ = tf.clip_by_global_norm(gradients, 5.0)
        steps = self.steps.assign_add(1.0)
        # Early on the average is kept short, so that it forgets the random start.
        novelty = tf.maximum(1.0 / self._horizon, 5.0 / (4.0 + steps))
        for (name, weight), gradient in zip(self.weights.items(), gradients, strict=True):
            first, second = (moment.handle for moment in self._moments[name])
            if self._method == "adam":
                tf.raw_ops.ResourceApplyAdam(
                    var=weight.handle, m=first, v=second, grad=gradient, lr=rate, epsilon=1e-7,
                    beta1=0.9, beta2=0.999, beta1_power=0.9**steps, beta2_power=0.999**steps,
                )  # fmt: skip
            else:
                tf.raw_ops.ResourceApplyRMSProp(
                    var=weight.handle, mom=first, ms=second, grad=gradient, lr=rate, epsilon=1e-10,
                    rho=0.9, momentum=0.0,
                )  # fmt: skip
            self.averages[name].assign_add(novelty * (weight - self.averages[name]))

    def averaged(self) -> dict[str, Floats]:
        return {name: average.numpy() for name, average in self.averages.items()}
