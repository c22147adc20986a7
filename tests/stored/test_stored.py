import json
import shutil

import pytest

from stored.uses import FOLDER, JUDGING, USES, judge
from support import needs_encoder
from vaglio import archive
from vaglio.judging import cache

VERSIONS = [str(version) for version in range(1, max(archive.FORMAT_VERSION, cache.FORMAT_VERSION) + 1)]


def expected(version, name):
    lines = map(json.loads, (FOLDER / version / "expected.jsonl").read_bytes().splitlines())
    # An encoder's vectors are rounded to 16 bits, and another processor may round some the other way.
    return close_to(next(line[name] for line in lines if name in line), 1e-4 if "encoder" in name else 1e-5)


def close_to(value, tolerance):
    if isinstance(value, dict):
        return {key: close_to(inner, tolerance) for key, inner in value.items()}
    if isinstance(value, list):
        return [close_to(inner, tolerance) for inner in value]
    return pytest.approx(value, abs=tolerance) if isinstance(value, float) else value


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("name", [pytest.param(name, marks=[needs_encoder] * ("encoder" in name)) for name in USES])
def test_a_stored_file_gives_what_it_gave(version, name):
    assert USES[name](FOLDER / version) == expected(version, name)


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("name", JUDGING)
def test_a_stored_cache_still_answers(version, name, tmp_path):
    copy = shutil.copy(FOLDER / version / "judge.sqlite", tmp_path)
    assert judge(copy, name, "--dry-run")[0]["requests"] == 0
    assert judge(copy, name) == expected(version, name)
