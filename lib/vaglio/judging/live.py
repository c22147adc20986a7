"""Answers from the cache, or else from the server, with patience and within the limits. For many threads at once."""

import random
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from weakref import WeakValueDictionary

from vaglio.errors import VaglioError
from vaglio.judging.cache import Cache
from vaglio.judging.faults import Dialect, PassingError, RefusedOptionError
from vaglio.judging.limits import RESUME, Budget, Limits, Pace
from vaglio.judging.questions import Body, NoAnswerError, Question, RequestFailedError, Verdict
from vaglio.judging.replies import Reply, usage_of
from vaglio.judging.server import UNREACHABLE, Server

_FIRST_WAIT, _LONGEST_BACKOFF, _LONGEST_WAIT = 0.25, 30, 900
_TRIES_TO_CONNECT = 3
_RATE_LIMIT_PATIENCE = 4
"""So many refusals for rate count as one try."""
_FAILURES_IN_A_ROW = 20
_GRACE_SECONDS = 10


class LiveAnswers:
    def __init__(
        self, server: Server, cache: Cache, dialect: Dialect, budget: Budget, limits: Limits, retries: int
    ) -> None:
        self._server, self._cache, self._dialect, self._budget, self._retries = server, cache, dialect, budget, retries
        self._stopped = threading.Event()
        self._cause = VaglioError("stopped")
        self._pace = Pace(limits, self._stopped)
        self._slots = threading.Semaphore(limits.concurrency)
        self._lock = threading.Lock()
        self._asking: WeakValueDictionary[bytes, threading.Lock] = WeakValueDictionary()
        self._has_answered = False
        self._failures = 0

    def __call__(self, question: Question) -> dict[str, Verdict]:
        key = question.key(self._server.name)
        with self._lock:
            twins = self._asking.setdefault(key, threading.Lock())
        with twins, self._stopping_at_a_fault():  # The same text twice is paid for once.
            with suppress(NoAnswerError):
                if verdicts := self._cache.verdicts(key, question):
                    return verdicts
            return self._fetch(question, key)

    def close(self) -> None:
        """Send no more, and give the requests under way a moment to arrive: they are paid for."""
        self._stopped.set()
        self._budget.wait_for_open_requests(_GRACE_SECONDS)

    @contextmanager
    def _stopping_at_a_fault(self) -> Iterator[None]:
        try:
            yield
        except NoAnswerError:
            raise
        except VaglioError as error:
            with self._lock:
                if not self._stopped.is_set():
                    self._cause = error
                    self._stopped.set()
            raise

    def _fetch(self, question: Question, key: bytes) -> dict[str, Verdict]:
        tries, suspects = 0.0, frozenset[str]()
        while True:
            try:
                verdicts = self._try(question, key, suspects)
            except RefusedOptionError as refusal:
                if refusal.certain:
                    self._dialect.learn(refusal.options)
                else:
                    suspects |= refusal.options
            except PassingError as error:
                tries += 1 / _RATE_LIMIT_PATIENCE if error.status == 429 else 1
                self._back_off(error, tries)
            else:
                self._dialect.learn(suspects)
                return verdicts

    def _try(self, question: Question, key: bytes, without: frozenset[str]) -> dict[str, Verdict]:
        """The answer is in the cache before the request counts as ended."""
        reserved, used, counts = self._dialect.most_tokens(question), (0, 0), True
        with ExitStack() as slot:
            slot.enter_context(self._slots)
            self._server.connection()  # The first takes a second, which must not come out of the gap between turns.
            self._pace.wait(sum(reserved))
            self._budget.reserve(reserved, wait=True)
            sending = slot.pop_all()
        try:
            with sending, self._stopping_at_a_fault():  # The stop comes before another request has the slot.
                if self._stopped.is_set():
                    counts = False
                    raise self._cause
                completion = self._complete(self._dialect.body(question, without))
            self._has_answered, self._failures, used = True, 0, usage_of(completion) or reserved
            reply = Reply.of(completion)
            verdicts = reply.verdicts(question)  # What cannot be read is not kept.
            return verdicts if self._cache.put(key, reply) else self._cache.verdicts(key, question)
        except RefusedOptionError:
            counts = False
            raise
        except PassingError as error:
            used = (0, 0) if error.status else reserved  # The server may charge for an answer that was lost.
            raise
        finally:
            self._budget.settle(reserved, used, counts=counts)

    def _complete(self, body: Body) -> Body:
        try:
            return self._server.complete(body)
        except PassingError as error:
            if (error.wait or 0) > _LONGEST_WAIT:
                asked = f"the server asks for a wait of {error.wait:.0f} s ({error})"
                raise VaglioError(f"{asked}; later, {RESUME}") from error
            raise

    def _back_off(self, error: PassingError, tries: float) -> None:
        retries = self._retries if self._has_answered else min(self._retries, _TRIES_TO_CONNECT - 1)
        if error.status == UNREACHABLE and tries > retries:
            raise VaglioError(f"{self._server.name}: cannot connect ({error}); check --base-url and the server")
        if tries > self._retries:
            self._failures += 1
            if self._failures >= _FAILURES_IN_A_ROW:
                raise VaglioError(f"{self._server.name}: keeps failing ({error}); later, {RESUME}")
            raise RequestFailedError(f"the request kept failing ({error})")
        if error.wait and error.wait > 0:
            self._pace.pause(error.wait)
        else:
            self._stopped.wait(min(_FIRST_WAIT * 2 ** min(tries - 1, 20), _LONGEST_BACKOFF) * random.uniform(1, 1.5))
