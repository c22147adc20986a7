"""The one file format of models, lexicons and taggers: JSON metadata and memory-mapped arrays.

    magic (8 bytes) | format version (4) | XXH3-128 of all that follows (16) | header size (8) | header | arrays

Numbers are little-endian, the header is JSON, and every array starts on a multiple of 64 bytes.
Opening a file only parses JSON and views numbers, so it can run no code.
"""

import math
import mmap
import struct
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from operator import methodcaller
from pathlib import Path
from typing import Any, Self

import numpy as np
import orjson
import xxhash

from vaglio import __version__, files, limits
from vaglio.arrays import Array
from vaglio.errors import VaglioError

FORMAT_VERSION = 1
_MAGIC = b"\x89VAGLIO\n"
_PREAMBLE = struct.Struct("<8sI16s")
_HEADER_SIZE = struct.Struct("<Q")
_ALIGNMENT = 64

Meta = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Archive:
    """A model, lexicon or tagger as it is stored. `origin` names it in messages."""

    kind: str
    meta: Meta
    arrays: Mapping[str, Array]
    digest: str
    origin: str
    content: Array = field(repr=False)

    @classmethod
    def pack(cls, kind: str, meta: Meta, arrays: Mapping[str, Array]) -> Self:
        """The same metadata and arrays always give the same bytes, and so the same digest."""
        layout, body = {}, bytearray()
        for name, array in arrays.items():
            body += bytes(-len(body) % _ALIGNMENT)
            dtype = array.dtype.newbyteorder("<")
            layout[name] = {"dtype": dtype.str, "shape": array.shape, "offset": len(body)}
            body += array.astype(dtype, copy=False).tobytes()
        header = orjson.dumps({"kind": kind, "written_by": __version__, "meta": meta, "arrays": layout})
        header += b" " * (-(_PREAMBLE.size + _HEADER_SIZE.size + len(header)) % _ALIGNMENT)
        body[:0] = _HEADER_SIZE.pack(len(header)) + header
        body[:0] = _PREAMBLE.pack(_MAGIC, FORMAT_VERSION, xxhash.xxh3_128_digest(body))
        return cls._parse(np.frombuffer(body, np.uint8), f"the new {kind}")

    @classmethod
    def open(cls, path: Path, kind: str | None = None) -> Self:
        """Map a file and check it. Saving replaces files by renaming, so the mapping stays whole."""
        try:
            with path.open("rb") as file:
                mappable = path.is_file() and path.stat().st_size > 0
                data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if mappable else file.read()
        except OSError as error:
            raise VaglioError(f"{path}: {str(error.strerror).lower()}; check the path") from error
        content = np.frombuffer(data, np.uint8)
        if content[: len(_MAGIC)].tobytes() != _MAGIC:
            raise VaglioError(f"{path}: not a vaglio {kind or 'model, lexicon or tagger'}; check the path")
        if len(content) < _PREAMBLE.size + _HEADER_SIZE.size:
            raise damaged(str(path))
        _, version, checksum = _PREAMBLE.unpack_from(data)
        if xxhash.xxh3_128_digest(content[_PREAMBLE.size :].data) != checksum:
            raise damaged(str(path))
        if version != FORMAT_VERSION:
            raise VaglioError(
                f"{path}: has format version {version}, and this vaglio reads {FORMAT_VERSION}; upgrade vaglio"
            )
        archive = cls._parse(content, str(path))
        if kind not in (None, archive.kind):
            raise VaglioError(f"{path}: is a {archive.kind}, not a {kind}; check the path")
        return archive

    @classmethod
    def _parse(cls, content: Array, origin: str) -> Self:
        try:
            start = _PREAMBLE.size + _HEADER_SIZE.size
            end = start + _HEADER_SIZE.unpack_from(content.data, _PREAMBLE.size)[0]
            header = orjson.loads(content[start:end].data)
            arrays = {
                name: np.frombuffer(
                    content.data, np.dtype(spec["dtype"]), math.prod(spec["shape"]), end + spec["offset"]
                ).reshape(spec["shape"])
                for name, spec in header["arrays"].items()
            }
            digest = _PREAMBLE.unpack_from(content.data)[2].hex()[:16]
            return cls(header["kind"], header["meta"], arrays, digest, origin, content)
        except (KeyError, TypeError, ValueError, struct.error) as error:
            raise damaged(origin) from error

    def __reduce__(self) -> tuple[Any, ...]:
        """For a cluster's workers: the arrays are views of `content`, and need not travel too."""
        return methodcaller("_parse", self.content, self.origin), (type(self),)

    def part(self, name: str) -> Self:
        """The archive whose `content` was stored here as the array `name`."""
        return self._parse(self.arrays[name], self.origin)

    def save(self, path: Path) -> None:
        with files.replacing(path, compress=False) as file:
            file.write(self.content.data)


def section[Value](named: Mapping[str, Value], folder: str) -> dict[str, Value]:
    """What is named `folder/NAME`, by NAME."""
    return {name[len(folder) + 1 :]: value for name, value in named.items() if name.startswith(f"{folder}/")}


def pack_strings(strings: list[str]) -> Array:
    """Strings as an array that keeps every character, and that costs nothing until it is unpacked."""
    return np.frombuffer(zlib.compress(orjson.dumps(strings)), np.uint8)


def unpack_strings(packed: Array) -> list[str]:
    strings: list[str] = orjson.loads(zlib.decompressobj().decompress(packed.data, limits.UNPACKED_BYTES))
    return strings


def damaged(origin: str) -> VaglioError:
    return VaglioError(f"{origin}: the file is damaged or cut short; restore it from a copy, or build it again")
