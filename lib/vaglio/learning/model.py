"""A trained model: one file with everything that takes a text to its prediction."""

from importlib import import_module
from pathlib import Path
from typing import Any, Self

from vaglio.archive import Archive, Meta, damaged, section
from vaglio.errors import VaglioError
from vaglio.features.stage import FeatureStage, Stage
from vaglio.features.windows import WindowStage
from vaglio.learning.decision import Decision
from vaglio.learning.learner import Fitted, Learner, Scorer
from vaglio.lexicons.lexicon import load_lexicon
from vaglio.records.predictions import Answers
from vaglio.records.voting import VotingRule
from vaglio.tagging.stage import TagStage
from vaglio.tagging.tagger import Tagger

KIND = "model"
_SCORERS = {
    "bilstm": ("vaglio.learning.bilstm.scorer", "BiLstmScorer"),
    "encoder": ("vaglio.learning.encoder.scorer", "EncoderScorer"),
    "svm": ("vaglio.learning.svm.scorer", "SvmScorer"),
}
"""A model names a learner, never a module. The scorers are imported on demand to keep start-up short."""


class Model:
    def __init__(self, archive: Archive, text_field: str | None = None, source_field: str | None = None) -> None:
        meta = archive.meta
        if meta["learner"] not in _SCORERS:
            raise VaglioError(f"{archive.origin}: this vaglio has no {meta['learner']!r} learner; upgrade vaglio")
        self.archive = archive
        self.decision = Decision.from_json(meta["decision"])
        self.labels = self.decision.labels
        self.rule = VotingRule(majority=meta["majority"])
        self.stage = _stage_of(archive, text_field, source_field)
        members = [section(archive.arrays, f"member{n}") for n in range(meta["members"])]
        module, name = _SCORERS[meta["learner"]]
        self.scorer: Scorer = getattr(import_module(module), name)(
            meta["settings"], self.labels, self.stage.extractor, members, section(archive.arrays, "shared")
        )

    @classmethod
    def open(cls, path: Path, text_field: str | None = None, source_field: str | None = None) -> Self:
        archive = Archive.open(path, KIND)
        try:
            return cls(archive, text_field, source_field)
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise damaged(archive.origin) from error

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.archive, self.stage.tags.text_field, self.stage.source_field)

    def members(self, features: Any) -> list[Answers]:
        return [self.decision(scores) for scores in self.scorer(features)]


def _stage_of(archive: Archive, text_field: str | None, source_field: str | None) -> Stage:
    recipe = archive.meta["recipe"]
    tags = TagStage(Tagger(archive.part("tagger")), text_field or recipe["field"])
    encoder = None
    if "encoder" in recipe:
        from vaglio.features.encoder import Encoder

        encoder = Encoder.stored(archive.part("encoder"), recipe["encoder"])
        if recipe["shape"] == WindowStage.shape:
            return WindowStage(tags, encoder)
    lexicons = {name: load_lexicon(archive.part(f"lexicon/{name}")) for name in recipe["lexicons"]}
    source_field = recipe["source_field"] and (source_field or recipe["source_field"])
    return FeatureStage(recipe["shape"], tags, lexicons, recipe["without"], source_field, encoder)


def pack_model(
    learner: Learner,
    stage: Stage,
    fitted: Fitted,
    decision: Decision,
    majority: bool,
    training: Meta,
) -> Archive:
    """The tagger and lexicons go in whole, and their paths stay out: the model needs no other file."""
    members = [fitted.soup.weights] if fitted.soup else [member.weights for member in fitted.members]
    meta: Meta = {
        "learner": learner.name,
        "settings": learner.settings(),
        "members": len(members),
        "majority": majority,
        "decision": decision.to_json(),
        "recipe": {
            "shape": stage.shape,
            "field": stage.tags.text_field,
            "source_field": stage.source_field,
            "without": stage.without,
            "lexicons": list(stage.lexicons),
        },
        "training": training,
    }
    arrays = {"tagger": stage.tags.tagger.archive.content}
    arrays |= {f"lexicon/{name}": lexicon.archive.content for name, lexicon in stage.lexicons.items()}
    if stage.encoder:
        meta["recipe"]["encoder"] = Path(stage.encoder.name).name
        arrays["encoder"] = (fitted.soup.encoder if fitted.soup else stage.encoder.archive).content
    folders = {"shared": fitted.shared} | {f"member{n}": weights for n, weights in enumerate(members)}
    arrays |= {f"{folder}/{name}": array for folder, weights in folders.items() for name, array in weights.items()}
    return Archive.pack(KIND, meta, arrays)
