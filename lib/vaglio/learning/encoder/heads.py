"""From an encoder's last layer to the labels' logits, in training and in `predict` alike."""

from collections.abc import Mapping
from itertools import chain
from typing import Any

import numpy as np

from vaglio.arrays import Floats, bounds_of, lengths_of, owners
from vaglio.features.windows import Windows
from vaglio.pretrained import Tensor, batches_of, last_layer, torch


def initial_heads(width: int, biases: Floats) -> dict[str, Floats]:
    """They start at 0 and not at random, so the folds set off the same way, and their weights can be averaged."""
    kernels = {name: np.zeros((width, len(biases)), np.float32) for name in ("kernel", "value", "attention")}
    return kernels | {"bias": biases.astype(np.float32)}


def logits(network: Any, heads: Mapping[str, Tensor], texts: Windows) -> Tensor:
    """[texts, labels.width]. A text has the highest logit of its windows, so no passage is drowned or cut off."""
    windows = list(chain.from_iterable(texts.of_texts))
    batches = batches_of(windows)
    found = torch.cat([_window_logits(network, heads, [windows[n] for n in batch]) for batch in batches])
    text = owners(bounds_of(lengths_of(texts.of_texts)))[np.concatenate(batches)]
    index = torch.from_numpy(text).to(found.device)[:, None].expand_as(found)
    return found.new_zeros(len(texts), found.shape[1]).scatter_reduce(0, index, found, "amax", include_self=False)


def _window_logits(network: Any, heads: Mapping[str, Tensor], windows: list[list[int]]) -> Tensor:
    """As in the Bi-LSTM, each label sees the window as a whole, and takes its own weighted mean of the pieces."""
    states, present = last_layer(network, windows)
    with torch.autocast(states.device.type, enabled=False):
        states, present = states.float(), present[..., None]
        mean = (states * present).sum(dim=1) / present.sum(dim=1)
        shares = (states @ heads["attention"]).masked_fill(~present, -torch.inf).softmax(dim=1)
        return mean @ heads["kernel"] + (shares * (states @ heads["value"])).sum(dim=1) + heads["bias"]
