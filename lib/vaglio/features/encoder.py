"""A pretrained encoder as a model stores it, and for `--encoder` each token's vector in its context."""

import re
import tempfile
from collections.abc import Mapping
from itertools import chain, pairwise
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self
from weakref import WeakValueDictionary

import numpy as np
import orjson

from vaglio.archive import Archive, Meta
from vaglio.arrays import Array, Ints, bounds_of, cut_runs, lengths_of
from vaglio.errors import VaglioError
from vaglio.pretrained import load_encoder, load_settings, states_of, torch
from vaglio.tagging.spelling import normalize
from vaglio.tagging.tokens import TaggedTexts

KIND = "encoder"
_FILES = ("config.json", "model.safetensors", "tokenizer.json")
_DEPTH = 2 / 3
"""The last layers are given over to the task of pretraining, and say less about the text."""
_LONGEST_WINDOW = 250
_TYPICAL, _LARGEST = 0.35, 2.5
_PLAIN_WORD = re.compile(r"[a-z][\w-]*").fullmatch


class Pieces(NamedTuple):
    """The encoder's pieces of some texts, end to end."""

    ids: list[int]
    token: Ints  # [pieces] into the tokens
    texts: Ints  # [texts + 1] into the pieces
    windows: Ints  # [windows + 1] into the pieces: what the encoder reads in one go


