import csv
from html.parser import HTMLParser

import pytest

from support import DATA, failure, needs_data, run, written

HOSTILE = '</td><script>alert("x")</script><img src=x>'
RECORDS = [
    {"text": HOSTILE, "labels": {HOSTILE: n % 2}, "pred": {HOSTILE: int(n > 2)}, "prob": {HOSTILE: n / 10}}
    for n in range(10)
]


def overall(*arguments, **options):
    lines = run("score", *arguments, **options).records
    return {(x["metric"], x.get("group")): round(x["value"], 4) for x in lines if x["label"] is None}


def test_fail_under_gates(tmp_path):
    run("score", "--fail-under", "accuracy=0.6", stdin=RECORDS)
    assert "accuracy is 0.6" in failure("score", "--fail-under", "accuracy=0.61", "-o", tmp_path / "s", stdin=RECORDS)
    assert not (tmp_path / "s").exists()
    assert "no such metric" in failure("score", "--fail-under", "f2=0.1", stdin=RECORDS, status=2)


def test_the_page_stands_alone_and_text_stays_text(tmp_path):
    run("score", "--html", tmp_path / "page", stdin=RECORDS)
    tags, attributes, words = set(), set(), []

    class Reader(HTMLParser):
        def handle_starttag(self, tag, attrs):
            tags.add(tag)
            attributes.update(name for name, value in attrs if not (value or "").startswith("#"))

        def handle_data(self, data):
            words.append(data.strip())

    Reader().feed((tmp_path / "page").read_text("utf-8"))
    assert "svg" in tags
    assert tags.isdisjoint({"script", "img", "link"})
    assert attributes.isdisjoint({"src", "href"})
    assert HOSTILE in words


@needs_data
def test_absitas_baseline():
    labels = "*_presence,*_positive,*_negative"
    gold = run("to-jsonl", DATA / "absita/absita_2018_test.csv", "--text", "sentence", "--labels", labels).stdout
    values = overall("--task", "absita", "--baseline", stdin=gold)
    assert (values["acd", None], values["acp", None]) == (0.3377, 0.1994)


@needs_data
@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("baseline_mfc_ironita2018", (0.3338, 0.2226)),
        ("baseline_random_ironita2018", (0.5046, 0.3372)),
        ("ironita18_ItaliaNLP_1_c", (0.7307, 0.5161)),
        ("ironita18_ItaliaNLP_2_c", (0.7130, 0.5028)),
    ],
)
def test_ironitas_official_runs(tmp_path, name, expected):
    labels = ("--labels", "irony,sarcasm")
    run("to-jsonl", DATA / "ironita/test_gold_ironita2018.xlsx", *labels, "-o", tmp_path / "gold")
    answers = run("to-jsonl", DATA / f"ironita/runs/{name}.xlsx", *labels, "--as-pred").stdout
    values = overall("--task", "ironita", "--gold", tmp_path / "gold", stdin=answers)
    assert (values["irony", None], values["sarcasm", None]) == expected


@needs_data
def test_sentipolcs_baseline():
    rows = csv.reader((DATA / "sentipolc/sentipolc16_gold2000.csv").read_text("utf-8").splitlines())
    gold = [{"labels": dict(zip(("subj", "opos", "oneg", "iro"), map(int, row[1:5]), strict=True))} for row in rows]
    values = overall("--task", "sentipolc", "--baseline", stdin=gold)
    assert [values[name, None] for name in ("subjectivity", "polarity", "irony")] == [0.3949, 0.4163, 0.4688]


@needs_data
def test_gxgs_constant_answer(tmp_path):
    records = [
        {"genre": path.stem[-2:], "label": line.split()[-1], "pred": "F"}
        for path in (DATA / "gxg/Gold").iterdir()
        for line in path.read_text("utf-8").splitlines()
    ]
    values = overall("--task", "gxg", written(tmp_path / "a", records))
    assert [values["gxg", genre] for genre in ("CH", "DI", "JO", "TW", "YT")] == [0.5] * 5
