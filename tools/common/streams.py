"""A command's input and output, with the options that name them."""

import logging
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from vaglio.errors import UsageError, VaglioError
from vaglio_tools.common.running import leave_stdout_unused

if TYPE_CHECKING:
    from vaglio.archive import Archive
    from vaglio.records.rejects import Rejects
    from vaglio.records.stream import RecordStream
    from vaglio.workers import Workers

Files = Annotated[
    list[Path] | None, typer.Argument(metavar="FILE", help="Input, compressed or not. By default, stdin.")
]
RejectsFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Set bad lines aside here, with their reasons, and carry on.")
]
Output = Annotated[
    Path | None,
    typer.Option(
        "--output",
        "-o",
        metavar="FILE",
        help="Write here and not to stdout. The file is replaced only on success.",
    ),
]
Saved = Annotated[
    Path | None,
    typer.Option("--output", "-o", metavar="FILE", help="Save it here. By default it is named after its content."),
]
Jobs = Annotated[
    int | None,
    typer.Option("--jobs", "-j", min=1, metavar="N", help="Cores to use. By default, all that it may."),
]
Seed = Annotated[int, typer.Option(min=0, max=2**31 - 1, metavar="N", help="The same seed gives the same result.")]


@dataclass(frozen=True)
class Input:
    files: Files = None
    rejects: RejectsFile = None
    jobs: Jobs = None

    @property
    def paths(self) -> list[Path]:
        if not self.files and sys.stdin.isatty():
            raise UsageError("no input; name a file, pipe one in, or give - to type it")
        return self.files or [Path("-")]

    @property
    def cores(self) -> Workers:
        from vaglio.workers import Workers, usable_cores

        return Workers(self.jobs or usable_cores())

    def workers(self) -> AbstractContextManager[Workers]:
        return nullcontext(self.cores)

    @contextmanager
    def bad_lines(self) -> Iterator[Rejects]:
        from vaglio import files
        from vaglio.records.rejects import Rejects

        files.check_readable(self.paths)
        spare_inputs(self.rejects, self.paths)
        with files.replacing(self.rejects) if self.rejects else nullcontext() as file:
            yield (rejects := Rejects(file))
        if rejects.rejected:
            total = rejects.rejected + rejects.accepted
            logging.getLogger("vaglio").warning(
                "%d of %d lines were bad; see %s", rejects.rejected, total, self.rejects
            )

    @contextmanager
    def records(self, plain_field: str | None = None) -> Iterator[RecordStream]:
        from vaglio.records.stream import RecordStream

        with self.bad_lines() as rejects, self.workers() as workers:
            yield RecordStream(self.paths, workers=workers, rejects=rejects, plain_field=plain_field)


@dataclass(frozen=True)
class HeavyInput(Input):
    """For work that is worth sending to other machines."""

    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Do the work on the Dask cluster of this scheduler.")
    ] = None

    def workers(self) -> AbstractContextManager[Workers]:
        if self.cluster is None:
            return super().workers()
        from vaglio.cluster import connected

        return connected(self.cluster)


def prepare(output: Path | None, precious: Iterable[Path | None] = ()) -> None:
    """Check, before the work, the file that `write` will replace."""
    if output not in (None, Path("-")):
        leave_stdout_unused()
        prepare_to_save(output, precious)


def prepare_to_save(output: Path | None, precious: Iterable[Path | None] = ()) -> None:
    """Check, before the work, the file that `save` will replace."""
    from vaglio import files

    if output == Path("-"):
        raise UsageError("- would mix this file with the records on stdout; name a file")
    spare_inputs(output, precious)
    files.check_writable(output or Path("vaglio"))


def spare_inputs(output: Path | None, precious: Iterable[Path | None]) -> None:
    """Refuse to write over a file that the command reads, or writes for another purpose."""
    if output is None or (output.exists() and not output.is_file()):
        return
    for path in filter(None, precious):
        same = path.resolve() == output.resolve()
        with suppress(OSError):
            same |= os.path.samestat(os.fstat(0) if path == Path("-") else path.stat(), output.stat())
        if same:
            raise UsageError(f"{output}: the command also uses this file, and would overwrite it; choose another name")


def write(pieces: Iterable[bytes], output: Path | None = None) -> None:
    from vaglio import files

    if output and output != Path("-"):
        with files.replacing(output) as file:
            for piece in pieces:
                file.write(piece)
        return
    for piece in pieces:
        unwritten = memoryview(piece)
        try:
            while unwritten:  # Unbuffered, so that an answer leaves at once.
                unwritten = unwritten[os.write(1, unwritten) :]
        except BrokenPipeError:
            raise
        except OSError as error:
            raise VaglioError(f"stdout: cannot write: {str(error.strerror).lower()}; check where it goes") from error


def save(archive: Archive, output: Path | None, stem: str) -> Path:
    path = output or Path(f"{stem}-{archive.digest[:6]}.{archive.kind}")
    archive.save(path)
    if output is None or sys.stderr.isatty():
        print(f"saved {path}", file=sys.stderr)
    return path


def save_and_summarize(archive: Archive, output: Path | None, stem: str, **extra: object) -> None:
    from vaglio.describing import describe
    from vaglio.records import jsonl

    path = save(archive, output, stem)
    write([jsonl.encode({"file": str(path), **describe(archive), **extra})])
