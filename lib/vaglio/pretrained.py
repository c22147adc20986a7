"""Pretrained encoders from Hugging Face or a local folder. Needs the `[encoder]` extra."""

import os
from typing import Any

from vaglio.errors import VaglioError, needs_extra

os.environ.setdefault("HF_HUB_VERBOSITY", "error")
os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
with needs_extra("encoder"):
    import torch
    import transformers

__all__ = ["load_encoder", "torch"]


def load_encoder(name: str) -> tuple[Any, Any]:
    """The tokenizer and the network, ready to run."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        return tokenizer, transformers.AutoModel.from_pretrained(name, trust_remote_code=False).eval()
    except (OSError, ValueError) as error:
        cause = str(error).strip().splitlines()[0].rstrip(".")
        raise VaglioError(f"{name}: cannot load this encoder: {cause}; check its name or folder") from error