class Encoder:
    """It is stored as Hugging Face's own files, which later releases of that library will still read."""

    _open: ClassVar[WeakValueDictionary[str, Encoder]] = WeakValueDictionary()

    def __init__(self, archive: Archive, name: str) -> None:
        self.archive = archive
        self.name = name
        torch.set_num_threads(1)  # The cores go to whole batches, and a pool of threads does not survive a fork.
        with tempfile.TemporaryDirectory(prefix="vaglio-") as folder:
            for file in _FILES:
                content = archive.arrays[file].data
                Path(folder, file).write_bytes(_plain_settings(content) if file == "config.json" else content)
            self._tokenizer, self.network = load_encoder(folder, stored=True)
        self.width: int = self.network.config.hidden_size
        self._last: tuple[TaggedTexts, Array] | None = None

    @classmethod
    def stored(cls, archive: Archive, name: str) -> Encoder:
        """The models of an ensemble share an encoder that they have in common, and so its work on a batch."""
        return cls._open.get(archive.digest) or cls._open.setdefault(archive.digest, cls(archive, name))

    @classmethod
    def pretrained(cls, name: str, *, whole: bool = False) -> Self:
        """Loaded again from its stored form, so that training sees exactly what `predict` will."""
        settings = load_settings(name)
        if settings.is_encoder_decoder:
            raise _unfit(name)
        layers = max(1, round(_DEPTH * getattr(settings, "num_hidden_layers", 1)))
        tokenizer, network = load_encoder(name) if whole else load_encoder(name, num_hidden_layers=layers)
        if not hasattr(tokenizer, "backend_tokenizer"):
            raise _unfit(name)
        sample = tokenizer("a", return_special_tokens_mask=True)
        first = sample["special_tokens_mask"].index(0)
        last = len(sample["input_ids"]) - sample["special_tokens_mask"][::-1].index(0)
        meta = {
            "around": [sample["input_ids"][:first], sample["input_ids"][last:]],
            "window": min(_LONGEST_WINDOW, getattr(network.config, "max_position_embeddings", 512) - 6),
        }
        return cls(_packed(meta, tokenizer, network), _full_name(name))

    def with_weights(self, weights: Mapping[str, Array]) -> Archive:
        """The stored form of this encoder with some weights replaced. To save memory, it uses `network` up."""
        self.network.load_state_dict({name: torch.from_numpy(array) for name, array in weights.items()}, strict=False)
        return _packed(self.archive.meta, self._tokenizer, self.network)

    def is_named(self, name: str) -> bool:
        return _full_name(name) == self.name

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.archive, self.name)

    def __call__(self, tagged: TaggedTexts) -> Array:
        """[tokens, width] float16: the mean over each token's pieces."""
        last = self._last  # Another thread's model may share this encoder.
        if last is None or last[0] is not tagged:
            last = self._last = tagged, self._vectors(tagged)
        return last[1]

    def _vectors(self, tagged: TaggedTexts) -> Array:
        sums = np.zeros((len(tagged.word), self.width), np.float32)
        if not len(sums):
            return sums.astype(np.float16)
        pieces = self.pieces(tagged)
        before, after = map(len, self.archive.meta["around"])
        for number, states in states_of(self.network, self.inputs(pieces)):
            owners = pieces.token[pieces.windows[number] : pieces.windows[number + 1]]
            starts = np.flatnonzero(np.diff(owners, prepend=-1))
            sums[owners[starts]] += np.add.reduceat(states[before : len(states) - after], starts)
        # A few components are far larger than the rest, so the scale comes from the median, and they are clipped.
        sums *= _TYPICAL / np.median(np.abs(sums), axis=1, keepdims=True).clip(min=1e-6)
        return sums.clip(-_LARGEST, _LARGEST).astype(np.float16)

    def inputs(self, pieces: Pieces) -> list[list[int]]:
        return [self.framed(pieces.ids[start:end]) for start, end in pairwise(pieces.windows.tolist())]

    def framed(self, ids: list[int]) -> list[int]:
        before, after = self.archive.meta["around"]
        return [*before, *ids, *after]

    def pieces(self, tagged: TaggedTexts) -> Pieces:
        """The texts are spelled again from their tokens, so that ways of typing make no difference."""
        typed = np.array([len(word.form) for word in tagged.words], np.int64)[tagged.word]
        spaced = tagged.start > np.roll(tagged.start + typed, 1)
        spaced[tagged.bounds[tagged.bounds < len(spaced)]] = False
        forms = [normalize(word.form) for word in tagged.words]
        spelled = [" " * space + forms[n] for space, n in zip(spaced.tolist(), tagged.word.tolist(), strict=True)]
        edges = bounds_of(lengths_of(spelled))
        texts = ["".join(spelled[start:end]) for start, end in pairwise(tagged.bounds.tolist())]
        split = self._tokenizer(texts, add_special_tokens=False, return_offsets_mapping=True, verbose=False)
        counts = lengths_of(split["input_ids"])
        starts = np.array([start for start, _ in chain.from_iterable(split["offset_mapping"])], np.int64)
        token = edges.searchsorted(starts + np.repeat(edges[tagged.bounds[:-1]], counts), "right") - 1
        last = np.repeat(tagged.bounds[1:] - 1, counts)
        ids, bounds = list(chain.from_iterable(split["input_ids"])), bounds_of(counts)
        return Pieces(ids, np.minimum(token, last), bounds, cut_runs(bounds, self.archive.meta["window"]))


def _packed(meta: Meta, tokenizer: Any, network: Any) -> Archive:
    with tempfile.TemporaryDirectory(prefix="vaglio-") as folder:
        network.half().save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        return Archive.pack(KIND, meta, {file: np.fromfile(Path(folder, file), np.uint8) for file in _FILES})


def _unfit(name: str) -> VaglioError:
    return VaglioError(f"{name}: not an encoder with a tokenizer.json; choose one like BERT or XLM-RoBERTa")


def _full_name(name: str) -> str:
    return str(Path(name).resolve()) if Path(name).is_dir() else name


def _plain_settings(content: memoryview) -> bytes:
    """Numbers and plain words only: other settings can name code, and the model may be a stranger's."""

    def is_plain(value: object) -> bool:
        if isinstance(value, dict | list):
            return all(map(is_plain, value.values() if isinstance(value, dict) else value))
        return not isinstance(value, str) or bool(_PLAIN_WORD(value))

    settings = orjson.loads(content).items()
    return orjson.dumps(
        {
            key: value
            for key, value in settings
            if is_plain(value) and not re.search("^_|implementation|quant|auto", key)
        }
    )
