"""How long work tells its caller where it stands. The library draws nothing itself."""

from collections.abc import Callable
from functools import partial

Progress = Callable[[float], None]
"""Takes the share of the work that is done, from 0 to 1. It may be called from several threads."""


def divided(progress: Progress, parts: int) -> list[Progress]:
    """One `Progress` for each of several equal parts of the work. The whole never moves backwards."""
    shares = [0.0] * parts

    def report(part: int, share: float) -> None:
        shares[part] = max(shares[part], share)
        progress(sum(shares) / parts)

    return [partial(report, part) for part in range(parts)]


def unreported(share: float) -> None:
    """The `Progress` of a caller who does not care."""
