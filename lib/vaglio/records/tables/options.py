"""What the user says of a table."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from vaglio.records.jsonl import TEXT_FIELD

Format = Literal["csv", "tsv", "xlsx", "json", "fasttext", "lines"]


@dataclass(frozen=True)
class TableOptions:
    text: str | None = None
    id: str | None = None
    labels: tuple[str, ...] = ()
    label_list: str | None = None
    needs_text: bool = True
    as_pred: bool = False
    rename: Mapping[str, str] = field(default_factory=dict)
    recode: Mapping[str, str] = field(default_factory=dict)
    blank: str | None = None
    format: Format | None = None
    separator: str | None = None
    quotes: bool = True
    header: bool = True
    sheet: str | None = None
    encoding: str | None = None

    def wanted(self) -> dict[str, str]:
        """The columns that the header must have, each with its option."""
        text = self.text or (TEXT_FIELD if self.needs_text else None)
        named = [(text, "--text"), (self.id, "--id"), (self.label_list, "--label-list")]
        named += [(pattern, "--labels") for pattern in self.labels] + [(old, "--rename") for old in self.rename]
        return {name: option for name, option in reversed(named) if name is not None}
