"""Every answer that was paid for, in SQLite, and the batches that are under way. It holds no request, only digests."""

import os
import sqlite3
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import orjson

from vaglio.errors import VaglioError
from vaglio.judging.questions import NoAnswerError, Question, Verdict
from vaglio.judging.replies import Reply

FORMAT_VERSION = 1
_APPLICATION = int.from_bytes(b"vagl")
_PATIENCE_SECONDS = 60
_TABLES = (
    "CREATE TABLE answers (key BLOB PRIMARY KEY, reply BLOB NOT NULL)",
    "CREATE TABLE batched (key BLOB PRIMARY KEY, upload TEXT NOT NULL, job TEXT)",
    f"PRAGMA application_id = {_APPLICATION}",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)


def default_path() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "vaglio" / "judge.sqlite"


class Cache:
    """Safe for many threads, and for several runs at once. Without a path it ends with the run."""

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._lock = threading.Lock()
        if path and not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(0o600)  # Answers quote the user's texts.
        with self._explaining():
            # A statement commits by itself: each further call to SQLite would keep the other threads waiting.
            self._database = sqlite3.connect(
                path or "", _PATIENCE_SECONDS, isolation_level=None, check_same_thread=False
            )
        with self._transaction() as database:
            database.execute("BEGIN IMMEDIATE")
            if not database.execute("SELECT 1 FROM sqlite_master").fetchone():
                for statement in _TABLES:
                    database.execute(statement)
            (application,), (version,) = (
                database.execute(f"PRAGMA {name}").fetchone() for name in ("application_id", "user_version")
            )
        if application != _APPLICATION:
            raise VaglioError(f"{path}: is another program's database; name another file with --cache")
        if version != FORMAT_VERSION:
            raise VaglioError(f"{path}: has format version {version}, not {FORMAT_VERSION}; upgrade vaglio")
        self._write_ahead()

    def verdicts(self, key: bytes, question: Question) -> dict[str, Verdict]:
        """Empty without an answer. One from a batch is first read here, and is dropped if it cannot be."""
        with self._transaction() as database:
            row = database.execute("SELECT reply FROM answers WHERE key = ?", [key]).fetchone()
        try:
            return Reply(**orjson.loads(row[0])).verdicts(question) if row else {}
        except NoAnswerError:
            with self._transaction() as database:
                database.execute("DELETE FROM answers WHERE key = ?", [key])
            raise

    def put(self, key: bytes, reply: Reply) -> bool:
        """Whether it was kept. Of two runs that ask the same, the first one's answer stays."""
        row = key, orjson.dumps(reply)
        with self._transaction() as database:
            return database.execute("INSERT OR IGNORE INTO answers VALUES (?, ?)", row).rowcount == 1

    def batch_of(self, key: bytes) -> tuple[str, str | None] | None:
        """The uploaded file that holds the request, and its job if that is known to have started."""
        with self._transaction() as database:
            return database.execute("SELECT upload, job FROM batched WHERE key = ?", [key]).fetchone()  # type: ignore[no-any-return]

    def note_upload(self, upload: str, keys: Iterable[bytes]) -> None:
        with self._transaction() as database:
            database.execute("BEGIN")
            database.executemany("REPLACE INTO batched VALUES (?, ?, NULL)", ((key, upload) for key in keys))

    def note_job(self, upload: str, job: str) -> None:
        with self._transaction() as database:
            database.execute("UPDATE batched SET job = ? WHERE upload = ?", [job, upload])

    def end_batch(self, upload: str) -> None:
        with self._transaction() as database:
            database.execute("DELETE FROM batched WHERE upload = ?", [upload])

    def _write_ahead(self) -> None:
        """A commit then needs no wait for the disk. SQLite does not wait for another run before this one change."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        with self._transaction() as database:
            while True:
                try:
                    database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
                    return
                except sqlite3.OperationalError as error:
                    if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                        raise
                    time.sleep(0.02)

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._lock, self._explaining(), self._database:
            yield self._database

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise VaglioError(f"{self._path}: {error}; check the file, or name another with --cache") from error
