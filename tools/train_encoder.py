"""The `train-encoder` command."""

from typing import TYPE_CHECKING, Annotated

import typer

from vaglio_tools.common.options import Tagging
from vaglio_tools.common.running import command, new_app, run
from vaglio_tools.common.streams import HeavyInput
from vaglio_tools.common.trainer import Aux, BatchSize, Training, train

if TYPE_CHECKING:
    from vaglio.records.jsonl import Record

app = new_app()


@command(app)
def train_encoder(
    *,
    pretrained: Annotated[
        str, typer.Option(metavar="NAME", help="A Hugging Face encoder, or the folder of one.")
    ] = "FacebookAI/xlm-roberta-base",
    aux: Aux = None,
    epochs: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="By default 3, or as many as give 100 steps.")
    ] = None,
    batch_size: BatchSize = None,
    learning_rate: Annotated[
        float | None,
        typer.Option(min=1e-7, max=1, metavar="RATE", help="At its peak. By default 4e-5 for an encoder 768 wide."),
    ] = None,
    top_layers: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Tune only the last N layers, which takes less time and memory."),
    ] = None,
    training: Training,
    tagging: Tagging,
    source: HeavyInput,
) -> None:
    """Fine-tune a pretrained encoder on each fold, save their mean, and write the records with out-of-fold predictions.

    Records need `labels` or `label`. It needs the [encoder] extra, downloads the encoder unless it is a folder, and
    uses a GPU if there is one. Without one, a fold takes minutes for each thousand sentences.
    On a terminal it shows the cross-validated scores in place of the records.

    \b
    Example:
      train-encoder --implies sarcasm=irony -o irony.model < tweets.jsonl | score
    """
    from vaglio.features.encoder import Encoder
    from vaglio.features.windows import WindowStage
    from vaglio.learning.encoder.learner import FineTuning
    from vaglio.tagging.stage import TagStage

    def stage_for(first: Record) -> WindowStage:
        return WindowStage(TagStage.choose(tagging.tag_options(), first), Encoder.pretrained(pretrained, whole=True))

    tuning = FineTuning(epochs, batch_size, learning_rate, top_layers)
    train(tuning, stage_for, source, training, tagging.resources, aux or [])


def main() -> None:
    run("train-encoder", app)
