"""The labels that the judge is asked about, each with its description."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from vaglio import files
from vaglio.errors import UsageError, excerpt
from vaglio.records.typed import twins_among

_FORM = 'write a [labels] table with lines like: refund = "The customer asks for money back."'


@dataclass(frozen=True)
class Rubric:
    labels: dict[str, str]
    instructions: str = "You label texts."

    @classmethod
    def load(cls, path: Path) -> Self:
        """A label is `name = "description"`, or a table with a `description` and, in a list, a `name`."""
        settings = files.read_toml(path)
        keys = {key.lower(): key for key in settings}
        instructions = settings.pop(keys.get("instructions", ""), cls.instructions)
        listed = settings.pop(keys["labels"]) if "labels" in keys else settings
        if listed is not settings and settings:
            raise UsageError(f"{path}: {next(iter(settings))!r} is neither 'instructions' nor 'labels'; {_FORM}")
        if not isinstance(instructions, str) or not isinstance(listed, dict | list) or not listed:
            raise UsageError(f"{path}: is not a rubric; {_FORM}")
        labels: dict[str, str] = {}
        for entry in listed.items() if isinstance(listed, dict) else listed:
            match entry:
                case (str(name), str(text)) | {"name": str(name), "description": str(text)} if text.strip():
                    pass
                case (str(name), {"description": str(text), **rest}) if text.strip() and not rest:
                    pass
                case _:
                    raise UsageError(f"{path}: {excerpt(entry)} is not a label with its description; {_FORM}")
            if name.lower() == "instructions":  # TOML puts whatever follows [labels] inside it.
                instructions = text
            elif not name.strip() or name.strip() in labels or twins_among([*labels, name.strip()]):
                raise UsageError(f"{path}: the label {name!r} is blank or stands twice; rename it")
            else:
                labels[name.strip()] = text.strip()
        if not labels:
            raise UsageError(f"{path}: has no labels; {_FORM}")
        return cls(labels, instructions.strip())


FACTUAL_ERRORS = Rubric(
    {
        "misrepresentation": "The summary leaves a false impression of what the article reports: it overstates or "
        "plays down a point, or slants the facts.",
        "fabrication": "The summary states an event, a fact or a source that has no basis in the article.",
        "false_attribution": "The summary credits a statement, an idea or a deed to a person or group other than "
        "the one in the article.",
        "incorrect_quantities": "A number, amount, measurement or statistic in the summary differs from the article's.",
    },
    "You check a summary for factual errors against its article. Go by the article alone. "
    "To leave something out, or to say it in other words, is not an error.",
)
