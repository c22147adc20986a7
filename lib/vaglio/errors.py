"""What can go wrong. A message reads `file:line: cause; what to do`, and fits on one line."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager


class VaglioError(Exception):
    """A fault that the user can put right."""


class UsageError(VaglioError):
    """Options that make no sense, alone or together."""


class BadRecordError(VaglioError):
    """A fault of one record. Whoever knows the record's file and line adds them."""


class UpstreamError(VaglioError):
    """An earlier command of the pipeline failed. The message is that command's own."""


@contextmanager
def installed_by(command: str) -> Iterator[None]:
    """Turn a failed import in the block into the command that installs what is missing."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise VaglioError(f"{error.name} is not installed; in vaglio's checkout, run: {command}") from error


def needs_extra(extra: str) -> AbstractContextManager[None]:
    return installed_by(f"pip install '.[{extra}]'")


def excerpt(value: object, limit: int = 40) -> str:
    """A user's value as a message quotes it: short, and on one line."""
    shown = repr(value)
    return shown if len(shown) <= limit else shown[: limit - 3] + "..."
