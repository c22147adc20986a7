"""The `predict` command."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from vaglio.errors import UsageError
from vaglio_tools.common import streams
from vaglio_tools.common.running import command, new_app, run
from vaglio_tools.common.streams import HeavyInput, Output

app = new_app()


@command(app)
def predict(
    *,
    model: Annotated[
        list[Path] | None,
        typer.Option(
            "--model",
            "-m",
            metavar="FILE",
            help="A model; repeat it for an ensemble. Without it, the first FILE.",
        ),
    ] = None,
    members: Annotated[bool, typer.Option("--members", help="List each fold's prediction in `votes`.")] = False,
    explain: Annotated[
        bool, typer.Option("--explain", help="List the words, and an SVM's features, that moved each decision most.")
    ] = False,
    text_field: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The field that holds the text. By default, the one trained on."),
    ] = None,
    source_field: Annotated[
        str | None, typer.Option(metavar="NAME", help="Likewise for the source, if the model was trained on pairs.")
    ] = None,
    source: HeavyInput,
    output: Output = None,
) -> None:
    """Classify raw text: predict MODEL [FILE]...

    Adds `pred`, `prob` and `predicted_by`, and with several models their `votes`.
    A model carries its tagger and lexicons, so it needs no other file.

    \b
    Example:
      predict my.model new.jsonl -o scored.jsonl
      predict -m svm.model -m lstm.model < test.jsonl | score
    """
    from vaglio.learning.model import Model
    from vaglio.learning.predicting import PredictStage

    if not model:
        if not source.files:
            raise UsageError("no model; run it as: predict MODEL [FILE...]")
        model, source = source.files[:1], replace(source, files=source.files[1:])
    streams.prepare(output, [source.rejects, *model])
    streams.spare_inputs(source.rejects, model)
    models = [Model.open(path, text_field, source_field) for path in model]
    stage = PredictStage(models, members=members, explain=explain)
    slow = explain or any(each.stage.encoder for each in models)
    with source.records() as stream:
        streams.write(stream.map(stage, stage.check, slow=slow), output)


def main() -> None:
    run("predict", app)
