"""How near `llm-judge` comes to the rate that a server allows. Start-up is part of the time."""

import tempfile
import time
from pathlib import Path

from llm_server import LlmServer, always_yes
from support import run, written

RECORDS, CONCURRENCY, SECONDS = 10_000, 64, 0.2


def slowly(request):
    time.sleep(SECONDS)
    return always_yes(request)


def main():
    records = [{"article": f"Article {n}. " + "Some words. " * 250, "summary": "A word. " * 40} for n in range(RECORDS)]
    with tempfile.TemporaryDirectory() as folder, LlmServer(slowly) as server:
        options = ["--base-url", server.url, "--model", "m", "--concurrency", CONCURRENCY]
        options += ["--cache", Path(folder, "cache"), written(Path(folder, "in"), records), "-o", Path(folder, "out")]
        for name in ("from the server", "from the cache"):
            start = time.perf_counter()
            run("llm-judge", *options)
            rate = RECORDS / (time.perf_counter() - start)
            print(f"{name}: {rate:.0f} records a second, {rate * SECONDS / CONCURRENCY:.0%} of what the server allows")


if __name__ == "__main__":
    main()
