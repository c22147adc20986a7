"""How much a run may spend, and how fast."""

import math
import threading
import time
from dataclasses import dataclass
from typing import NamedTuple

from vaglio.errors import VaglioError

RESUME = "run the same command again to go on, as every answer so far is in the cache"
Tokens = tuple[int, int]
"""Read and written."""


class Prices(NamedTuple):
    """Of a million tokens."""

    input: float = 0
    output: float = 0

    def of(self, tokens: Tokens) -> float:
        return (tokens[0] * self.input + tokens[1] * self.output) / 1e6


@dataclass(frozen=True)
class Limits:
    max_requests: int | None = None
    max_cost: float | None = None
    requests_a_minute: float | None = None
    tokens_a_minute: float | None = None
    concurrency: int = 1


class OverBudgetError(VaglioError):
    pass


class Budget:
    """A request reserves the most that it may cost before it is sent, so that many at once cannot overspend."""

    def __init__(self, limits: Limits, prices: Prices) -> None:
        self.requests = 0
        self.cost = 0.0
        self._limits = limits
        self._prices = prices
        self._open = 0
        self._settled = threading.Condition()

    def reserve(self, tokens: Tokens, *, wait: bool) -> None:
        """With `wait`, it gives up only when no open request can still leave something over."""
        with self._settled:
            while passed := self._passed_by(tokens):
                if not (wait and self._open):
                    raise OverBudgetError(f"stopped at {passed}; {RESUME}")
                self._settled.wait()
            self.requests += 1
            self.cost += self._prices.of(tokens)
            self._open += 1

    def settle(self, reserved: Tokens, used: Tokens, *, counts: bool = True) -> None:
        with self._settled:
            self.requests -= not counts
            self.cost += self._prices.of(used) - self._prices.of(reserved)
            self._open -= 1
            self._settled.notify_all()

    def wait_for_open_requests(self, seconds: float) -> None:
        with self._settled:
            self._settled.wait_for(lambda: not self._open, seconds)

    def _passed_by(self, tokens: Tokens) -> str | None:
        most_requests, most_cost = self._limits.max_requests, self._limits.max_cost
        if most_requests is not None and self.requests >= most_requests:
            return f"--max-requests {most_requests}"
        if most_cost is not None and self.cost + self._prices.of(tokens) > most_cost:
            return f"--max-cost {most_cost:g}, with {self.cost:.4g} spent"
        return None


class Pace:
    """Spreads the requests evenly over the minute, as servers count in shorter spans too."""

    def __init__(self, limits: Limits, stopped: threading.Event) -> None:
        self._limits = limits
        self._stopped = stopped
        self._turn = threading.Lock()
        self._next = self._paused_until = 0.0

    def wait(self, tokens: int) -> None:
        requests_gap = 60 / (self._limits.requests_a_minute or math.inf)
        tokens_gap = 60 * tokens / (self._limits.tokens_a_minute or math.inf)
        with self._turn:
            while (left := max(self._next, self._paused_until) - time.monotonic()) > 0:
                if self._stopped.wait(left):
                    return
            self._next = time.monotonic() + max(requests_gap, tokens_gap)

    def pause(self, seconds: float) -> None:
        """When the server tells one request to wait, all do."""
        self._paused_until = max(self._paused_until, time.monotonic() + seconds)
