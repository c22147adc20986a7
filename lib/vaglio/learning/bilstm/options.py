"""The Bi-LSTM's settings: the best that cross-validation found, and the published ones."""

from dataclasses import dataclass, field, replace
from typing import Literal, Self

from vaglio.learning.bilstm.network import Architecture


@dataclass(frozen=True)
class Dropout:
    inputs: float = 0.4
    recurrent: float = 0.1
    tokens: float = 0.1
    word_vectors: float = 0.5
    heads: float = 0.3


@dataclass(frozen=True)
class BiLstmOptions:
    architecture: Architecture = field(default_factory=Architecture)
    dropout: Dropout = field(default_factory=Dropout)
    optimizer: Literal["adam", "rmsprop"] = "adam"
    averaged: bool = True
    """Keep a running average of the weights, and not the last ones."""
    learning_rate: float = 0.003
    batch_size: int | None = None
    """None suits it to the number of records."""
    epochs: int = 40
    patience: int = 3

    def as_in_the_paper(self) -> Self:
        return replace(
            self,
            architecture=replace(self.architecture, attention=False, word_width=0),
            dropout=Dropout(inputs=0.5, recurrent=0.5, tokens=0, word_vectors=0, heads=0),
            optimizer="rmsprop",
            averaged=False,
            patience=5,
        )
