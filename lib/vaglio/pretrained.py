"""Pretrained encoders from Hugging Face or a local folder. Needs the `[encoder]` extra."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np

from vaglio.arrays import Floats, Ints, blocks_of, lengths_of
from vaglio.errors import VaglioError, needs_extra

os.environ.setdefault("HF_HUB_VERBOSITY", "error")
os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
# oneDNN keeps compiled code for each shape of batch, and a thousand of those would fragment the memory.
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "64")
os.environ.setdefault("LRU_CACHE_CAPACITY", "64")
with needs_extra("encoder"):
    import torch
    import transformers

__all__ = [
    "Tensor", "accelerator", "batches_of", "last_layer", "load_encoder", "load_settings", "lower_precision",
    "quicken", "states_of", "torch",
]  # fmt: skip

Tensor = Any
_PIECES_AT_ONCE = 768


def load_settings(name: str) -> Any:
    with _explaining(name):
        return transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)


def load_encoder(name: str, *, stored: bool = False, **settings: Any) -> tuple[Any, Any]:
    """The tokenizer and the network, ready to run. A `stored` tokenizer is all in its tokenizer.json."""
    with _explaining(name):
        if stored:
            tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_file=os.path.join(name, "tokenizer.json"))
        else:
            tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        network = transformers.AutoModel.from_pretrained(name, trust_remote_code=False, dtype=torch.float32, **settings)
    network.pooler = None  # It is not used, and where a checkpoint lacks it, it is random.
    return tokenizer, network.eval()


def quicken(network: Any) -> None:
    """Leave the network's products to oneDNN, after which it can score but not learn.

    PyTorch's default library has fast kernels for Intel's processors alone, and is half as fast on AMD's.
    """
    for layer in network.modules() if torch.backends.mkldnn.is_available() else ():
        if type(layer) is torch.nn.Linear and "forward" not in vars(layer):
            kernel = torch.ops.mkldnn._reorder_linear_weight(layer.weight.detach(), _PIECES_AT_ONCE)
            layer.forward = partial(_product, kernel, layer.bias)


def _product(kernel: Tensor, bias: Tensor, values: Tensor) -> Tensor:
    return torch.ops.mkldnn._linear_pointwise(values, kernel, bias, "none", [], "")


def accelerator() -> Any:
    """The device of a GPU, or None."""
    return torch.accelerator.current_accelerator(check_available=True)


def lower_precision(device: Any) -> Any:
    """A context for training in bfloat16, on a device that is faster at it."""
    if device.type == "cpu":
        native = any(torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16"))
    else:
        native = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.autocast(device.type, torch.bfloat16, enabled=native)


def batches_of(sequences: Sequence[list[int]]) -> list[Ints]:
    """The sequences' numbers, with those of like length together, so that little is padded."""
    lengths = lengths_of(sequences)
    order = np.argsort(lengths, kind="stable")
    return [order[block] for block in blocks_of(lengths[order], _PIECES_AT_ONCE)]


def last_layer(network: Any, sequences: Sequence[list[int]]) -> tuple[Tensor, Tensor]:
    """[sequences, longest, width], and [sequences, longest] of whether a place holds a piece."""
    longest, padding = max(map(len, sequences)), getattr(network.config, "pad_token_id", None) or 0
    pieces = torch.tensor([sequence + [padding] * (longest - len(sequence)) for sequence in sequences])
    present = (torch.arange(longest) < torch.from_numpy(lengths_of(sequences))[:, None]).to(network.device)
    return network(input_ids=pieces.to(network.device), attention_mask=present.long()).last_hidden_state, present


def states_of(network: Any, sequences: Sequence[list[int]]) -> Iterator[tuple[int, Floats]]:
    """Each sequence's number and its last layer, [pieces, width]."""
    quicken(network)
    for batch in batches_of(sequences):
        with torch.inference_mode():
            states, _ = last_layer(network, [sequences[n] for n in batch])
        yield from ((n, own[: len(sequences[n])]) for n, own in zip(batch.tolist(), states.numpy(), strict=True))


@contextmanager
def _explaining(name: str) -> Iterator[None]:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield
    except (OSError, ValueError) as error:
        cause = str(error).strip().splitlines()[0].rstrip(".")
        raise VaglioError(f"{name}: cannot load this encoder: {cause}; check its name or folder") from error
