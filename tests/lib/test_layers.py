import ast

from support import ROOT

STAGES = ["records", "tagging", "lexicons", "features", "learning", "judging", "evaluation"]


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_imports_point_to_earlier_stages_and_never_to_the_commands():
    paths = [path for stage in STAGES for path in (ROOT / "lib/vaglio" / stage).rglob("*.py")]
    assert len(paths) > 50
    for path in paths:
        stage = path.relative_to(ROOT / "lib/vaglio").parts[0]
        later = [f"vaglio.{name}" for name in STAGES[STAGES.index(stage) + 1 :]]
        assert [name for name in imports_of(path) if name.startswith(("typer", "vaglio_tools", *later))] == [], path
