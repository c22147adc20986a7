"""Opening what a user names: inputs that may be compressed, and outputs that appear whole or not at all."""

import os
import secrets
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO

from xopen import xopen

from vaglio.errors import VaglioError

STANDARD = Path("-")
_COMPRESSED = (".gz", ".bz2", ".xz", ".zst")


def name_of(path: Path) -> str:
    return "stdin" if path == STANDARD else str(path)


@contextmanager
def reading(path: Path) -> Iterator[BinaryIO]:
    """The bytes of a file, or of stdin for `-`, decompressed. The block must do nothing but read."""
    try:
        with ExitStack() as stack:
            raw = sys.stdin.buffer if path == STANDARD else stack.enter_context(path.open("rb"))
            yield xopen(raw, "rb", threads=0)
    except VaglioError:
        raise
    except Exception as error:  # Each decompressor has exception classes of its own.
        if isinstance(error, OSError) and error.strerror:
            raise VaglioError(f"{name_of(path)}: {error.strerror.lower()}; check the path") from error
        raise VaglioError(f"{name_of(path)}: cannot be unpacked ({error}); get a whole copy") from error


def text_lines(path: Path) -> Iterator[tuple[int, str]]:
    """The numbered lines of a UTF-8 file, without their ends."""
    with reading(path) as stream:
        for number, line in enumerate(stream, 1):
            try:
                yield number, line.decode("utf-8-sig").rstrip("\r\n")
            except UnicodeDecodeError:
                raise VaglioError(f"{name_of(path)}:{number}: not UTF-8; save the file as UTF-8") from None


def check_readable(paths: Iterable[Path]) -> None:
    """Fail now, not after the files before it, if one is missing."""
    for path in paths:
        if path != STANDARD and not path.exists():
            raise VaglioError(f"{path}: no such file; check the path")


def check_writable(path: Path) -> None:
    """Fail now, not after the work, if `path` cannot be replaced."""
    if not _is_device(path):
        with _as_write_error(path):
            _new_draft(path).unlink()


@contextmanager
def replacing(path: Path, *, compress: bool = True) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once the block has succeeded.

    With `compress`, a name that ends in .gz, .bz2, .xz or .zst is honoured.
    """
    with _as_write_error(path):
        if _is_device(path):
            with path.open("wb") as device:
                yield device
            return
        draft = _new_draft(path)
        try:
            with draft.open("wb") as file:
                if path.exists():
                    shutil.copymode(path, draft)
                if compress and path.suffix in _COMPRESSED:
                    with xopen(file, "wb", threads=0, format=path.suffix[1:]) as packed:
                        yield packed
                else:
                    yield file
            with draft.open("rb") as written:
                os.fsync(written.fileno())
            draft.replace(path.resolve())
        finally:
            draft.unlink(missing_ok=True)


def _is_device(path: Path) -> bool:
    """/dev/null, /dev/stdout and named pipes are written in place: a rename would destroy them."""
    return path.is_char_device() or path.is_fifo() or str(path).startswith(("/dev/std", "/dev/fd/"))


def _new_draft(path: Path) -> Path:
    if path.is_dir():
        raise VaglioError(f"{path}: is a folder; name a file")
    target = path.resolve()
    draft = target.with_name(f".{target.name[:100]}.{secrets.token_hex(4)}.part")
    draft.touch(exist_ok=False)
    return draft


@contextmanager
def _as_write_error(path: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        cause = (error.strerror or str(error)).lower()
        raise VaglioError(f"{path}: cannot write: {cause}; check the folder and its free space") from error
