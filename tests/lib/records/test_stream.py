import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import jsonl as encoded
from support import texts
from vaglio.errors import UpstreamError, VaglioError
from vaglio.records import jsonl
from vaglio.records.rejects import Rejects

RECORDS = texts("uno", "a\nb\rc\u2028d\u0085e", "")
CLEAN = encoded(RECORDS)


def read(stream):
    return [record for records in stream.map(lambda batch: batch.records, bool) for record in records]


@pytest.mark.parametrize(
    "content",
    [CLEAN, CLEAN[:-1], CLEAN.replace(b"\n", b"\r\n"), b"\xef\xbb\xbf" + CLEAN, CLEAN.replace(b"\n", b"\n \n\n")],
)
def test_ways_of_saving_make_no_difference(stream_of, content):
    assert read(stream_of(content)) == RECORDS


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"text": "a"', "bad JSON"),
        (b'{"text": NaN}', "bad JSON"),
        (b'["a"]', "not a JSON object"),
        (b"id,text", "to-jsonl"),
        ('{"text": "però"}'.encode("latin-1"), "not UTF-8"),
        ('{"text": "a"}'.encode("utf-16"), "UTF-16"),
    ],
)
def test_a_bad_line_is_placed_and_explained(stream_of, line, cause):
    with pytest.raises(VaglioError, match=rf"jsonl:4: .*{cause}"):
        read(stream_of(CLEAN + line))


@given(st.integers(-(10**40), 10**40))
def test_an_integer_keeps_every_digit(number):
    line = b'{"id":%d,"deep":[{"n":%d}]}\n' % (number, number)
    assert jsonl.encode(jsonl.decode(line)) == line


def test_rejects_hold_the_line_and_its_reason(stream_of):
    file = io.BytesIO()
    assert read(stream_of(b"oops\n" + CLEAN, rejects=Rejects(file))) == RECORDS
    reject = json.loads(file.getvalue())
    assert (reject["line"], reject["content"]) == (1, "oops")
    assert "not a JSON object" in reject["reason"]


def test_mostly_bad_input_fails_despite_rejects(stream_of):
    with pytest.raises(VaglioError, match="most lines are bad: 4 of 7"):
        read(stream_of(b"x\n" * 4 + CLEAN, rejects=Rejects(io.BytesIO())))


def test_an_earlier_failure_is_not_a_bad_line(stream_of):
    with pytest.raises(UpstreamError, match="tag: broke"):
        read(stream_of(CLEAN + b'{"vaglio_error": "tag: broke"}\n', rejects=Rejects(io.BytesIO())))


def test_line_numbers_run_on_across_chunks(stream_of):
    with pytest.raises(VaglioError, match=":30001: "):
        read(stream_of(CLEAN * 10_000 + b"oops"))


def test_slow_work_gets_smaller_batches_of_the_same_lines(stream_of):
    content = "".join(f'{{"line": {n}, "text": "{"a" * (n % 300)}"}}\n' if n % 7 else "\n" for n in range(1, 3000))
    usual, small = (list(stream_of(content).map(lambda batch: batch, bool, slow=slow)) for slow in (False, True))
    assert len(small) > 3 * len(usual)
    assert [record["line"] for batch in small for record in batch.records] == [n for n in range(1, 3000) if n % 7]
    assert all([record["line"] for record in batch.records] == batch.places.lines for batch in small)
