"""Combining the answers of several voters: the folds of one model, several models, or samples of an LLM."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vaglio.arrays import Floats, Ints
from vaglio.records.columns import one_hot
from vaglio.records.labels import Label, LabelSet
from vaglio.records.predictions import NO_ANSWER, Answers, choose, settled


@dataclass(frozen=True)
class VotingRule:
    """By default, the mean probability is held against the mean threshold."""

    majority: bool = False
    at_least: int | None = None
    weights: tuple[float, ...] | None = None

    def fault_with(self, voters: int) -> str | None:
        if self.weights and len(self.weights) != voters:
            return f"--weights has {len(self.weights)} numbers for {voters} voters; give one for each"
        if (self.at_least or 0) > (votes := sum(self.weights or [1] * voters)):
            return f"--at-least {self.at_least} cannot be met by {votes:g} votes; lower it"
        return None


def combine(voters: Sequence[Answers], rule: VotingRule, implies: Sequence[str] = ()) -> Answers:
    """The voters share one `LabelSet`. One with no answer abstains; one with no probability is sure."""
    labels = voters[0].labels
    choices = np.stack([voter.choice for voter in voters])
    label_of = np.repeat(np.arange(len(labels)), [label.width for label in labels])
    weights = np.array(rule.weights or [1.0] * len(voters))[:, None, None] * (choices != NO_ANSWER)
    prob, threshold = (
        np.stack([np.broadcast_to(getattr(voter, name), voter.prob.shape) for voter in voters])
        for name in ("prob", "threshold")
    )
    if np.isnan(prob).any():
        prob = np.where(np.isnan(prob), [certainties(labels, choice) for choice in choices], prob)
    prob, threshold = (_weighted_mean(numbers, weights[:, :, label_of]) for numbers in (prob, threshold))
    choice = choose(labels, prob, threshold)
    if rule.majority or rule.at_least is not None:
        for index, (label, span) in enumerate(labels.spans):
            support = _support(label, prob[:, span], threshold[:, span], choice[:, index])
            counted = _counted(choices[:, :, index], weights[:, :, index], support, label, rule.at_least)
            choice[:, index] = np.where(choice[:, index] == NO_ANSWER, NO_ANSWER, counted)
    if len(threshold) and (threshold == threshold[0]).all():
        threshold = threshold[0]
    rules = dict.fromkeys([*(rule for voter in voters for rule in voter.implies), *implies])
    return settled(labels, prob, threshold, choice, list(rules))


def certainties(labels: LabelSet, choice: Ints) -> Floats:
    """[records, labels.width]: the choices as probabilities of 0 and 1."""
    return np.hstack([one_hot(choice[:, index], label) for index, label in enumerate(labels)])


def aligned(answers: Answers, labels: LabelSet) -> Answers:
    """The answers over more labels and classes, with no answer for a label that they lack."""
    if answers.labels == labels:
        return answers
    prob = np.full((len(answers.prob), labels.width), np.nan)
    threshold = np.full(labels.width, 0.5)
    choice = np.full((len(prob), len(labels)), NO_ANSWER)
    for index, (label, span) in enumerate(answers.labels.spans):
        wider_index = labels.names.index(label.name)
        wider, wider_span = labels.spans[wider_index]
        codes = np.array([wider.classes.index(name) for name in label.classes] or [0])
        prob[:, wider_span], threshold[wider_span] = 0, 1 / wider.width
        prob[:, wider_span.start + codes] = answers.prob[:, span]
        threshold[wider_span.start + codes] = answers.threshold[span]
        choice[:, wider_index] = codes[answers.choice[:, index]] if label.classes else answers.choice[:, index]
    return Answers(labels, prob, threshold, choice, answers.implies)


def _weighted_mean(numbers: Floats, weights: Floats) -> Floats:
    total = weights.sum(axis=0)
    mean: Floats = (np.where(weights > 0, numbers, 0) * weights).sum(axis=0) / np.where(total > 0, total, np.nan)
    return mean


def _support(label: Label, prob: Floats, threshold: Floats, choice: Ints) -> Floats:
    """[records, outcomes]: how the default rule ranks the outcomes, which settles a tie."""
    if label.classes:
        return np.nan_to_num(prob / threshold)
    return np.eye(2)[choice]


def _counted(choices: Ints, weights: Floats, support: Floats, label: Label, at_least: int | None) -> Ints:
    """The outcome with most votes. `at_least` asks that many for a yes, or for the winning class."""
    tally = (weights[:, :, None] * (choices[:, :, None] == np.arange(support.shape[1]))).sum(axis=0).round(9)
    if at_least is not None and not label.classes:
        return np.where(tally[:, 1] >= at_least, 1, 0)
    winner: Ints = np.where(tally == tally.max(axis=1, keepdims=True), support, -1).argmax(axis=1)
    return np.where(tally.max(axis=1) >= (at_least or 0), winner, NO_ANSWER)
