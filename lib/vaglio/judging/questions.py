"""The requests that go to the LLM, and what comes of each."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import orjson

from vaglio.errors import VaglioError

Body = dict[str, Any]
_BYTES_A_TOKEN = 4
_TOKENS_A_MESSAGE = 4


class Verdict(NamedTuple):
    answer: int
    prob: float | None = None
    evidence: Sequence[str] = ()


class NoAnswerError(VaglioError):
    """This answer cannot be used: its labels are left undecided, and the run goes on."""


class RequestFailedError(NoAnswerError):
    """No answer came, and further questions about the same record would fare no better."""


class NotYetError(Exception):
    """The question waits in a batch."""


@dataclass(frozen=True)
class Question:
    body: Body
    """The whole request, before anything that the server refuses is taken out."""
    sample: int
    """Tells apart the repeats of one request."""
    labels: Sequence[str]
    as_json: bool

    def key(self, server: str) -> bytes:
        return hashlib.sha256(orjson.dumps([server, self.body, self.sample], option=orjson.OPT_SORT_KEYS)).digest()

    @property
    def contents(self) -> Iterator[str]:
        return (message["content"] for message in self.body["messages"])

    @cached_property
    def input_tokens(self) -> int:
        """An estimate, since every model has its own tokenizer."""
        return sum(len(content.encode()) // _BYTES_A_TOKEN + _TOKENS_A_MESSAGE for content in self.contents)


Ask = Callable[[Question], dict[str, Verdict]]
