"""The commands of the README and the tutorial run, and print what those pages show."""

import re
import subprocess
import sys

import pytest

from support import ENVIRONMENT, ROOT, USERS_PATH


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.DOTALL | re.MULTILINE)


def run_page(page, folder):
    """`make` is left out: it would run these tests."""
    (folder / "examples").symlink_to(ROOT / "examples")
    printed, compared = "", 0
    for language, code in blocks(page):
        if language != "sh":
            assert printed.endswith(code)
            compared += 1
        elif not code.startswith("make "):
            arguments = ["bash", "-euo", "pipefail", "-c", code]
            printed = subprocess.check_output(arguments, cwd=folder, env=ENVIRONMENT | {"PATH": USERS_PATH}, text=True)
    assert compared


def test_the_readme_and_the_python_example(tmp_path):
    run_page("README.md", tmp_path)
    ((_, code),) = blocks("docs/python.md")
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=ENVIRONMENT, text=True)
    assert "'staff_negative': 1" in printed


def test_the_tutorial(tmp_path):
    run_page("docs/tutorial.md", tmp_path)


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("examples/*/README.md")], ids=str
)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
