import json
import shutil

import pytest

from stored.uses import FOLDER, JUDGING, USES, judge
from vaglio import archive
from vaglio.judging import cache

VERSIONS = [str(version) for version in range(1, max(archive.FORMAT_VERSION, cache.FORMAT_VERSION) + 1)]


def expected(version, name):
    lines = map(json.loads, (FOLDER / version / "expected.jsonl").read_bytes().splitlines())
    return close_to(next(line[name] for line in lines if name in line))


def close_to(value):
    if isinstance(value, dict):
        return {key: close_to(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return list(map(close_to, value))
    return pytest.approx(value, abs=1e-5) if isinstance(value, float) else value


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("name", USES)
def test_a_stored_file_gives_what_it_gave(version, name):
    assert USES[name](FOLDER / version) == expected(version, name)


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("name", JUDGING)
def test_a_stored_cache_still_answers(version, name, tmp_path):
    copy = shutil.copy(FOLDER / version / "judge.sqlite", tmp_path)
    assert judge(copy, name, "--dry-run")[0]["requests"] == 0
    assert judge(copy, name) == expected(version, name)
