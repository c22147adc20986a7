"""The one place where a command starts and ends, and where an error becomes a line and an exit status."""

import atexit
import dataclasses
import gc
import inspect
import json
import logging
import os
import signal
import stat
import sys
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from types import FrameType
from typing import Any, NoReturn

import typer
from typer.completion import completion_init  # type: ignore[attr-defined]

from vaglio.errors import UpstreamError, UsageError, VaglioError

_stdout_is_unused = False


class _Stopped(KeyboardInterrupt):
    """A signal asked for the end. As an exception it lets half-written files be removed."""


def new_app() -> typer.Typer:
    return typer.Typer(
        rich_markup_mode=None,  # Rich's help would double the start-up time.
        add_completion=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )


def command(app: typer.Typer, name: str | None = None) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Register a function. A parameter that is a dataclass stands for the options in its fields."""

    def register(function: Callable[..., None]) -> Callable[..., None]:
        parameters: list[inspect.Parameter] = []
        groups = {}
        for parameter in inspect.signature(function).parameters.values():
            if dataclasses.is_dataclass(parameter.annotation):
                groups[parameter.name] = parameter.annotation
                parameters += inspect.signature(parameter.annotation).parameters.values()  # type: ignore[arg-type]
            else:
                parameters.append(parameter)

        @wraps(function)
        def call(**values: Any) -> None:
            for key, group in groups.items():
                values[key] = group(**{f.name: values.pop(f.name) for f in dataclasses.fields(group)})  # type: ignore[operator]
            try:
                function(**values)
            except BrokenPipeError:
                # The reader has what it wanted; if it failed, its own status says so. Typer would exit with 1.
                raise typer.Exit(0) from None
            except _Stopped as stop:
                _die_of(signal.Signals(stop.args[0]))

        call.__signature__ = inspect.Signature([p.replace(kind=p.KEYWORD_ONLY) for p in parameters])  # type: ignore[attr-defined]
        call.__annotations__ = {p.name: p.annotation for p in parameters}
        app.command(name)(call)
        return function

    return register


def leave_stdout_unused() -> None:
    """The records go to a file, so nobody reads stdout for news of a failure."""
    global _stdout_is_unused
    _stdout_is_unused = True


def run(name: str, app: typer.Typer) -> NoReturn:
    gc.set_threshold(200_000)  # Records make many containers and no cycles, and the default looks every 700.
    bytes(31 << 20)  # Once so large a block has been freed, glibc keeps and reuses the memory of each batch's arrays.
    atexit.register(_skip_the_last_collection)
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter(f"{name}: warning: %(message)s"))
    logging.getLogger("vaglio").addHandler(handler)
    logging.getLogger("vaglio").propagate = False
    logging.getLogger().addHandler(logging.NullHandler())
    if not sys.warnoptions:
        warnings.simplefilter("ignore")
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:  # nohup stays in force
            signal.signal(number, _stop)
    completion_init()
    try:
        sys.exit(typer.main.get_command(app).main(prog_name=name, standalone_mode=False))
    except _Stopped as stop:
        _die_of(signal.Signals(stop.args[0]))
    except UpstreamError as error:
        _fail(f"{name}: stopped, as an earlier command failed: {error}", 1, passed_on=str(error))
    except VaglioError as error:
        _fail(f"{name}: {error}", 2 if isinstance(error, UsageError) else 1)
    except typer.TyperException as error:
        _fail(f"{name}: {error.format_message().rstrip('.')}; see {name} --help", 2)
    except MemoryError:
        _fail(f"{name}: out of memory; use fewer --jobs or less data", 1)
    except OSError as error:
        _fail(f"{name}: {error.filename or 'a file'}: {error.strerror or error}; check it and the free space", 1)
    except Exception as error:
        if os.environ.get("VAGLIO_TRACEBACK"):
            raise
        _fail(f"{name}: unexpected {error!r}; please report it, with the output under VAGLIO_TRACEBACK=1", 1)


def _skip_the_last_collection() -> None:
    """Python would search the libraries' objects for garbage as it ends."""
    if "triton" not in sys.modules:  # It comes with PyTorch, and lists on stderr whatever was not collected.
        gc.freeze()


def _stop(number: int, frame: FrameType | None) -> None:
    raise _Stopped(number)


def _die_of(number: signal.Signals) -> NoReturn:
    """The shell then sees the signal, and no thread or worker is waited for."""
    _tell_the_next_stage(f"stopped by {number.name}")
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
    sys.exit(128 + number)


def _fail(message: str, status: int, passed_on: str | None = None) -> NoReturn:
    message = " ".join(message.split())
    print(message, file=sys.stderr)
    _tell_the_next_stage(passed_on or message)
    sys.exit(status)


def _tell_the_next_stage(message: str) -> None:
    """A pipe hides our exit status, and the next command must not take half the data for all of it."""
    with suppress(OSError):
        mode = os.fstat(1).st_mode
        if not _stdout_is_unused and (stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode)):
            os.write(1, json.dumps({"vaglio_error": message}).encode() + b"\n")
