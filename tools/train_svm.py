"""The `train-svm` command."""

from typing import Annotated, Literal

import typer

from vaglio_tools.common.options import Featurizing
from vaglio_tools.common.running import command, new_app, run
from vaglio_tools.common.streams import HeavyInput
from vaglio_tools.common.trainer import Training, train

app = new_app()


@command(app)
def train_svm(
    *,
    c: Annotated[
        float | None,
        typer.Option("--c", "-C", "-c", min=1e-6, max=1e4, metavar="C", help="The cost of a training error."),
    ] = None,
    weighting: Annotated[
        Literal["binary", "idf", "nb"] | None,
        typer.Option(help="Weigh n-grams alike, by their rarity, or also by naive Bayes' evidence for each label."),
    ] = None,
    balance: Annotated[
        float | None,
        typer.Option(min=0, max=1, metavar="POWER", help="From 0, every record alike, to 1, every class alike."),
    ] = None,
    training: Training,
    featurizing: Featurizing,
    source: HeavyInput,
) -> None:
    """Train a linear SVM on each fold, save them as one model, and write the records with out-of-fold predictions.

    Records need `labels` or `label`. Those without features are tagged and featurized here.
    Each fold chooses --c, --weighting and --balance by a cross-validation of its own, unless they are given.
    On a terminal it shows the cross-validated scores in place of the records.

    \b
    Example:
      train-svm -o my.model < reviews.jsonl | score
    """
    from vaglio.learning.svm.learner import Svm

    svm = Svm(c, weighting, balance)
    learner = svm.as_in_the_paper() if training.paper else svm
    train(learner, featurizing.continuing(learner.shape), source, training, featurizing.resources, aux=[])


def main() -> None:
    run("train-svm", app)
