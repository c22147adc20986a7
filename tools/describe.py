"""The `describe` command."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from vaglio_tools.common import streams
from vaglio_tools.common.running import command, new_app, run
from vaglio_tools.common.streams import Output

app = new_app()


@command(app)
def describe(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Models, lexicons or taggers.")],
    output: Output = None,
) -> None:
    """Say what a model, lexicon or tagger holds and how it was made, after checking that it is whole.

    Writes one JSON line a file, indented on a terminal.

    \b
    Example:
      describe my.model | jq .labels
    """
    import orjson

    from vaglio import describing
    from vaglio.archive import Archive

    streams.prepare(output, files)
    style = orjson.OPT_APPEND_NEWLINE | (orjson.OPT_INDENT_2 if output is None and sys.stdout.isatty() else 0)
    descriptions = ({"file": str(path), **describing.describe(Archive.open(path))} for path in files)
    streams.write((orjson.dumps(description, option=style) for description in descriptions), output)


def main() -> None:
    run("describe", app)
