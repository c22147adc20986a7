"""The taggers and lexicons that come with the package, and how a record refers to any tagger or lexicon."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from vaglio.archive import Archive
from vaglio.errors import UsageError, VaglioError

FOLDER = Path(__file__).resolve().parent / "resources"
DEFAULT_LANGUAGE = "it"
LANGUAGES = ("it", "en")
_PREFIX = "bundled:"


def tagger_path(language: str) -> Path:
    if language not in LANGUAGES:
        raise UsageError(
            f"no tagger is bundled for --lang {language}; use {' or '.join(LANGUAGES)}, "
            "or make one with train-tagger and name it with --tagger"
        )
    return FOLDER / f"{language}.tagger"


def lexicon_paths(language: str) -> list[Path]:
    return sorted(FOLDER.glob(f"{language}-*.lexicon")) if language in LANGUAGES else []


@dataclass(frozen=True)
class Reference:
    """A stored file and what it held. A bundled one is named so that any installation finds it."""

    path: str
    digest: str

    @classmethod
    def to(cls, archive: Archive) -> Self:
        path = Path(archive.origin).absolute()
        return cls(_PREFIX + path.name if path.parent == FOLDER else str(path), archive.digest)

    @classmethod
    def from_json(cls, value: Any) -> Self | None:
        match value:
            case {"path": str(path), "digest": str(digest)}:
                return cls(path, digest)
        return None

    @property
    def location(self) -> Path:
        return FOLDER / self.path.removeprefix(_PREFIX) if self.path.startswith(_PREFIX) else Path(self.path)

    def open(self, kind: str) -> Archive:
        archive = Archive.open(self.location, kind)
        if archive.digest != self.digest:
            raise VaglioError(f"{self.location}: has changed since the features were made; run featurize again")
        return archive
