"""Opening what a user names: inputs that may be compressed, and outputs that appear whole or not at all."""

import fcntl
import glob
import json
import os
import secrets
import shutil
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from io import BufferedReader, TextIOWrapper
from pathlib import Path
from typing import Any, BinaryIO, cast

from xopen import xopen

from vaglio import limits
from vaglio.errors import VaglioError

STANDARD = Path("-")
_COMPRESSED = (".gz", ".bz2", ".xz", ".zst")
_ABANDONED_SECONDS = 3600


def name_of(path: Path) -> str:
    return "stdin" if path == STANDARD else str(path)


def ending_of(path: Path) -> str:
    """`csv` for data.CSV and for data.csv.gz."""
    return (path.with_suffix("") if path.suffix in _COMPRESSED else path).suffix[1:].lower()


@contextmanager
def reading(path: Path) -> Iterator[BufferedReader]:
    """The bytes of a file, or of stdin for `-`, decompressed. The block must do nothing but read."""
    with explaining(name_of(path)), ExitStack() as stack:
        raw = sys.stdin.buffer if path == STANDARD else stack.enter_context(path.open("rb"))
        yield cast(BufferedReader, xopen(raw, "rb", threads=0))


@contextmanager
def explaining(name: str) -> Iterator[None]:
    """Put a failure to read the file `name` into words."""
    try:
        yield
    except VaglioError, MemoryError:
        raise
    except Exception as error:  # Each decompressor has exception classes of its own.
        if isinstance(error, OSError) and error.strerror:
            raise VaglioError(f"{name}: {error.strerror.lower()}; check the path") from error
        raise VaglioError(f"{name}: cannot be unpacked ({error}); get a whole copy") from error


def text_lines(path: Path) -> Iterator[tuple[int, str]]:
    """The numbered lines of a Unicode file, without their ends."""
    with reading(path) as stream:
        for number, line in enumerate(decoded_lines(stream, name_of(path)), 1):
            yield number, line.rstrip("\r\n")


def decoded_lines(
    stream: BufferedReader, name: str, encoding: str | None = None, advice: str = "save the file as UTF-8"
) -> Iterator[str]:
    """Lines with their ends. Without `encoding` they are UTF-8, or what a byte-order mark says."""
    text = TextIOWrapper(stream, encoding or json.detect_encoding(stream.peek(4)[:4]), "surrogateescape", newline="")
    number = 1
    try:
        while line := text.readline(limits.LINE_BYTES):
            if len(line) == limits.LINE_BYTES:
                raise long_line(name, number)
            line.encode()  # Fails at a byte that was not decoded, which tells its line.
            yield line.removeprefix("\ufeff")  # Not only the first line has one, after `cat`.
            number += 1
    except UnicodeError:
        raise VaglioError(f"{name}:{number}: not {encoding or 'UTF-8'} text; {advice}") from None


def long_line(name: str, number: int) -> VaglioError:
    return VaglioError(f"{name}:{number}: the line is longer than {limits.LINE_BYTES >> 20} MB; split it")


def check_unpacked(size: int, name: str) -> None:
    if size > limits.UNPACKED_BYTES:
        raise VaglioError(
            f"{name}: unpacks to more than {limits.UNPACKED_BYTES >> 20} MB, too much to load whole; "
            "split it, or save it as CSV"
        )


def read_toml(path: Path) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads("\n".join(line for _, line in text_lines(path)))
    except tomllib.TOMLDecodeError as error:
        raise VaglioError(f'{path}: not TOML: {error}; write lines like name = "value"') from None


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
        _remove_abandoned_drafts(path)
        draft = _new_draft(path)
        try:
            with draft.open("wb") as file:
                with suppress(OSError):  # Not every file system has locks.
                    fcntl.flock(file, fcntl.LOCK_EX)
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
    draft = Path(f"{_draft_stem(path)}.{secrets.token_hex(4)}.part")
    draft.touch(exist_ok=False)
    return draft


def _draft_stem(path: Path) -> str:
    target = path.resolve()
    return str(target.with_name(f".{target.name[:100]}"))


def _remove_abandoned_drafts(path: Path) -> None:
    """Those of killed runs: nobody holds their lock, and they are too old to be just before or after it."""
    for draft in map(Path, glob.glob(f"{glob.escape(_draft_stem(path))}.{'[0-9a-f]' * 8}.part")):
        with suppress(OSError):
            if draft.is_file() and time.time() - draft.stat().st_mtime > _ABANDONED_SECONDS:
                with draft.open("r+b") as file:
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    draft.unlink()


@contextmanager
def _as_write_error(path: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        cause = (error.strerror or str(error)).lower()
        raise VaglioError(f"{path}: cannot write: {cause}; check the folder and its free space") from error
