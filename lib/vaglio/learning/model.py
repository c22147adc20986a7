"""A trained model: one file with everything that takes a text to its prediction."""

from importlib import import_module
from pathlib import Path
from typing import Any, Self

from vaglio.archive import Archive, Meta, damaged, section
from vaglio.errors import VaglioError
from vaglio.features.stage import FeatureStage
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
    "svm": ("vaglio.learning.svm.scorer", "SvmScorer"),
}
"""A model names a learner, never a module. The scorers are imported on demand to keep start-up short."""


class Model:
    def __init__(self, archive: Archive, text_field: str | None = None, source_field: str | None = None) -> None:
        meta, recipe = archive.meta, archive.meta["recipe"]
        if meta["learner"] not in _SCORERS:
            raise VaglioError(f"{archive.origin}: this vaglio has no {meta['learner']!r} learner; upgrade vaglio")
        self.archive = archive
        self.decision = Decision.from_json(meta["decision"])
        self.labels = self.decision.labels
        self.rule = VotingRule(majority=meta["majority"])
        tags = TagStage(Tagger(archive.part("tagger")), text_field or recipe["field"])
        lexicons = {name: load_lexicon(archive.part(f"lexicon/{name}")) for name in recipe["lexicons"]}
        source_field = recipe["source_field"] and (source_field or recipe["source_field"])
        encoder = None
        if "encoder" in recipe:
            from vaglio.features.encoder import Encoder

            encoder = Encoder(archive.part("encoder"), recipe["encoder"])
        self.stage = FeatureStage(recipe["shape"], tags, lexicons, recipe["without"], source_field, encoder)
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


def pack_model(
    learner: Learner,
    stage: FeatureStage,
    fitted: Fitted,
    decision: Decision,
    majority: bool,
    training: Meta,
) -> Archive:
    """The tagger and lexicons go in whole, and their paths stay out: the model needs no other file."""
    meta: Meta = {
        "learner": learner.name,
        "settings": learner.settings(),
        "members": len(fitted.members),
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
        arrays["encoder"] = stage.encoder.archive.content
    folders = {"shared": fitted.shared} | {f"member{n}": member.weights for n, member in enumerate(fitted.members)}
    arrays |= {f"{folder}/{name}": array for folder, weights in folders.items() for name, array in weights.items()}
    return Archive.pack(KIND, meta, arrays)
