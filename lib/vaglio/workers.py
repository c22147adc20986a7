"""Spreading work over the cores. `cluster` spreads the same work over machines."""

import math
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from vaglio.errors import VaglioError
from vaglio.progress import Progress, divided, unreported

type Start[Item, Result] = Callable[[Item], Callable[[], Result]]
"""Sets an item's work going, and gives what waits for its result."""

_CPU_QUOTAS = (("cpu.max",), ("cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"))  # in cgroups 2 and 1
_work: Callable[[Any], Any]


def usable_cores(cgroups: Path = Path("/sys/fs/cgroup")) -> int:
    """Those that the process may run on, and no more than a container's quota pays for."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for names in _CPU_QUOTAS:
        with suppress(OSError, ValueError):
            quota, period = (int(number) for name in names for number in (cgroups / name).read_text().split())
            cores = min(cores, math.ceil(quota / period)) if quota > 0 else cores
    return cores


def in_order[Item, Result](
    start: Start[Item, Result],
    items: Iterable[Item],
    ahead: int,
    more_waiting: Callable[[Item], bool],
) -> Iterator[Result]:
    """The results in the items' order, with at most `ahead` items waiting.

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


class Workers:
    """Some cores of this machine."""

    local = True

    def __init__(self, count: int = 1) -> None:
        self.count = count

    def map_stream[Item, Result](
        self, work: Callable[[Item], Result], items: Iterable[Item], more_waiting: Callable[[Item], bool]
    ) -> Iterator[Result]:
        """`map(work, items)`, `in_order`.

        Items are done here until a second one has more behind it: a small input starts no workers, and the workers
        of a large one begin with the models loaded.
        """
        items = iter(items)
        for number, item in enumerate(items):
            if self.count > 1 and number > 0 and more_waiting(item):
                with self.sharing(work, self.count) as start:
                    yield from in_order(start, chain([item], items), 2 * self.count, more_waiting)
            else:
                yield work(item)

    def map_tasks[Item, Result](
        self,
        work: Callable[[Item, Progress], Result],
        items: Sequence[Item],
        progress: Progress = unreported,
        *,
        threads: bool = False,
    ) -> list[Result]:
        """For a few long tasks. `threads` suits work that is done in C: they share the data and the imports."""
        reports, count = divided(progress, len(items)), min(self.count, len(items))
        if self.local and count <= 1:
            return list(map(work, items, reports, strict=True))
        if self.local and count == usable_cores():
            # Five tasks on two cores end sooner if three share the cores than if the last runs alone.
            count = math.ceil(len(items) / (len(items) // count))
        if self.local and threads:
            from vaglio.threads import Threads

            with Threads(count) as pool:
                return list(pool.imap(lambda task: work(*task), zip(items, reports, strict=True)))
        results = []
        with self.sharing(partial(_unwatched, work), count) as start:
            for result, report in zip(list(map(start, items)), reports, strict=True):
                results.append(result())
                report(1)
        return results

    @contextmanager
    def sharing[Item, Result](self, work: Callable[[Item], Result], count: int) -> Iterator[Start[Item, Result]]:
        """Forked workers inherit `work`, and all that it refers to, without a copy."""
        import multiprocessing
        from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

        pool = ProcessPoolExecutor(count, multiprocessing.get_context("fork"), _start, (work,))
        try:
            yield lambda item: pool.submit(_run, item).result
        except BrokenProcessPool as error:
            raise VaglioError("a worker was killed, perhaps for lack of memory; try fewer --jobs") from error
        finally:
            # Ctrl-C does not wait for the work in hand, which may be a whole fold.
            pool.shutdown(wait=not isinstance(sys.exception(), KeyboardInterrupt), cancel_futures=True)


ONE_CORE = Workers()


def _unwatched[Item, Result](work: Callable[[Item, Progress], Result], item: Item) -> Result:
    return work(item, unreported)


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
