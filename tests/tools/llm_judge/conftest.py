import subprocess

import pytest

from llm_server import LlmServer
from support import ENVIRONMENT, argv, run


class Judge:
    """Runs `llm-judge` against its own server, with its own cache."""

    key = "sk-test-0123456789"

    def __init__(self, server, folder):
        self.server = server
        self.options = ("--base-url", server.url, "--model", "m")
        self.environment = ENVIRONMENT | {"OPENAI_API_KEY": self.key, "XDG_CACHE_HOME": str(folder)}
        self.cache = folder / "vaglio" / "judge.sqlite"

    def __call__(self, records, *options, status=0):
        """`server.requests` then holds this run's requests."""
        self.server.requests.clear()
        result = run("llm-judge", *self.options, *options, stdin=records, status=status, env=self.environment)
        assert result.stderr.count("\n") == bool(status)
        assert "please report it" not in result.stderr
        return result

    def start(self, *options):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen(argv("llm-judge", *self.options, *options), env=self.environment, **pipes)


@pytest.fixture
def server():
    with LlmServer() as server:
        yield server


@pytest.fixture
def judge(server, tmp_path):
    return Judge(server, tmp_path)
