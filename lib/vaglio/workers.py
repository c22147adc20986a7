"""Spreading work over the cores."""

import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import contextmanager
from itertools import chain
from typing import Any, TypeVar

from vaglio.errors import VaglioError

Item = TypeVar("Item")
Result = TypeVar("Result")

_work: Callable[[Any], Any]


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_order(
    start: Callable[[Item], Callable[[], Result]],
    items: Iterable[Item],
    ahead: int,
    more_waiting: Callable[[Item], bool],
) -> Iterator[Result]:
    """`start` sets an item's work going, and gives what waits for its result. At most `ahead` items wait.

    After an item without `more_waiting`, every result so far is given before the next item is asked for,
    so a line on an open pipe gets its answer.
    """
    pending: deque[Callable[[], Result]] = deque()
    for item in items:
        pending.append(start(item))
        while len(pending) > (ahead if more_waiting(item) else 0):
            yield pending.popleft()()
    while pending:
        yield pending.popleft()()


def map_stream(
    work: Callable[[Item], Result], items: Iterable[Item], jobs: int, more_waiting: Callable[[Item], bool]
) -> Iterator[Result]:
    """`map(work, items)` on `jobs` processes, `in_order`.

    Items are done here until a second one has more behind it: a small input starts no workers, and the workers of
    a large one are forked with the models loaded.
    """
    items = iter(items)
    for number, item in enumerate(items):
        if jobs > 1 and number > 0 and more_waiting(item):
            with _forked(work, jobs) as pool:
                yield from in_order(lambda x: pool.submit(_run, x).result, chain([item], items), 2 * jobs, more_waiting)
        else:
            yield work(item)


def map_processes(work: Callable[[Item], Result], items: Sequence[Item], jobs: int) -> Iterator[Result]:
    """`map(work, items)` on `jobs` processes, for a few long tasks."""
    if min(jobs, len(items)) == 1:
        yield from map(work, items)
        return
    with _forked(work, min(jobs, len(items))) as pool:
        yield from pool.map(_run, items)


def map_threads(work: Callable[[Item], Result], items: Sequence[Item], jobs: int) -> list[Result]:
    """`map(work, items)` on `jobs` threads, for work that is done in C: they share the data and the imports."""
    from multiprocessing.pool import ThreadPool

    with ThreadPool(min(jobs, len(items))) as pool:  # Its threads are daemons, so Ctrl-C does not wait for them.
        return list(pool.imap(work, items))


@contextmanager
def _forked(work: Callable[[Any], Any], jobs: int) -> Iterator[Executor]:
    """Workers inherit `work`, and all that it refers to, without a copy."""
    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("fork"), _start, (work,))
    try:
        yield pool
    except BrokenProcessPool as error:
        raise VaglioError("a worker was killed, perhaps for lack of memory; try fewer --jobs") from error
    finally:
        # Ctrl-C does not wait for the work in hand, which may be a whole fold.
        pool.shutdown(wait=not isinstance(sys.exception(), KeyboardInterrupt), cancel_futures=True)


def _start(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _run(item: Any) -> Any:
    return _work(item)


def _end_with_parent() -> None:
    """A killed parent cannot shut its pool down, and the workers would wait for it for ever."""
    import multiprocessing

    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    signal.raise_signal(signal.SIGKILL)
