"""The official metrics and baselines of the shared tasks."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from vaglio.arrays import Ints
from vaglio.errors import VaglioError
from vaglio.evaluation.metrics import Counts, Formula, Metric, macro_f1, mean_of, micro_f1
from vaglio.evaluation.outcomes import Outcomes
from vaglio.records.labels import Label
from vaglio.records.predictions import NO_ANSWER

_ABSITA_ENDINGS = {"acd": ("_presence",), "acp": ("_positive", "_negative")}
_FACTUAL_ERRORS = ("misrepresentation", "fabrication", "false_attribution", "incorrect_quantities")


def majority_baseline(outcomes: Outcomes) -> Outcomes:
    """Each label's commonest value, always."""
    commonest = [np.bincount(gold[gold != NO_ANSWER], minlength=1).argmax() for gold in outcomes.gold.T]
    return _always(outcomes, commonest)


@dataclass(frozen=True)
class Task:
    metrics: Callable[[Outcomes, Counts], Iterator[Metric]]
    baseline: Callable[[Outcomes], Outcomes] = majority_baseline
    shows_baseline: bool = False
    by: str | None = None
    """The field that the task reports each value of, where the records have it."""


def _absita(outcomes: Outcomes, counts: Counts) -> Iterator[Metric]:
    for name, endings in _ABSITA_ENDINGS.items():
        labels = _ending_in(outcomes, endings)
        confusions = [counts.confusion(*outcomes.of(label), 1) for label in labels]
        yield _metric(name, partial(micro_f1, confusions), outcomes, labels)


def _absita_baseline(outcomes: Outcomes) -> Outcomes:
    """The single commonest aspect, and the single commonest polarity of an aspect."""
    positives = dict(zip(outcomes.labels, (outcomes.gold == 1).sum(axis=0).tolist(), strict=True))
    chosen = [max(_ending_in(outcomes, endings), key=positives.__getitem__) for endings in _ABSITA_ENDINGS.values()]
    return _always(outcomes, [label in chosen for label in outcomes.labels])


def _ironita(outcomes: Outcomes, counts: Counts) -> Iterator[Metric]:
    irony, sarcasm = labels = _binary(outcomes, ("irony", "sarcasm"))
    yield _metric("irony", _both_classes(outcomes, irony, counts), outcomes, [irony])
    (gold_irony, chosen_irony), (gold_sarcasm, chosen_sarcasm) = map(outcomes.of, labels)
    known = (gold_irony != NO_ANSWER) & (gold_sarcasm != NO_ANSWER)
    gold = np.where(known, 2 * gold_irony + gold_sarcasm, NO_ANSWER)
    choice = np.where(known, 2 * chosen_irony + chosen_sarcasm, NO_ANSWER)
    pairs = [counts.confusion(gold, choice, pair) for pair in (0b00, 0b10, 0b11)]
    yield _metric("sarcasm", macro_f1(pairs), outcomes, [sarcasm])


def _sentipolc(outcomes: Outcomes, counts: Counts) -> Iterator[Metric]:
    for name, fields in (("subjectivity", ["subj"]), ("polarity", ["opos", "oneg"]), ("irony", ["iro"])):
        labels = _binary(outcomes, fields)
        yield _metric(name, mean_of([_both_classes(outcomes, x, counts) for x in labels]), outcomes, labels)


def _haspeede(outcomes: Outcomes, counts: Counts) -> Iterator[Metric]:
    formula = macro_f1([counts.confusion(*_one_answer(outcomes), value) for value in (0, 1)])
    yield _metric("haspeede", formula, outcomes, outcomes.labels.labels)


def _gxg(outcomes: Outcomes, counts: Counts) -> Iterator[Metric]:
    gold, choice = _one_answer(outcomes)
    yield _metric("gxg", counts.share(gold == choice, gold != NO_ANSWER), outcomes, outcomes.labels.labels)


def _ilsum(outcomes: Outcomes, counts: Counts) -> Iterator[Metric]:
    labels = _binary(outcomes, _FACTUAL_ERRORS)
    erroneous = np.any([outcomes.of(label)[0] == 1 for label in labels], axis=0)
    for name, scored in (
        ("macro_f1_all", outcomes),
        (
            "macro_f1_erroneous",
            replace(outcomes, gold=np.where(erroneous[:, None], outcomes.gold, NO_ANSWER)),
        ),
    ):
        yield _metric(name, macro_f1([counts.confusion(*scored.of(label), 1) for label in labels]), scored, labels)


TASKS = {
    "absita": Task(_absita, _absita_baseline),
    "ironita": Task(_ironita),
    "haspeede": Task(_haspeede),
    "gxg": Task(_gxg, by="genre"),
    "sentipolc": Task(_sentipolc),
    "ilsum": Task(
        _ilsum,
        lambda outcomes: _always(outcomes, [not x.classes for x in outcomes.labels]),
        shows_baseline=True,
    ),
}


def _metric(name: str, formula: Formula, outcomes: Outcomes, labels: Sequence[Label]) -> Metric:
    annotated = np.any([outcomes.of(label)[0] != NO_ANSWER for label in labels], axis=0)
    return Metric(name, None, formula, int(annotated.sum()))


def _always(outcomes: Outcomes, choice: Sequence[object]) -> Outcomes:
    return replace(outcomes, choice=np.broadcast_to(np.array(choice, np.int32), outcomes.gold.shape))


def _both_classes(outcomes: Outcomes, label: Label, counts: Counts) -> Formula:
    return macro_f1([counts.confusion(*outcomes.of(label), value) for value in (0, 1)])


def _binary(outcomes: Outcomes, names: Sequence[str]) -> list[Label]:
    for name in names:
        if Label(name) not in outcomes.labels:
            raise _unfit(outcomes, f"the binary label {name!r}")
    return list(map(Label, names))


def _ending_in(outcomes: Outcomes, endings: tuple[str, ...]) -> list[Label]:
    labels = [label for label in outcomes.labels if label.name.endswith(endings) and not label.classes]
    if not labels:
        raise _unfit(outcomes, f"binary labels that end in {' or '.join(endings)}")
    return labels


def _one_answer(outcomes: Outcomes) -> tuple[Ints, Ints]:
    """Each record's one two-way label. With a head for each genre or platform, its name may differ."""
    if ((outcomes.gold != NO_ANSWER).sum(axis=1) > 1).any() or any(x.width > 2 for x in outcomes.labels):
        raise _unfit(outcomes, "one two-way label in each record")
    gold, choice = np.max([outcomes.of(label) for label in outcomes.labels], axis=0)
    return gold, choice


def _unfit(outcomes: Outcomes, needed: str) -> VaglioError:
    return VaglioError(
        f"this --task needs {needed}, and the gold has {', '.join(outcomes.labels.names)}; rename them, or drop --task"
    )
