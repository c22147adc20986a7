"""Pretrained encoders from Hugging Face or a local folder. Needs the `[encoder]` extra."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby, islice
from typing import Any

from vaglio.arrays import Floats
from vaglio.errors import VaglioError, needs_extra

os.environ.setdefault("HF_HUB_VERBOSITY", "error")
os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
with needs_extra("encoder"):
    import torch
    import transformers

__all__ = ["load_encoder", "load_settings", "states_of", "torch"]

_PIECES_AT_ONCE = 2048


def load_settings(name: str) -> Any:
    with _explaining(name):
        return transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)


def load_encoder(name: str, *, stored: bool = False, **settings: int) -> tuple[Any, Any]:
    """The tokenizer and the network, ready to run. A `stored` tokenizer is all in its tokenizer.json."""
    with _explaining(name):
        if stored:
            tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_file=os.path.join(name, "tokenizer.json"))
        else:
            tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        network = transformers.AutoModel.from_pretrained(name, trust_remote_code=False, dtype=torch.float32, **settings)
        return tokenizer, network.eval()


def states_of(network: Any, sequences: Sequence[list[int]]) -> Iterator[tuple[int, Floats]]:
    """Each sequence's number and its last layer, [pieces, width]. Those of one length go together, unpadded."""
    order = sorted(range(len(sequences)), key=lambda n: len(sequences[n]))
    for length, alike in groupby(order, key=lambda n: len(sequences[n])):
        while batch := list(islice(alike, 1 + _PIECES_AT_ONCE // length)):
            with torch.inference_mode():
                states = network(input_ids=torch.tensor([sequences[n] for n in batch])).last_hidden_state
            yield from zip(batch, states.numpy(), strict=True)


@contextmanager
def _explaining(name: str) -> Iterator[None]:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield
    except (OSError, ValueError) as error:
        cause = str(error).strip().splitlines()[0].rstrip(".")
        raise VaglioError(f"{name}: cannot load this encoder: {cause}; check its name or folder") from error
