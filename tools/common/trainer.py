"""What the trainers share: their options, and the way from records to a saved model."""

import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from vaglio.errors import UsageError
from vaglio_tools.common import streams, terminal
from vaglio_tools.common.options import Implies
from vaglio_tools.common.streams import Input, Saved, Seed

if TYPE_CHECKING:
    from vaglio.features.stage import Stage
    from vaglio.learning.learner import Learner
    from vaglio.learning.training import Trained
    from vaglio.records.jsonl import Record

Aux = Annotated[
    list[Path] | None, typer.Option(metavar="FILE", help="Another labelled set, learned as extra tasks; repeat it.")
]
BatchSize = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="Texts a step. By default 16 to 128, by the size of the set.")
]


def _load_config(context: typer.Context, path: Path | None) -> Path | None:
    """The file's values become the options' defaults, so the command line overrides them."""
    if path is None:
        return None
    from vaglio import files

    settings = files.read_toml(path)
    options = {flag[2:]: option for option in context.command.params for flag in option.opts if flag[:2] == "--"}
    defaults: dict[str, Any] = {}
    for key, value in settings.items():
        option = options.get(key.lower().replace("_", "-"))
        if option is None or option.name in ("config", None) or isinstance(value, dict):
            raise UsageError(f"{path}: {key!r} is not an option of this command; see --help")
        if isinstance(value, list) and not option.multiple:
            raise UsageError(f"{path}: {key!r} takes one value; remove the brackets")
        values = [str(item) for item in (value if isinstance(value, list) else [value])]
        defaults[str(option.name)] = values if option.multiple else values[0]
    context.default_map = defaults
    return path


@dataclass(frozen=True)
class Training:
    output: Saved = None
    folds: Annotated[
        int,
        typer.Option(
            min=1,
            max=50,
            metavar="K",
            help="Folds, whose models are kept as an ensemble; 1 for a single model.",
        ),
    ] = 5
    implies: Implies = None
    group: Annotated[
        str | None,
        typer.Option(metavar="FIELD", help="Keep records that share this field in one fold. By default, the source."),
    ] = None
    teacher: Annotated[
        bool,
        typer.Option("--teacher", help="Learn from the incoming prob or pred wherever labels has no value."),
    ] = False
    paper: Annotated[bool, typer.Option("--paper", help="Use the paper's settings, not the best measured ones.")] = (
        False
    )
    seed: Seed = 0
    config: Annotated[
        Path | None,
        typer.Option(metavar="FILE", is_eager=True, callback=_load_config, help="Read options from a TOML file."),
    ] = None


def train(
    learner: Learner,
    stage_for: Callable[[Record], Stage],
    source: Input,
    training: Training,
    resources: list[Path | None],
    aux: list[Path],
) -> None:
    """`stage_for` gets the first record, which shows what earlier commands did."""
    from vaglio import files
    from vaglio.learning import training as shared
    from vaglio.learning.dataset import read_dataset
    from vaglio.records.implications import normalized
    from vaglio.records.stream import RecordStream

    implies = normalized(training.implies or ())
    options = shared.TrainingOptions(
        training.folds, training.seed, implies, training.paper, training.group, training.teacher
    )
    files.check_readable(aux)
    streams.prepare_to_save(training.output, [*source.paths, source.rejects, training.config, *aux, *resources])
    with source.workers() as workers:
        with source.bad_lines() as rejects:
            stream = RecordStream(source.paths, workers=workers, rejects=rejects)
            stage = stage_for(stream.first())
            options = replace(options, group=options.group or stage.source_field)
            dataset = read_dataset(stream, stage, teacher=options.teacher, group=options.group)
            extras = [read_dataset(RecordStream([path], workers=workers), stage, group=options.group) for path in aux]
        with terminal.progress_bar("training") as progress:
            trained = shared.train(learner, stage, dataset, options, aux=extras, workers=workers, progress=progress)
    streams.save(trained.model, training.output, learner.name)
    if sys.stdout.isatty():
        _show_scores(trained)
    else:
        streams.write(trained.records())


def _show_scores(trained: Trained) -> None:
    """Against the targets, so that under --teacher it shows how well the model follows the teacher."""
    from vaglio.evaluation.outcomes import Outcomes
    from vaglio.evaluation.scoring import ScoreOptions, metric_lines

    outcomes = Outcomes(trained.dataset.labels, *trained.gold_and_choice())
    terminal.show_scores(list(metric_lines(outcomes, None, ScoreOptions())))
