"""`--batch`: the same questions through the Batch API, in as many rounds as early stopping needs.

The cache notes each upload before its job starts, so a run that is started again finds the job and pays nothing twice.
"""

import tempfile
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO, Any, Final

from vaglio.errors import VaglioError, excerpt
from vaglio.judging.cache import Cache
from vaglio.judging.faults import Dialect, PassingError, RefusedOptionError, meaning_of
from vaglio.judging.limits import RESUME, Budget, OverBudgetError, Tokens
from vaglio.judging.questions import Body, NoAnswerError, NotYetError, Question, RequestFailedError, Verdict
from vaglio.judging.replies import Reply, usage_of
from vaglio.judging.server import Server, completion_in
from vaglio.judging.stage import JudgeStage
from vaglio.records import jsonl
from vaglio.records.jsonl import Record

DISCOUNT = 0.5
MOST_REQUESTS, MOST_BYTES = 50_000, 190_000_000
_ENDPOINT: Final = "/v1/chat/completions"
_ENDED = ("completed", "failed", "expired", "cancelled")
_ROUNDS_A_REQUEST = 3
_POLL_SECONDS = (0.2, 60)
_RETRIES = 5


class BatchAnswers:
    def __init__(self, server: Server, cache: Cache, dialect: Dialect, budget: Budget) -> None:
        self._server, self._cache, self._dialect, self._budget = server, cache, dialect, budget
        self._failed: dict[bytes, NoAnswerError] = {}
        self._mishaps: Counter[bytes] = Counter()
        self._suspects: dict[bytes, frozenset[str]] = {}
        self._asked: dict[bytes, tuple[Body, Tokens | None]] = {}
        """In this round: each request's options, and what it reserved if this run sent it."""
        self._jobs: dict[str, str | None] = {}
        self._unsent: list[bytes] = []
        self._over_budget: OverBudgetError | None = None
        self._file: IO[bytes]

    def judged(self, stage: JudgeStage, records: Iterable[Record]) -> Iterator[Record]:
        """The records wait on disk, since every round reads them again."""
        with tempfile.TemporaryFile(prefix="vaglio-") as spool, tempfile.TemporaryFile(prefix="vaglio-") as self._file:
            spool.writelines(map(jsonl.encode, records))
            while self._round(stage, _reread(spool)):
                pass
            for record in _reread(spool):
                yield stage.decided(record, stage.ballots(self._ask, record))

    def _round(self, stage: JudgeStage, records: Iterable[Record]) -> bool:
        """Whether anything had to be asked."""
        self._asked, self._jobs, self._over_budget = {}, {}, None
        for record in records:
            stage.ballots(self._ask, record)
        self._upload()
        if self._over_budget and not self._asked:
            raise self._over_budget
        with self._explaining():
            jobs = {upload: job or self._started(upload) for upload, job in self._jobs.items()}
            for upload, job in jobs.items():
                self._collect(upload, job)
        for key in list(self._asked):
            self._note(key, PassingError("the batch ended without it"), None)
        return bool(jobs)

    def _ask(self, question: Question) -> dict[str, Verdict]:
        key = question.key(self._server.name)
        try:
            if verdicts := self._cache.verdicts(key, question):
                return verdicts
        except NoAnswerError as error:
            self._failed[key] = error
        if key in self._failed:
            raise self._failed[key].with_traceback(None)
        if key not in self._asked and not self._over_budget:
            self._queue(question, key)
        raise NotYetError

    def _queue(self, question: Question, key: bytes) -> None:
        body, reserved = self._dialect.body(question, self._suspects.get(key, frozenset())), None
        if earlier := self._cache.batch_of(key):
            self._jobs[earlier[0]] = earlier[1]
        else:
            try:
                self._budget.reserve(reserved := self._dialect.most_tokens(question), wait=False)
            except OverBudgetError as error:
                self._over_budget = error
                return
            line = jsonl.encode({"custom_id": key.hex(), "method": "POST", "url": _ENDPOINT, "body": body})
            if len(self._unsent) == MOST_REQUESTS or self._file.tell() + len(line) > MOST_BYTES:
                self._upload()
            self._file.write(line)
            self._unsent.append(key)
        self._asked[key] = dict.fromkeys(body), reserved

    def _upload(self) -> None:
        if self._unsent:
            self._file.seek(0)
            with self._explaining():
                upload = self._api.files.create(file=("vaglio.jsonl", self._file), purpose="batch").id
                self._cache.note_upload(upload, self._unsent)
                self._jobs[upload] = self._start(upload)
            self._unsent = []
            self._file.seek(0)
            self._file.truncate()

    def _start(self, upload: str) -> str:
        """Never tried twice, since a lost answer may hide a job that did start."""
        import openai

        batches = self._server.client.batches
        try:
            job = batches.create(input_file_id=upload, endpoint=_ENDPOINT, completion_window="24h").id
        except openai.APIStatusError as error:
            if error.status_code < 500:  # No job started, and the next run must not count on this upload.
                self._cache.end_batch(upload)
            raise
        self._cache.note_job(upload, job)
        return job

    def _started(self, upload: str) -> str:
        """For an upload whose run ended before it could note the job."""
        found = (job.id for job in self._api.batches.list() if job.input_file_id == upload)
        return next(found, None) or self._start(upload)

    def _collect(self, upload: str, name: str) -> None:
        import openai

        try:
            pause, longest = _POLL_SECONDS
            while (job := self._api.batches.retrieve(name)).status not in _ENDED:
                time.sleep(pause := min(1.5 * pause, longest))
            for file in filter(None, (job.output_file_id, job.error_file_id)):
                for line in self._lines_of(file):
                    self._receive(self._server.parsed(line.decode(errors="replace")))
        except openai.NotFoundError:  # The server keeps results for some weeks only.
            self._cache.end_batch(upload)
            return
        self._cache.end_batch(upload)
        if job.status in ("failed", "cancelled"):
            cause = job.errors.data[0].message if job.errors and job.errors.data else "no reason given"
            cause = excerpt(self._server.redacted(str(cause)), 200)
            raise VaglioError(f"batch {name} {job.status} ({cause}); see to that, then {RESUME}")

    def _lines_of(self, file: str) -> Iterator[bytes]:
        """By way of the disk, since the client's own lines also end at U+2028."""
        content = self._api.files.with_streaming_response.content(file)
        with content as response, tempfile.TemporaryFile(prefix="vaglio-") as lines:
            lines.writelines(response.iter_bytes())
            lines.seek(0)
            yield from lines

    def _receive(self, result: Any) -> None:
        """Answers to another input's questions are kept too: they are paid for."""
        if not isinstance(result, dict):
            return
        key, response = bytes.fromhex(result["custom_id"]), result.get("response") or {}
        completion, failure = None, None
        try:
            answer = response.get("body") or result.get("error")
            completion = completion_in(response.get("status_code", 500), answer, self._asked.get(key, ({}, None))[0])
            self._cache.put(key, Reply.of(completion))
        except (VaglioError, PassingError, RefusedOptionError) as error:
            failure = error
        if key in self._asked:
            self._note(key, failure, completion)

    def _note(self, key: bytes, failure: Exception | None, completion: Body | None) -> None:
        if reserved := self._asked.pop(key)[1]:
            used = usage_of(completion) or reserved if completion else (0, 0)
            self._budget.settle(reserved, used, counts=not isinstance(failure, RefusedOptionError))
        match failure:
            case None:
                self._dialect.learn(self._suspects.pop(key, frozenset()))
            case RefusedOptionError(certain=True):
                self._dialect.learn(failure.options)
            case RefusedOptionError():
                self._suspects[key] = failure.options
            case PassingError():
                self._mishaps[key] += 1
                if self._mishaps[key] == _ROUNDS_A_REQUEST:
                    self._failed[key] = RequestFailedError(f"the request kept failing ({failure})")
            case NoAnswerError():
                self._failed[key] = failure
            case _:
                raise failure

    @property
    def _api(self) -> Any:
        return self._server.client.with_options(max_retries=_RETRIES)

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        import openai

        try:
            yield
        except openai.APIStatusError as error:
            if error.status_code in (404, 405, 501):
                raise VaglioError(f"{self._server.name}: has no Batch API; drop --batch") from None
            meaning = meaning_of(error.status_code, self._server.parsed(error.response.text), {})
            raise VaglioError(f"{self._server.name}: {meaning}") from None
        except openai.APIConnectionError:
            raise VaglioError(f"{self._server.name}: cannot be reached; later, {RESUME}") from None


def _reread(spool: IO[bytes]) -> Iterator[Record]:
    spool.seek(0)
    return filter(None, map(jsonl.decode, spool))
