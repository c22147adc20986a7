"""The `train-bilstm` command."""

from typing import Annotated

import typer

from vaglio.errors import UsageError
from vaglio_tools.common.options import Featurizing
from vaglio_tools.common.running import command, new_app, run
from vaglio_tools.common.streams import HeavyInput
from vaglio_tools.common.trainer import Aux, BatchSize, Training, train

app = new_app()


@command(app)
def train_bilstm(
    *,
    mtl: Annotated[
        bool, typer.Option("--mtl", help="One shared Bi-LSTM and a head for each label (the default).")
    ] = False,
    stl: Annotated[bool, typer.Option("--stl", help="A whole network for each label.")] = False,
    layers: Annotated[int, typer.Option(min=1, max=4, metavar="N", help="Stacked Bi-LSTMs over the tokens.")] = 1,
    hierarchical: Annotated[
        bool,
        typer.Option("--hierarchical", help="Read tokens into sentences, and sentences into the document."),
    ] = False,
    task_lstm: Annotated[bool, typer.Option("--task-lstm", help="A further Bi-LSTM for each label.")] = False,
    aux: Aux = None,
    units: Annotated[int, typer.Option(min=1, max=1024, metavar="N", help="Of each LSTM, in each direction.")] = 64,
    epochs: Annotated[
        int, typer.Option(min=1, metavar="N", help="At most; early stopping usually ends it sooner.")
    ] = 40,
    batch_size: BatchSize = None,
    learning_rate: Annotated[float, typer.Option(min=1e-6, max=1, metavar="RATE", help="Of the optimizer.")] = 0.003,
    training: Training,
    featurizing: Featurizing,
    source: HeavyInput,
) -> None:
    """Train a Bi-LSTM on each fold, save them as one model, and write the records with out-of-fold predictions.

    Records need `labels` or `label`. Those without features are tagged and featurized here.
    On a terminal it shows the cross-validated scores in place of the records.

    \b
    Example:
      train-bilstm --mtl --implies '*_positive=*_presence' -o my.model < reviews.jsonl | score
    """
    from vaglio.learning.bilstm.learner import BiLstm
    from vaglio.learning.bilstm.network import Architecture
    from vaglio.learning.bilstm.options import BiLstmOptions

    if mtl and stl:
        raise UsageError("--mtl and --stl exclude each other; keep one")
    architecture = Architecture(units, layers, hierarchical, task_lstm, stl)
    options = BiLstmOptions(architecture, epochs=epochs, batch_size=batch_size, learning_rate=learning_rate)
    learner = BiLstm(options.as_in_the_paper() if training.paper else options)
    train(learner, featurizing.continuing(learner.shape), source, training, featurizing.resources, aux or [])


def main() -> None:
    run("train-bilstm", app)
