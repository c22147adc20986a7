import csv
import datetime
import gzip
import io
import json

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import written
from vaglio.errors import VaglioError
from vaglio.records.rejects import Rejects
from vaglio.records.tables.importing import import_tables
from vaglio.records.tables.options import TableOptions

ROWS = [
    ["id", "text", "wifi", "mood", "zip"],
    ["007", 'Bello, sì; "molto"', "1", "good", "00100"],
    ["008", "Due\nrighe", "", "bad", "20100"],
    ["009", "", "0.5", "", ""],
]
EXPECTED = [
    {"id": "007", "text": 'Bello, sì; "molto"', "labels": {"wifi": 1, "mood": "good"}, "zip": "00100"},
    {"id": "008", "text": "Due\nrighe", "labels": {"wifi": None, "mood": "bad"}, "zip": "20100"},
    {"id": "009", "text": "", "labels": {"wifi": 0.5, "mood": None}, "zip": ""},
]


def as_csv(rows, separator=",", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, **options).writerows(rows)
    return text.getvalue()


def as_xlsx(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")

    def read(content, name="table", **options):
        return list(
            map(json.loads, import_tables([written(folder / name, content)], TableOptions(**options), Rejects()))
        )

    return read


SAVED = {
    "comma": as_csv(ROWS),
    "semicolon": as_csv(ROWS, ";").replace("0.5", "0,5"),
    "tab": as_csv(ROWS, "\t"),
    "bar": as_csv(ROWS, "|"),
    "all quoted": as_csv(ROWS, quoting=csv.QUOTE_ALL),
    "old Mac": as_csv(ROWS, lineterminator="\r")
    .replace("Due\nrighe", '"Due\nrighe"')
    .replace('""Due', '"Due')
    .replace('righe""', 'righe"'),
    "mark": as_csv(ROWS).encode("utf-8-sig"),
    "UTF-16": as_csv(ROWS, "\t").encode("utf-16"),
    "compressed": gzip.compress(as_csv(ROWS).encode()),
    "capitals": as_csv([[f" {name.upper()} " for name in ROWS[0]], *ROWS[1:]]),
    "titles": "sep=;\nText\nExport, 2 January;;;\n\n" + as_csv(ROWS, ";"),
    "empty rows": as_csv([[], ROWS[0], [""] * 5, ROWS[1], [], *ROWS[2:], [" "]]),
    "empty columns": as_csv([["", *row, ""] for row in ROWS]),
    "header again": as_csv([*ROWS[:2], ROWS[0], *ROWS[2:]]),
    "short row": as_csv([*ROWS[:3], ROWS[3][:3]]),
    "xlsx": as_xlsx(notes=[["Read me"]], data=[["Reviews"], [], *ROWS]),
    "json": json.dumps([dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]], indent=1),
}


@pytest.mark.parametrize("way", SAVED)
def test_ways_of_saving_make_no_difference(read, way):
    assert read(SAVED[way], labels=("wifi", "m*")) == EXPECTED


cells = st.text('ab ,;|\t"\né', max_size=8)


@given(st.lists(st.tuples(cells, cells)), st.sampled_from(",;|"))
def test_what_csv_writes_is_read_back(read, rows, separator):
    records = [{"id": str(n), "text": text, "note": note} for n, (text, note) in enumerate(rows)]
    assert read(as_csv([["id", "text", "note"], *(r.values() for r in records)], separator), "a.csv") == records


def test_tsv_without_quoting_keeps_its_rows(read):
    lines = ['"Bello', "Normale", 'Brutto"', '"Ciao" disse']
    assert [r["text"] for r in read("label\ttext\n" + "".join(f"1\t{text}\n" for text in lines))] == lines


def test_one_column_keeps_its_commas(read):
    assert read('text\nBello, sì\n"a; ""b"""\n', "a.csv") == [{"text": "Bello, sì"}, {"text": 'a; "b"'}]


def test_a_space_after_the_comma(read):
    assert read('id, text, label\n1, "Bello, sì", 1\n') == [{"id": "1", "text": "Bello, sì", "labels": {"label": 1}}]


