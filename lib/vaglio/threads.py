"""A pool of daemon threads, which Ctrl-C does not wait for."""

from multiprocessing import get_context
from multiprocessing.pool import Pool, ThreadPool


class Threads(ThreadPool):
    def __init__(self, count: int) -> None:
        # Nothing forks. Any other context starts a process to watch the pool's locks, and it complains after a signal.
        Pool.__init__(self, count, context=get_context("fork"))
