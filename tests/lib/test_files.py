import gzip
import os

import pytest

from support import written
from vaglio import files
from vaglio.errors import VaglioError


def test_a_failed_write_leaves_the_old_file_and_no_draft(tmp_path):
    path = written(tmp_path / "out", "old")

    def fail():
        with files.replacing(path) as file:
            file.write(b"new")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fail()
    assert [(p.name, p.read_text()) for p in tmp_path.iterdir()] == [("out", "old")]


def test_replacing_keeps_a_symlink_and_the_mode(tmp_path):
    written(tmp_path / "real", "old").chmod(0o600)
    (tmp_path / "link").symlink_to("real")
    with files.replacing(tmp_path / "link") as file:
        file.write(b"new")
    assert (tmp_path / "link").is_symlink()
    assert ((tmp_path / "real").read_text(), (tmp_path / "real").stat().st_mode & 0o777) == ("new", 0o600)


@pytest.mark.parametrize("ending", ["gz", "bz2", "xz", "zst"])
def test_compression_follows_the_name(tmp_path, ending):
    with files.replacing(path := tmp_path / f"out.{ending}") as file:
        file.write("però\n".encode())
    assert path.read_bytes() != "però\n".encode()
    assert list(files.text_lines(path)) == [(1, "però")]


def test_a_cut_archive_is_an_error(tmp_path):
    with pytest.raises(VaglioError, match="cannot be unpacked"):
        list(files.text_lines(written(tmp_path / "a.gz", gzip.compress(b"line\n" * 999)[:-9])))


def test_a_wrong_encoding_is_placed(tmp_path):
    with pytest.raises(VaglioError, match=":2: not UTF-8"):
        list(files.text_lines(written(tmp_path / "a", "uno\nperò\n".encode("latin-1"))))


def test_only_the_old_draft_of_a_killed_run_is_removed(tmp_path):
    output, abandoned, fresh, foreign = (
        tmp_path / name for name in ("[a]", ".[a].0123abcd.part", ".[a].89abcdef.part", ".[a].mine.part")
    )
    with files.replacing(output) as slow:
        slow.write(b"slow")
        abandoned.touch()
        foreign.touch()
        for path in tmp_path.iterdir():
            os.utime(path, (0, 0))
        fresh.touch()
        with files.replacing(output) as quick:
            quick.write(b"quick")
    assert (set(tmp_path.iterdir()), output.read_text()) == ({output, fresh, foreign}, "slow")
