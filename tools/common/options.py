"""The options of the early stages. A later command takes them too, since it runs those stages when it must."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from vaglio.errors import UsageError

if TYPE_CHECKING:
    from vaglio.features.stage import FeatureOptions, FeatureStage, Shape
    from vaglio.records.jsonl import Record
    from vaglio.tagging.stage import TagOptions

TextField = Annotated[str | None, typer.Option(metavar="NAME", help="The field that holds the text. By default, text.")]
Implies = Annotated[
    list[str] | None,
    typer.Option(metavar="LEFT=RIGHT", help="LEFT is 0 whenever RIGHT is, as in '*_positive=*_presence'; repeat it."),
]


@dataclass(frozen=True)
class Tagging:
    lang: Annotated[
        str | None, typer.Option(metavar="CODE", help="The bundled resources to use: it (the default) or en.")
    ] = None
    tagger: Annotated[Path | None, typer.Option(metavar="FILE", help="A tagger made by train-tagger.")] = None
    text_field: TextField = None

    def tag_options(self) -> TagOptions:
        from vaglio.tagging.stage import TagOptions

        return TagOptions(self.lang and self.lang.lower(), self.tagger, self.text_field)

    @property
    def resources(self) -> list[Path | None]:
        return [self.tagger]


@dataclass(frozen=True)
class Featurizing(Tagging):
    lexicon: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FILE",
            help="A lexicon of any kind; repeat it. Without any, the bundled ones are used; "
            "`--lexicon bundled` keeps them beside yours.",
        ),
    ] = None
    without: Annotated[
        list[str] | None,
        typer.Option(metavar="GROUP", help="Drop a group of features, or a lexicon by name; repeat it."),
    ] = None
    source_field: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="For --2d: the text's source, such as a summary's article, to compare with."),
    ] = None
    encoder: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="Add the vectors of a frozen Hugging Face encoder, or of one in a folder. Needs the [encoder] extra.",
        ),
    ] = None

    def feature_options(self) -> FeatureOptions:
        from vaglio.features.stage import FeatureOptions

        return FeatureOptions(
            self.tag_options(), tuple(self.lexicon or ()), tuple(self.without or ()), self.source_field, self.encoder
        )

    def continuing(self, shape: Shape) -> Callable[[Record], FeatureStage]:
        from vaglio.features.stage import FeatureStage

        return partial(FeatureStage.continuing, shape, self.feature_options())

    @property
    def resources(self) -> list[Path | None]:
        return [*super().resources, *map(Path, self.lexicon or ())]


def comma_separated(values: list[str] | None) -> tuple[str, ...]:
    return tuple(filter(None, (part.strip() for value in values or () for part in value.split(","))))


def pairs(option: str, values: list[str] | None) -> dict[str, str]:
    for value in values or ():
        if "=" not in value:
            raise UsageError(f"{option} {value!r} is not OLD=NEW; write it with an equals sign")
    return {old: new.strip() for old, _, new in (value.rpartition("=") for value in values or ())}


def one_character(separator: str) -> str:
    mark = "\t" if separator.lower() in ("tab", "\\t") else separator
    if len(mark) != 1 or mark in '"\r\n':
        raise UsageError(f"--separator {separator!r} cannot separate cells; give one character, or tab")
    return mark
