import os

import pytest

from vaglio.workers import Workers, usable_cores


@pytest.mark.parametrize(("quota", "most"), [("50000 100000", 1), ("max 100000", 10**6)])
def test_a_quota_limits_the_cores(tmp_path, quota, most):
    (tmp_path / "cpu.max").write_text(quota)
    assert usable_cores(tmp_path) == min(most, len(os.sched_getaffinity(0)))


def test_a_small_input_starts_no_workers():
    assert set(Workers(2).map_stream(lambda _: os.getpid(), [True, False], bool)) == {os.getpid()}
