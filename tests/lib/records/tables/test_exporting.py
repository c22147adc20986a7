import csv
import io

import openpyxl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from vaglio.errors import VaglioError
from vaglio.records.tables import exporting
from vaglio.records.tables.escaping import escaped, unescaped

LONG_ID = 1234567890123456789012345
RECORDS = [
    {"id": LONG_ID, "text": "=1+1", "pred": {"wifi": 1}, "prob": {"wifi": 0.75}},
    {"id": "007", "text": "però", "pred": {"wifi": None, "mood": "bad"}, "prob": {"mood": {"bad": 1.0}}, "late": [1]},
]
HEADER = ["id", "text", "pred.wifi", "pred.mood", "prob.wifi", "prob.mood.bad", "late"]


@pytest.fixture
def as_csv(stream_of):
    def as_csv(records, columns=(), separator=",", verbatim=False):
        with exporting.spooled(stream_of(records), columns, for_xlsx=False) as spool:
            text = b"".join(exporting.as_csv(spool, separator, verbatim=verbatim)).decode()
        return list(csv.reader(io.StringIO(text), delimiter=separator))

    return as_csv


@pytest.fixture
def as_xlsx(stream_of):
    def as_xlsx(records):
        with exporting.spooled(stream_of(records), (), for_xlsx=True) as spool:
            return openpyxl.load_workbook(io.BytesIO(b"".join(exporting.as_xlsx(spool)))).active

    return as_xlsx


def test_csv_for_a_spreadsheet(as_csv):
    assert as_csv(RECORDS, separator=";") == [
        ["\ufeffid", *HEADER[1:]],
        [f"'{LONG_ID}", "'=1+1", "1", "", "0,75", "", ""],
        ["007", "però", "", "bad", "", "1,0", "[1]"],
    ]


def test_csv_for_a_program(as_csv):
    assert as_csv(RECORDS, ["TEXT", "id", "prob"], verbatim=True)[:2] == [
        ["text", "id", "prob.wifi", "prob.mood.bad"],
        ["=1+1", str(LONG_ID), "0.75", ""],
    ]


@given(st.text("'=+-@ \t1a", max_size=20))
@example(" \t")
def test_escaping_is_safe_and_can_be_undone(text):
    assert not escaped(text).lstrip(" ").startswith(("=", "+", "-", "@", "\t"))
    assert unescaped(escaped(text)) == text


def test_xlsx_keeps_ids_and_numbers(as_xlsx):
    rows = list(as_xlsx(RECORDS).values)
    assert rows[:2] == [tuple(HEADER), (str(LONG_ID), "=1+1", 1, None, 0.75, None, None)]
    assert rows[2][0] == "007"


@pytest.mark.parametrize(
    "text", ["=1+1", "{=SUM(A1)}", "@me", "http://example.org", "<r><t>x</t></r>", "<r>&</r>", "12"]
)
def test_text_stays_text_in_xlsx(as_xlsx, text):
    sheet = as_xlsx([{text: text}])
    assert [(cell.value, cell.data_type) for cell in sheet["A"]] == [(text, "s")] * 2


def test_a_text_too_long_for_a_cell_is_not_cut(as_xlsx):
    with pytest.raises(VaglioError, match=":1: 'text' is longer than Excel's"):
        as_xlsx([{"text": "a" * 32_768}])
