"""The `tag` stage: tokens for a batch of records, made anew wherever they are missing or stale."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

from vaglio import bundled
from vaglio.bundled import Reference
from vaglio.errors import UsageError
from vaglio.records import jsonl
from vaglio.records.jsonl import Record
from vaglio.records.stream import Batch
from vaglio.tagging.language import LanguageWatch
from vaglio.tagging.tagger import Tagger
from vaglio.tagging.tokens import TOKENS_FIELD, TaggedTexts, is_well_formed, text_digest


@dataclass(frozen=True)
class TagOptions:
    """None leaves the choice to the records' earlier stages, and failing those to the default."""

    language: str | None = None
    tagger: Path | None = None
    text_field: str | None = None


class TagStage:
    def __init__(self, tagger: Tagger, text_field: str, *, any_language: bool = False) -> None:
        self.tagger = tagger
        self.text_field = text_field
        self.reference = Reference.to(tagger.archive)
        self._language_watch = None if any_language else LanguageWatch(tagger)

    @classmethod
    def choose(cls, options: TagOptions, first: Record) -> Self:
        """`tag --lang en | featurize` goes on in English: `first` shows what `tag` was told."""
        earlier = tokens if isinstance(tokens := first.get(TOKENS_FIELD), dict) else {}
        used = Reference.from_json(earlier.get("tagger"))
        tagger = None
        if options.tagger:
            tagger = Tagger.open(options.tagger)
            if options.language not in (None, tagger.language):
                raise UsageError(f"{options.tagger} is for {tagger.language}, not {options.language}; drop --lang")
        elif used and (options.language is None or used.location.is_file()):
            tagger = Tagger.open(used.location)
        if tagger is None or options.language not in (None, tagger.language):
            tagger = Tagger.open(bundled.tagger_path(options.language or bundled.DEFAULT_LANGUAGE))
        return cls(tagger, options.text_field or str(earlier.get("field", jsonl.TEXT_FIELD)))

    def check(self, record: Record) -> None:
        jsonl.text_of(record, self.text_field)

    def __call__(self, batch: Batch) -> bytes:
        self._add_tokens([record for record in batch.records if not self._has_fresh_tokens(record)])
        return jsonl.encode_all(batch.records)

    def tagged(self, records: list[Record], *, add_tokens: bool = False) -> TaggedTexts:
        """The records' tokens. With `add_tokens` the records keep them, as if `tag` had run."""
        stale = [record for record in records if not self._has_fresh_tokens(record)]
        if len(stale) == len(records):
            return self._add_tokens(records) if add_tokens else self.from_text(records)
        self._add_tokens(stale)
        return TaggedTexts.from_columns([record[TOKENS_FIELD] for record in records], self.tagger.vocabulary())

    def from_text(self, records: list[Record]) -> TaggedTexts:
        tagged = self.tagger([record[self.text_field] for record in records])
        if self._language_watch:
            self._language_watch(tagged)
        return tagged

    def _add_tokens(self, records: list[Record]) -> TaggedTexts:
        tagged = self.from_text(records)
        origin = {"tagger": asdict(self.reference), "field": self.text_field}
        for record, tokens in zip(records, tagged.columns(), strict=True):
            tokens.update(origin, digest=text_digest(record[self.text_field]))
            record[TOKENS_FIELD] = tokens
        return tagged

    def _has_fresh_tokens(self, record: Record) -> bool:
        tokens: Any = record.get(TOKENS_FIELD)
        return (
            isinstance(tokens, dict)
            and isinstance(tagger := tokens.get("tagger"), dict)
            and tagger.get("digest") == self.reference.digest
            and tokens.get("field") == self.text_field
            and tokens.get("digest") == text_digest(record[self.text_field])
            and is_well_formed(tokens)
        )
