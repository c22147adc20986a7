"""Past a limit the refusal is quick and clear, and below it nothing is quadratic. Both under caps."""

import gzip
import resource
import zipfile

import pytest
import xlsxwriter

from support import failure, run, texts, written
from vaglio import limits

MEGABYTE = 1 << 20


def capped():
    resource.setrlimit(resource.RLIMIT_DATA, (3 << 30, 3 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))


def refusal(*arguments, **options):
    return failure(*arguments, preexec_fn=capped, **options)


@pytest.mark.parametrize("name", ["tag", "to-jsonl", "train-tagger"])
def test_an_endless_line(name, tmp_path):
    bomb = written(tmp_path / "a.gz", gzip.compress(b"a" * MEGABYTE) * 10_000)
    assert ":1: the line is longer than 256 MB" in refusal(name, bomb, cwd=tmp_path)


def test_a_text():
    assert "more than 2,000,000 characters" in refusal("tag", stdin=texts("a " * limits.TEXT_CHARACTERS))


@pytest.mark.parametrize("depth", [limits.NESTING, 100_000])
def test_nesting(depth):
    def nested(levels):
        return f'{{"text": "", "a": {"[" * levels}{"]" * levels}}}'

    assert "stdin:1: the record is nested more than" in refusal("tag", stdin=nested(depth))
    assert run("tag", stdin=nested(limits.NESTING - 1)).records


@pytest.mark.parametrize("labels_of", [lambda n: {"id": n}, lambda n: [f"name{n}"]], ids=["classes", "labels"])
def test_labels(labels_of, tmp_path):
    records = [{"text": f"n {n}", "labels": labels_of(n)} for n in range(limits.LABELS + 1)]
    assert "more than 5,000 labels and classes" in refusal("train-svm", stdin=records, cwd=tmp_path)


def test_an_unpacked_workbook(tmp_path):
    book = zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1)
    with book, book.open("xl/worksheets/sheet1.xml", "w") as sheet:
        for _ in range(limits.UNPACKED_BYTES // MEGABYTE + 1):
            sheet.write(bytes(MEGABYTE))
    assert "unpacks to more than 1024 MB" in refusal("to-jsonl", tmp_path / "a.xlsx")


def test_a_far_cell_is_refused_only_if_it_has_a_value(tmp_path):
    for name, value in (("formatted", None), ("filled", "x")):
        with xlsxwriter.Workbook(tmp_path / name) as book:
            sheet = book.add_worksheet()
            sheet.write_column("A1", ["text", "ciao"])
            sheet.write("XFD1048576", value, book.add_format({"bold": True}))
    assert run("to-jsonl", tmp_path / "formatted", preexec_fn=capped).records == [{"text": "ciao"}]
    assert "column XFD and row 1048576" in refusal("to-jsonl", tmp_path / "filled")


@pytest.mark.parametrize("unit", ["a", "!", ",", "'", "a.", "\u0301", "\n ", "😄\u200d", "1,", "a@"])
def test_a_megabyte_of_one_thing(unit, svm_model):
    text = unit * (MEGABYTE // len(unit.encode()))
    assert run("predict", svm_model, stdin=texts(text), preexec_fn=capped).records[0]["text"] == text


def test_a_megabyte_of_one_mark_in_the_bilstm_and_in_tables(bilstm_model):
    assert len(run("predict", bilstm_model, stdin=texts("," * MEGABYTE), preexec_fn=capped).records) == 1
    records = texts(*(mark * MEGABYTE for mark in "a\"',"), " " * MEGABYTE + "a")
    table = run("from-jsonl", stdin=records, preexec_fn=capped).stdout
    assert [record["text"].strip() for record in run("to-jsonl", stdin=table, preexec_fn=capped).records] == [
        record["text"].strip() for record in records
    ]
