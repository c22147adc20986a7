"""`vaglio NAME ...`, for people whose PATH already has a `tag`."""

import signal
import sys
from importlib import import_module

from vaglio import __version__
from vaglio_tools import COMMANDS


def main() -> None:
    name = sys.argv[1] if len(sys.argv) > 1 else "--help"
    if name in COMMANDS:
        del sys.argv[1]
        import_module(f"vaglio_tools.{name.replace('-', '_')}").main()
        return
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # So that `| head` ends it quietly.
    if name == "--completion":
        _print_completion(" ".join(sys.argv[2:]))
    elif name == "--version":
        print(f"vaglio {__version__}")
    elif name in ("-h", "--help"):
        print("Usage: vaglio COMMAND [OPTIONS]\n\n  Classify text with small commands that pass JSONL along a pipe.\n")
        print("Commands, each also installed under its own name:")
        print(*(f"  {command:<14} {summary}" for command, summary in COMMANDS.items()), sep="\n")
        print("\nOptions:\n  --completion SHELL  print the commands' completion for bash, zsh or fish\n  --version")
        print("\nExample:\n  train-bilstm -o my.model < labelled.jsonl | score\n  predict my.model < new.jsonl")
    else:
        print(f"vaglio: no command {name!r}; choose from {', '.join(COMMANDS)}", file=sys.stderr)
        sys.exit(2)


def _print_completion(shell: str) -> None:
    from typer.completion import get_completion_script  # type: ignore[attr-defined]

    if shell not in ("bash", "zsh", "fish"):
        print(f"vaglio: no completion for the shell {shell!r}; choose bash, zsh or fish", file=sys.stderr)
        sys.exit(2)
    for name in COMMANDS:
        variable = f"_{name}_COMPLETE".replace("-", "_").upper()
        print(get_completion_script(prog_name=name, complete_var=variable, shell=shell))


if __name__ == "__main__":
    main()
