"""What becomes of a bad line: it stops the command, or is set aside with its reason."""

from dataclasses import dataclass
from typing import BinaryIO

from vaglio.errors import VaglioError
from vaglio.records import jsonl


@dataclass(frozen=True)
class BadLine:
    source: str
    line: int
    reason: str
    content: str

    def __str__(self) -> str:
        return f"{self.source}:{self.line}: {self.reason}"


class Rejects:
    """Without a `file` to write them to, the first bad line is an error."""

    def __init__(self, file: BinaryIO | None = None) -> None:
        self.strict = file is None
        self.accepted = 0
        self.rejected = 0
        self._file = file
        self._first: BadLine | None = None

    def add(self, bad: BadLine) -> None:
        if self._file is None:
            raise VaglioError(str(bad))
        self.rejected += 1
        self._first = self._first or bad
        content = bad.content.rstrip("\r\n")
        self._file.write(jsonl.encode({"file": bad.source, "line": bad.line, "reason": bad.reason, "content": content}))

    def check_share(self) -> None:
        """At the end of the input: if most lines were bad, it was the wrong input."""
        if self.rejected > self.accepted:
            raise VaglioError(f"{self._first} (most lines are bad: {self.rejected} of {self.rejected + self.accepted})")
