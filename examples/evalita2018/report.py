"""The published figures beside ours, in Markdown: report.py WORK [TABLE]..."""

import json
import sys
import tomllib
from pathlib import Path
from statistics import mean
from typing import Any

TABLES = tomllib.loads(Path(__file__).with_name("published.toml").read_text())["table"]


def measured(work: Path, table: dict[str, Any], row: str, column: str) -> list[float] | None:
    """The value and its interval. Of several runs or folds, the means; None until all of them have run."""
    runs = [f"{row}-{n}" for n in range(1, 6)] if row == "no-kfold" else [row]
    paths = [work / f"{name.format(row=run, column=column)}.score" for name in table["scores"] for run in runs]
    if not all(path.exists() for path in paths):
        return None
    lines = [json.loads(line) for path in paths for line in path.read_text().splitlines()]
    found = [line for line in lines if line["metric"] == table.get("metric", column) and not line.get("group")]
    return [mean(line[key] for line in found) for key in ("value", "low", "high")]


def cell(published: float, ours: list[float] | None) -> str:
    text = "**{:.3f}** ({:.3f}–{:.3f})".format(*ours) if ours else "not run"
    return f"{published:.3f} / {text}".replace("0.", ".")


def main() -> None:
    for table in TABLES:
        if table["name"] in sys.argv[2:] or not sys.argv[2:]:
            columns = table["columns"]
            print(f"### {table['title']}\n\n| Published / ours | {' | '.join(columns)} |\n|---|{'---|' * len(columns)}")
            for row, figures in table["rows"].items():
                ours = (measured(Path(sys.argv[1]), table, row, column) for column in columns)
                print(f"| {row} | {' | '.join(map(cell, figures, ours, strict=True))} |")
            print()


if __name__ == "__main__":
    main()
