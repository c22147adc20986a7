"""Workers on other machines, through Dask distributed. They need vaglio, and no file of the user's."""

import secrets
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from vaglio import __version__
from vaglio.errors import VaglioError, needs_extra
from vaglio.workers import Start, Workers

with needs_extra("cluster"):
    import cloudpickle
    import distributed

_SECONDS_TO_CONNECT = 10
_SECONDS_WITHOUT_WORKERS = 600
"""Long enough for a batch system to replace them, and short enough that a cron job ends."""
_WORKS_KEPT = 2

# In a worker process: the work that it has unpacked, and the lock that keeps its threads from sharing its caches.
_unpacked: dict[str, Callable[[Any], Any]] = {}
_one_at_a_time = threading.Lock()


class Cluster(Workers):
    """Dask gives the tasks of a lost worker to another, and each result is taken once."""

    local = False

    def __init__(self, client: Any, address: str) -> None:
        super().__init__(max(2, len(client.nthreads())))
        self._client = client
        self._address = address

    @contextmanager
    def sharing[Item, Result](self, work: Callable[[Item], Result], count: int) -> Iterator[Start[Item, Result]]:
        """The scheduler keeps the packed work, so a worker that joins late gets it too, and only once."""
        key = f"vaglio-{secrets.token_hex(8)}"
        with warnings.catch_warnings(action="ignore"):  # Dask advises `scatter`, whose data dies with its workers.
            packed = self._client.submit(bytes, cloudpickle.dumps(work), key=key)
        yield lambda item: partial(self._result, self._client.submit(_run, __version__, key, packed, item, pure=False))

    def _result(self, future: Any) -> Any:
        last_seen = time.monotonic()
        while time.monotonic() - last_seen < _SECONDS_WITHOUT_WORKERS:
            try:
                with suppress(TimeoutError):
                    return future.result(timeout=5)
                if self._client.nthreads():
                    last_seen = time.monotonic()
            except distributed.KilledWorker:
                raise VaglioError(f"{self._address}: several workers died on one task; give them more memory") from None
            except ModuleNotFoundError as error:
                raise VaglioError(f"{self._address}: the cluster lacks {error.name}; install vaglio there") from None
            except CancelledError, OSError:
                raise VaglioError(f"{self._address}: lost the scheduler; see its log, and run this again") from None
        raise VaglioError(f"{self._address}: no worker for {_SECONDS_WITHOUT_WORKERS // 60} minutes; start some")


@contextmanager
def connected(address: str) -> Iterator[Cluster]:
    try:
        client = distributed.Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except OSError, ValueError:
        raise VaglioError(f"{address}: no Dask scheduler answers; give the tcp://HOST:PORT that it prints") from None
    with client:
        yield Cluster(client, address)


def _run(version: str, key: str, packed: bytes, item: Any) -> Any:
    if version != __version__:
        raise VaglioError(f"a worker has vaglio {__version__}, and this is {version}; install the same everywhere")
    with _one_at_a_time:
        if key not in _unpacked:
            for old in list(_unpacked)[: 1 - _WORKS_KEPT]:
                del _unpacked[old]
            _unpacked[key] = cloudpickle.loads(packed)
        return _unpacked[key](item)
