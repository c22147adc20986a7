"""`predict --explain`: what moved each decision most, in log-odds towards yes, or towards the chosen class.

A word's effect is how much the score falls when the word is taken out, which any learner can answer.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from vaglio.arrays import Floats, Ints, blocks_of, bounds_of, cut_runs, distinct, owners, ranges
from vaglio.learning.model import Model
from vaglio.records.jsonl import Record
from vaglio.records.labels import Label
from vaglio.tagging.tokens import TaggedTexts

_LISTED = 5
_LONGEST_PIECE = 100
"""A longer text is explained piece by piece, or the work would grow with the square of its length."""
_TOKENS_AT_ONCE = 50_000
_SMALLEST_EFFECT = 0.005


class _Effects(NamedTuple):
    """Of one text under one model."""

    names: Callable[[int], str]  # of a row of `values`
    values: Floats  # [words or features, labels.width]


def explanations(models: Sequence[Model], tagged: Sequence[TaggedTexts], preds: Sequence[Record]) -> Iterator[Record]:
    """For each text, each label's `words`, and with an SVM its `features`. Several models' effects are averaged."""
    found: list[tuple[str, Model, Iterator[_Effects]]] = []
    for model, texts in zip(models, tagged, strict=True):
        found.append(("word", model, _word_effects(model, texts)))
        if contributions := getattr(model.scorer, "contributions", None):
            found.append(("feature", model, map(_Effects._make, contributions(texts))))
    for pred in preds:
        sums: dict[str, dict[str, list[dict[str, float]]]] = {name: {} for name in pred}
        for kind, model, effects in found:
            for label, strongest in _strongest(
                model, next(effects), pred, everything=kind == "word" and len(models) > 1
            ):
                sums[label].setdefault(kind, []).append(strongest)
        yield {
            label: {f"{kind}s": _listed(kind, each) for kind, each in kinds.items()} for label, kinds in sums.items()
        }


def _word_effects(model: Model, tagged: TaggedTexts) -> Iterator[_Effects]:
    """Every occurrence of a word in a piece is taken out at once: one of two would not be missed."""
    forms, form = distinct([word.form.lower() for word in tagged.words])
    pieces = cut_runs(tagged.bounds, _LONGEST_PIECE)
    token_form = form[tagged.word]
    piece, omitted = np.divmod(np.unique(owners(pieces) * len(forms) + token_form), max(1, len(forms)))
    whole = _scores_without(model, tagged, token_form, pieces, np.arange(len(pieces) - 1), np.full(len(pieces) - 1, -1))
    effects = whole[piece] - _scores_without(model, tagged, token_form, pieces, piece, omitted)
    for start, end in pairwise(np.searchsorted(pieces[piece], tagged.bounds).tolist()):
        yield _Effects([forms[n] for n in omitted[start:end].tolist()].__getitem__, effects[start:end])


def _scores_without(model: Model, tagged: TaggedTexts, form: Ints, pieces: Ints, piece: Ints, omitted: Ints) -> Floats:
    """[trials, labels.width]: the members' mean score for each `piece` without the tokens of its `omitted` form."""
    lengths = np.diff(pieces)[piece]
    scores = np.empty((len(piece), model.labels.width), np.float32)
    for trials in blocks_of(lengths, _TOKENS_AT_ONCE):
        tokens, trial = ranges(pieces[piece[trials]], lengths[trials]), owners(bounds_of(lengths[trials]))
        kept = form[tokens] != omitted[trials][trial]
        origins = np.searchsorted(tagged.bounds[1:-1], pieces[piece[trials]], "right")
        texts = tagged.select(tokens[kept], bounds_of(np.bincount(trial[kept], minlength=len(trials))), origins)
        scores[trials] = model.scorer(model.stage.extractor(texts)).mean(axis=0)
    return scores


def _strongest(
    model: Model, effects: _Effects, pred: Record, *, everything: bool
) -> Iterator[tuple[str, dict[str, float]]]:
    values = effects.values * model.decision.calibration.slope
    for label, span in model.labels.spans:
        towards = _towards(label, values[:, span], pred[label.name])
        order = np.argsort(-np.abs(towards), kind="stable")[: None if everything else 3 * _LISTED]
        # A word in several pieces keeps its strongest effect.
        yield label.name, {effects.names(row): float(towards[row]) for row in order[::-1].tolist()}


def _towards(label: Label, values: Floats, answer: object) -> Floats:
    """For a class, against the mean of the others."""
    if answer not in label.classes or label.width == 1:
        return values[:, 0] * (not label.classes)
    chosen = values[:, label.classes.index(str(answer))]
    against: Floats = chosen - (values.sum(axis=1) - chosen) / (label.width - 1)
    return against


def _listed(kind: str, each: list[dict[str, float]]) -> list[Record]:
    means = {name: sum(own.get(name, 0) for own in each) / len(each) for own in each for name in own}
    ranked = sorted(means.items(), key=lambda pair: (-abs(pair[1]), pair[0]))[:_LISTED]
    return [{kind: name, "effect": round(effect, 2)} for name, effect in ranked if abs(effect) >= _SMALLEST_EFFECT]
