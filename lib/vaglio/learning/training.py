"""The training that all learners share: folds, extra tasks, decisions, and honest out-of-fold predictions."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace

import numpy as np

from vaglio.archive import Archive
from vaglio.arrays import Array, Floats, Ints
from vaglio.errors import UsageError
from vaglio.features.stage import Stage
from vaglio.learning.dataset import Dataset
from vaglio.learning.decision import Decision
from vaglio.learning.folds import Split, group_keys, make_splits
from vaglio.learning.learner import Examples, Learner, Member
from vaglio.learning.model import pack_model
from vaglio.progress import Progress, unreported
from vaglio.records import implications, jsonl
from vaglio.records.labels import Label, LabelSet
from vaglio.records.predictions import IN_TRAINING, choose
from vaglio.workers import ONE_CORE, Workers

_log = logging.getLogger(__name__)
_TOO_FEW_TO_LEARN = 5
_RECORDS_AT_ONCE = 2000


@dataclass(frozen=True)
class TrainingOptions:
    folds: int = 5
    seed: int = 0
    implies: tuple[str, ...] = ()
    paper: bool = False
    """Leave the thresholds untuned, and let the folds vote by majority."""
    group: str | None = None
    teacher: bool = False


@dataclass(frozen=True)
class Trained:
    model: Archive
    dataset: Dataset
    fold: Ints  # [records]: the fold that held each out, or -1
    scores: Floats  # [records, labels.width] from that fold's member
    decisions: list[Decision]
    """For each fold, one that never saw the fold's labels."""

    def records(self) -> Iterator[bytes]:
        """The records in their order, each with its out-of-fold prediction."""
        for start in range(0, len(self.fold), _RECORDS_AT_ONCE):
            block = slice(start, start + _RECORDS_AT_ONCE)
            folds = self.fold[block]
            fields = [
                decision(self.scores[block][folds == n]).fields(f"{self.model.digest}/{n + 1}")
                for n, decision in enumerate(self.decisions)
            ]
            yield b"".join(
                jsonl.extended(line, next(fields[n]) if n >= 0 else {IN_TRAINING: True})
                for line, n in zip(self.dataset.lines[block], folds.tolist(), strict=True)
            )

    def gold_and_choice(self) -> tuple[Ints, Ints]:
        """[held-out records, labels] twice: the targets cut at 0.5, and the out-of-fold choices."""
        labels = self.dataset.labels
        held_out = [self.fold == n for n in range(len(self.decisions))]
        targets = np.concatenate([self.dataset.targets[records] for records in held_out])
        choices = [
            decide(self.scores[records]).choice for decide, records in zip(self.decisions, held_out, strict=True)
        ]
        return choose(labels, targets, np.full(labels.width, 0.5)), np.concatenate(choices)


def train(
    learner: Learner,
    stage: Stage,
    dataset: Dataset,
    options: TrainingOptions,
    *,
    aux: Sequence[Dataset] = (),
    workers: Workers = ONE_CORE,
    progress: Progress = unreported,
) -> Trained:
    labels = dataset.labels
    implications.check_rules(options.implies, labels)
    if options.group and not dataset.keys["group"].any():
        raise UsageError(f"--group {options.group}: no record has this field; check its name")
    order = _canonical_order(dataset)
    keys, targets = dataset.keys[order], dataset.targets[order]
    groups = group_keys(keys["wording"], keys["group"])
    splits = make_splits(groups, targets, options.folds, options.seed)
    _warn_of_thin_labels(labels, targets)
    examples = Examples(dataset.features.take(order), stage.extractor, labels, LabelSet(()), targets, groups)
    extended = splits
    for number, extra in enumerate(aux, 1):
        examples, extended = _with_aux(examples, extended, keys, extra, number)
    fitted = learner.fit(examples, extended, options.seed, workers, progress)
    members = fitted.members

    def decide(records: Ints, scores: Floats, known: Ints) -> Decision:
        positives = np.nansum(targets[known], axis=0)
        return Decision.fit(labels, scores, targets[records], positives, options.implies, tuned=not options.paper)

    fold, scores = np.full(len(order), -1), np.zeros_like(targets)
    decisions = []
    for number, (split, member) in enumerate(zip(splits, members, strict=True)):
        fold[order[split.held_out]], scores[order[split.held_out]] = number, member.held_out_scores
        decisions.append(decide(member.tuned_on, member.tuning_scores, np.concatenate([split.train, split.tune])))
    final = decide(*_unseen_scores(splits, members), np.arange(len(order)))
    report = {"records": len(order), **asdict(options), "aux_records": [len(extra.lines) for extra in aux]}
    report["members"] = [member.report for member in members]
    model = pack_model(learner, stage, fitted, final, options.paper, report)
    return Trained(model, dataset, fold, scores, decisions)


def _canonical_order(dataset: Dataset) -> Ints:
    """An order that depends on the records alone, so that shuffling the input changes nothing."""
    return np.lexsort((*dataset.targets.T, dataset.keys["group"], dataset.keys["text"]))


def _unseen_scores(splits: Sequence[Split], members: Sequence[Member]) -> tuple[Ints, Floats]:
    """The records that a member scored without training on them, and those scores."""
    records, scores = [split.held_out for split in splits], [member.held_out_scores for member in members]
    if len(members) == 1:
        records.append(members[0].tuned_on)
        scores.append(members[0].tuning_scores)
    return np.concatenate(records), np.concatenate(scores)


def _with_aux(
    examples: Examples, splits: Sequence[Split], keys: Array, aux: Dataset, number: int
) -> tuple[Examples, list[Split]]:
    """Add a data set as extra tasks. Its copies of a text that tunes or tests a fold stay out of that fold."""
    order = _canonical_order(aux)
    order = order[~np.isnan(aux.targets[order]).all(axis=1)]
    count, width = examples.targets.shape
    targets = np.full((count + len(order), width + aux.labels.width), np.nan, np.float32)
    targets[:count, :width], targets[count:, width:] = examples.targets, aux.targets[order]
    renamed = (Label(f"aux{number}:{label.name}", label.classes) for label in aux.labels)
    joined = replace(
        examples,
        features=type(examples.features).concatenate([examples.features, aux.features.take(order)]),
        aux_labels=LabelSet((*examples.aux_labels, *renamed)),
        targets=targets,
    )

    def extend(split: Split) -> Split:
        unseen = keys[np.concatenate([split.tune, split.held_out])]
        copies = np.isin(aux.keys["wording"][order], unseen["wording"])
        copies |= np.isin(aux.keys["group"][order], unseen["group"][unseen["group"] != 0])
        return replace(split, train=np.concatenate([split.train, count + np.flatnonzero(~copies)]))

    return joined, list(map(extend, splits))


def _warn_of_thin_labels(labels: LabelSet, targets: Floats) -> None:
    for label, span in labels.spans:
        known = targets[~np.isnan(targets[:, span.start]), span]
        if (known == known[0]).all():
            value = repr(label.classes[known[0].argmax()]) if label.classes else f"{known[0, 0]:g}"
            _log.warning(
                "label %r is %s wherever it is annotated, so there is nothing to learn; "
                "if a blank stood for 0, write 0 (to-jsonl --blank 0)",
                label.name,
                value,
            )
        elif not label.classes and (rarer := min(known.sum(), (1 - known).sum())) < _TOO_FEW_TO_LEARN:
            _log.warning(
                "label %r is %d in only %.0f of %d records, too few to learn it well; add examples",
                label.name,
                known.mean() < 0.5,
                rarer,
                len(known),
            )
