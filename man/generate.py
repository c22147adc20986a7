"""Writes each command's man page from its help: `make man`."""

import inspect
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

import typer

from vaglio import __version__
from vaglio_tools import COMMANDS

_EXIT_STATUSES = {
    0: "Success, or the reader of stdout left early.",
    1: "Bad input, a failure of an earlier command of the pipe, or any other error. One line on stderr says which.",
    2: "Options that make no sense.",
}


def pages() -> dict[str, str]:
    return {f"{name}.1": "\n".join(_page(name, summary)) + "\n" for name, summary in COMMANDS.items()}


def _page(name: str, summary: str) -> Iterator[str]:
    command: Any = typer.main.get_command(import_module(f"vaglio_tools.{name.replace('-', '_')}").app)
    context = command.context_class(command, info_name=name, **command.context_settings)
    yield f'.TH {_escaped(name.upper())} 1 "" "vaglio {__version__}" "vaglio manual"'
    yield f".SH NAME\n{_escaped(name)} \\- {_escaped(summary)}"
    yield f".SH SYNOPSIS\n{_usage(command, context)}"
    yield ".SH DESCRIPTION"
    yield from _description(command)
    yield ".SH OPTIONS"
    yield from _options(command, context)
    for kind, subcommand in getattr(command, "commands", {}).items():
        inner = subcommand.context_class(subcommand, info_name=kind, parent=context)
        yield f".SH {kind.upper()}\n{_usage(subcommand, inner)}"
        yield from _description(subcommand)
        yield from _options(subcommand, inner)
    yield '.SH "EXIT STATUS"'
    yield from (f".TP\n.B {status}\n{meaning}" for status, meaning in _EXIT_STATUSES.items())
    yield '.SH "SEE ALSO"\n.BR vaglio (7)'


def _usage(command: Any, context: Any) -> str:
    return f"\\fB{_escaped(context.command_path)}\\fR {_escaped(' '.join(command.collect_usage_pieces(context)))}"


def _description(command: Any) -> Iterator[str]:
    """A paragraph that starts with a backspace keeps its lines, as it does in the help."""
    for paragraph in inspect.cleandoc(command.help).split("\n\n"):
        lines = "\n".join(map(_escaped, paragraph.removeprefix("\b\n").split("\n")))
        yield f".PP\n.nf\n{lines}\n.fi" if paragraph.startswith("\b") else f".PP\n{lines}"


def _options(command: Any, context: Any) -> Iterator[str]:
    for parameter in command.get_params(context):
        if record := parameter.get_help_record(context):
            yield f".TP\n\\fB{_escaped(record[0])}\\fR\n{_escaped(record[1])}"


def _escaped(text: str) -> str:
    text = text.replace("\\", "\\e").replace("-", "\\-").replace("'", "\\(aq").replace("`", "\\(ga")
    text = "".join(letter if letter.isascii() else f"\\[u{ord(letter):04X}]" for letter in text)
    return f"\\&{text}" if text.startswith(".") else text


if __name__ == "__main__":
    for file, page in pages().items():
        Path(__file__).with_name(file).write_text(page)
