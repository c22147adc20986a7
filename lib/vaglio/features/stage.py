"""The `featurize` stage, and the recipe by which later stages know how the features were made."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Protocol, Self

import orjson
import xxhash

from vaglio import bundled
from vaglio.arrays import Ints, distinct
from vaglio.bundled import Reference
from vaglio.errors import BadRecordError, UsageError, VaglioError
from vaglio.features.token_vectors import TokenVectors
from vaglio.features.windows import WindowStage
from vaglio.lexicons import lexicon
from vaglio.lexicons.lexicon import Lexicon
from vaglio.records import jsonl
from vaglio.records.jsonl import Record
from vaglio.records.stream import Batch
from vaglio.tagging import tagger
from vaglio.tagging.stage import TagOptions, TagStage
from vaglio.tagging.tokens import Sources, TaggedTexts, text_digest

if TYPE_CHECKING:
    from vaglio.features.encoder import Encoder

FEATURES_FIELD = "features"
BUNDLED = "bundled"
"""As a `--lexicon`, all the bundled lexicons of the language."""
_LAYOUT = 1

Shape = Literal["2d", "3d"]


class Features(Protocol):
    """The features of some texts."""

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        """In the compact form that a training set is kept in."""

    def take(self, texts: Ints) -> Self: ...
    def __len__(self) -> int: ...


class Extractor(Protocol):
    GROUPS: ClassVar[tuple[str, ...]]

    def __call__(self, tagged: TaggedTexts) -> Any: ...
    def encode(self, features: Any) -> Iterator[Any]: ...
    def decode(self, encoded: Sequence[Any]) -> Any: ...
    def readable(self, tagged: TaggedTexts) -> Iterator[dict[str, Any]]: ...


def _extractor(
    shape: Shape, lexicons: dict[str, Lexicon], without: Collection[str], paired: bool, encoder: Encoder | None = None
) -> Extractor:
    if shape == "3d":
        if paired:
            raise UsageError("--source-field adds features to --2d only; use train-svm")
        return TokenVectors(lexicons, without, encoder)
    from vaglio.features.text.vectors import TextVectors

    return TextVectors(lexicons, without, paired, encoder)


@dataclass(frozen=True)
class FeatureOptions:
    tagging: TagOptions = field(default_factory=TagOptions)
    lexicons: tuple[str, ...] = ()
    without: tuple[str, ...] = ()
    source_field: str | None = None
    encoder: str | None = None


class FeatureStage:
    def __init__(
        self,
        shape: Shape,
        tags: TagStage,
        lexicons: dict[str, Lexicon],
        without: Collection[str],
        source_field: str | None,
        encoder: Encoder | None = None,
    ) -> None:
        self.shape = shape
        self.tags = tags
        self.lexicons = lexicons
        self.without = sorted(set(without))
        self.source_field = source_field
        self.encoder = encoder
        self.extractor = _extractor(shape, lexicons, self.without, source_field is not None, encoder)
        digests = [tags.reference.digest, *(lexicon.archive.digest for lexicon in lexicons.values())]
        ingredients = [
            _LAYOUT,
            shape,
            tags.text_field,
            source_field,
            self.without,
            digests,
            encoder and encoder.archive.digest,
        ]
        self.digest = xxhash.xxh3_64_hexdigest(orjson.dumps(ingredients))

    @classmethod
    def choose(cls, shape: Shape, options: FeatureOptions, first: Record) -> Self:
        """The stage that the options ask for. The tagger and the text field follow `first` unless they are set."""
        tags = TagStage.choose(options.tagging, first)
        return cls(
            shape, tags, *cls._ingredients(shape, options, tags), options.source_field, _pretrained(options.encoder)
        )

    @staticmethod
    def _ingredients(shape: Shape, options: FeatureOptions, tags: TagStage) -> tuple[dict[str, Lexicon], list[str]]:
        """The lexicons that are kept, and the groups that are dropped."""
        lexicons = _open_lexicons(options.lexicons or (BUNDLED,), tags.tagger.language)
        groups = _extractor(shape, {}, (), paired=False).GROUPS
        without = [name.strip() for names in options.without for name in names.split(",")]
        for name in without:
            if name not in (*groups, *lexicons):
                raise UsageError(
                    f"--without {name}: no such group or lexicon; choose from {', '.join((*groups, *lexicons))}"
                )
        kept = {name: found for name, found in lexicons.items() if name not in without}
        return kept, [name for name in without if name in groups]

    @classmethod
    def continuing(cls, shape: Shape, options: FeatureOptions, first: Record) -> Self:
        """For a trainer: the stage that made the features of `first`, or `choose` if it has none."""
        match _recipe_of(first):
            case None:
                return cls.choose(shape, options, first)
            case {"shape": str(found)} if found != shape:
                raise VaglioError(
                    f"the records have --{found} features, and this trainer needs --{shape}; change featurize"
                )
            case recipe:
                stage = cls._from_recipe(shape, recipe)
        if not stage._agrees_with(options):
            raise UsageError("the records were featurized with other options; give the options to featurize alone")
        return stage

    @classmethod
    def _from_recipe(cls, shape: Shape, recipe: dict[str, Any]) -> Self:
        try:
            tags = TagStage(tagger.Tagger(Reference(**recipe["tagger"]).open(tagger.KIND)), recipe["field"])
            lexicons = {
                entry["name"]: lexicon.load_lexicon(Reference(entry["path"], entry["digest"]).open(lexicon.KIND))
                for entry in recipe["lexicons"]
            }
            stage = cls(
                shape, tags, lexicons, recipe["without"], recipe["source_field"], _pretrained(recipe["encoder"])
            )
        except AttributeError, KeyError, TypeError:
            stage = None
        if stage is None or stage.digest != recipe.get("digest"):
            raise VaglioError("the features were edited, or made by another release; run featurize again")
        return stage

    def _agrees_with(self, options: FeatureOptions) -> bool:
        asked = options.tagging
        if (
            asked.language not in (None, self.tags.tagger.language)
            or asked.text_field not in (None, self.tags.text_field)
            or options.source_field not in (None, self.source_field)
            or (options.encoder and not (self.encoder and self.encoder.is_named(options.encoder)))
            or (asked.tagger and tagger.Tagger.open(asked.tagger).archive.digest != self.tags.reference.digest)
        ):
            return False
        if not (options.lexicons or options.without):
            return True
        ingredients = self._ingredients(self.shape, options, self.tags)
        return FeatureStage(self.shape, self.tags, *ingredients, self.source_field, self.encoder).digest == self.digest

    def recipe(self) -> dict[str, Any]:
        return {
            "shape": self.shape,
            "digest": self.digest,
            "field": self.tags.text_field,
            "source_field": self.source_field,
            "without": self.without,
            "encoder": self.encoder and self.encoder.name,
            "tagger": asdict(self.tags.reference),
            "lexicons": [{"name": name, **asdict(Reference.to(x.archive))} for name, x in self.lexicons.items()],
        }

    def __call__(self, batch: Batch, *, readable: bool = False) -> bytes:
        tagged = self.with_sources(self.tags.tagged(batch.records, add_tokens=True), batch.records)
        recipe = orjson.Fragment(orjson.dumps(self.recipe()))
        key = "values" if readable else "packed"
        contents = self.extractor.readable(tagged) if readable else self.extractor.encode(self.extractor(tagged))
        for record, content in zip(batch.records, contents, strict=True):
            record[FEATURES_FIELD] = {"recipe": recipe, "digest": self._text_digest(record), key: content}
        return jsonl.encode_all(batch.records)

    def with_sources(self, tagged: TaggedTexts, records: list[Record]) -> TaggedTexts:
        if self.source_field is None:
            return tagged
        sources, of_text = distinct([record[self.source_field] for record in records])
        return replace(tagged, sources=Sources(self.tags.tagger(sources), of_text))

    def check_texts(self, record: Record) -> None:
        self.tags.check(record)
        if self.source_field is not None:
            jsonl.text_of(record, self.source_field, "--source-field")

    def check(self, record: Record) -> None:
        """For a trainer: the record has its texts, and no features of another recipe."""
        self.check_texts(record)
        if (recipe := _recipe_of(record)) is not None and recipe.get("digest") != self.digest:
            raise BadRecordError(
                "the features have another recipe than the first record's; featurize all records alike"
            )

    def features(self, records: list[Record]) -> Features:
        """Of records that passed `check`: those that they carry, or new ones if any is missing or stale."""
        try:
            if all(record[FEATURES_FIELD]["digest"] == self._text_digest(record) for record in records):
                return self.extractor.decode([record[FEATURES_FIELD]["packed"] for record in records])  # type: ignore[no-any-return]
        except KeyError, TypeError, ValueError:
            pass
        features: Features = self.extractor(self.with_sources(self.tags.tagged(records), records))
        return features.concatenate([features])

    def _text_digest(self, record: Record) -> str:
        return "".join(text_digest(record[name]) for name in (self.tags.text_field, self.source_field) if name)


Stage = FeatureStage | WindowStage
"""What a trainer or a model makes its features with."""


def _recipe_of(record: Record) -> dict[str, Any] | None:
    match record.get(FEATURES_FIELD):
        case {"recipe": dict(recipe)}:
            return recipe
    return None


def _pretrained(name: str | None) -> Encoder | None:
    if name is None:
        return None
    from vaglio.features.encoder import Encoder

    return Encoder.pretrained(name)


def _open_lexicons(names: Sequence[str], language: str) -> dict[str, Lexicon]:
    """Each lexicon once, under its file's name without the ending."""
    paths = [path for name in names for path in (bundled.lexicon_paths(language) if name == BUNDLED else [Path(name)])]
    if not paths:
        raise UsageError(
            f"no lexicons are bundled for {language!r}; make some with build-lexicon and name them with --lexicon"
        )
    lexicons: dict[str, Lexicon] = {}
    for path in paths:
        opened = lexicon.open_lexicon(path)
        if all(opened.archive.digest != other.archive.digest for other in lexicons.values()):
            lexicons[f"{path.stem}-{len(lexicons) + 1}" if path.stem in lexicons else path.stem] = opened
    return lexicons