def test_a_missing_header(read):
    records = read("9\tCiao, a te\t1\n8\tAddio\t0\n", header=False, text="2", labels=("3",), rename={"3": "hate"})
    assert records[0] == {"text": "Ciao, a te", "labels": {"hate": 1}, "column1": "9"}


def test_recoding_and_blanks(read):
    content = "text;a\nt;Sì\nt; SÌ\nt;x\nt;\nt;NA\nt;FALSO\n".encode("cp1252")
    records = read(content, labels=("a",), recode={"sì": "1", "X": "1", "NA": ""}, blank="0", encoding="cp1252")
    assert [record["labels"]["a"] for record in records] == [1, 1, 1, 0, None, 0]


def test_a_label_with_one_value_and_blanks_is_named(read, caplog):
    read("text,wifi,staff\na,x,1\nb,,0\n", labels=("wifi", "staff"))
    assert ["'wifi'" in message and "--blank 0" in message for message in caplog.messages] == [True]


def test_a_list_of_labels(read):
    assert [r["labels"] for r in read('text,tags\na,"x, y"\nb,\n', label_list="tags")] == [["x", "y"], None]


def test_spreadsheet_cells_stay_as_they_were_typed(read):
    rows = [["id", "text", "label", "day"], [123456789012345, 42, True, datetime.date(2026, 1, 2)]]
    assert read(as_xlsx(a=rows)) == [
        {"id": "123456789012345", "text": "42", "labels": {"label": 1}, "day": "2026-01-02"}
    ]


def test_sheets(read, caplog):
    book = as_xlsx(one=[["text"], ["a"]], two=[["text"], ["b"]])
    assert read(book, sheet="TWO") == [{"text": "b"}]
    assert read(book) == [{"text": "a"}]
    assert "--sheet" in caplog.text


def test_a_column_is_not_lost_to_a_field_of_the_same_name(read):
    assert read("body,text,votes\na,b,3\n", text="body") == [{"text": "a", "text_column": "b", "votes_column": "3"}]


def test_fasttext_and_plain_lines(read):
    assert read("__label__a __label__b Ciao\nNulla\n") == [{"text": "Ciao", "labels": ["a", "b"]}, {"text": "Nulla"}]
    assert read('Ciao, come va?\n\n"Bene\ntext\n') == [{"text": "Ciao, come va?"}, {"text": '"Bene'}, {"text": "text"}]


def test_json_keeps_long_numbers_and_nested_values(read):
    content = '[{"id": 1234567890123456789012345, "text": "a", "labels": {"x": 1}, "more": [1]}]'
    assert read(content) == json.loads(content)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("id,testo\n1,a\n2,b\n", r":1: no column 'text' among \['id', 'testo'\]"),
        ("text,label\nBello, sì,1\n", ":2: the row has 3 cells"),
        ("text,label\nprima\nseconda,1\n", ":2: .* goes on in the next line"),
        ("label,text\n1,prima\nseconda\n", ":3: .* no text"),
        ('id,text\n1,"aperta\n2,altro\n', ":2: a quote is not closed"),
        ("text,label\na,1\nb,x\n", ":3: .*--recode 'x=1'"),
        ("text,label\na,2.5\n", ":2: label 'label' is 2.5"),
        ("text,text\na,b\n", "2 columns match 'text'"),
        ("text\nperò\n".encode("cp1252"), ":2: not UTF-8.*--encoding"),
        ('[{"text": "a"},\n{"text": ]', ":2: bad JSON"),
        ('[{"text": "a"}, {"other": 1}]', ":2: the object has no text"),
        (b"PK\x03\x04 broken", "not a readable spreadsheet"),
    ],
)
def test_an_ambiguous_file_is_explained(read, content, cause):
    with pytest.raises(VaglioError, match=cause):
        read(content)


def test_a_class_or_a_listed_label_keeps_its_first_spelling(read):
    table = "text,a,b\nx,Però sì,però SÌ\ny,PERO\u0300  sì ,Però sì\n"
    assert [record["labels"] for record in read(table, labels=("a", "b"))] == [{"a": "Però sì", "b": "però SÌ"}] * 2
    listed = read("text,tags\nx,Wifi; wifi\ny,WIFI; staff\n", label_list="tags")
    assert [record["labels"] for record in listed] == [["Wifi"], ["Wifi", "staff"]]
