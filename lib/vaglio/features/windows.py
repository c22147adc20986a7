"""What `train-encoder` learns from: texts as windows of an encoder's pieces. They never travel in records."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, ClassVar, Self

import numpy as np

from vaglio.arrays import Ints
from vaglio.lexicons.lexicon import Lexicon
from vaglio.records.jsonl import Record
from vaglio.tagging.stage import TagStage
from vaglio.tagging.tokens import TaggedTexts

if TYPE_CHECKING:
    from vaglio.features.encoder import Encoder


@dataclass(frozen=True)
class Windows:
    of_texts: list[list[list[int]]]
    """For each text at least one window, and in each the encoder's whole input."""

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        return cls([text for part in parts for text in part.of_texts])

    def __len__(self) -> int:
        return len(self.of_texts)

    def take(self, texts: Ints) -> Self:
        return type(self)([self.of_texts[n] for n in texts.tolist()])


@dataclass(frozen=True)
class TextWindows:
    encoder: Encoder

    def __call__(self, tagged: TaggedTexts) -> Windows:
        pieces = self.encoder.pieces(tagged)
        firsts = np.searchsorted(pieces.windows, pieces.texts).tolist()
        inputs = self.encoder.inputs(pieces)
        return Windows([inputs[start:end] or [self.encoder.framed([])] for start, end in pairwise(firsts)])


class WindowStage:
    """In the place of a `FeatureStage`. The tagger only finds the words, so text in any language will do."""

    shape: ClassVar[str] = "windows"
    source_field = None

    def __init__(self, tags: TagStage, encoder: Encoder) -> None:
        self.tags = TagStage(tags.tagger, tags.text_field, any_language=True)
        self.encoder = encoder
        self.extractor = TextWindows(encoder)
        self.lexicons: dict[str, Lexicon] = {}
        self.without: list[str] = []

    def check(self, record: Record) -> None:
        self.tags.check(record)

    check_texts = check

    def with_sources(self, tagged: TaggedTexts, records: list[Record]) -> TaggedTexts:
        return tagged

    def features(self, records: list[Record]) -> Windows:
        return self.extractor(self.tags.tagged(records))
