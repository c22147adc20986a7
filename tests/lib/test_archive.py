import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from vaglio.archive import Archive, pack_strings, unpack_strings
from vaglio.errors import VaglioError


@pytest.fixture
def saved(tmp_path):
    Archive.pack("model", {"a": 1}, {"w": np.arange(5, dtype=np.float32)}).save(tmp_path / "m")
    return tmp_path / "m"


@given(arrays.arrays(st.sampled_from(["<f4", "<i8", "u1", ">i2"]), arrays.array_shapes(min_side=0)))
def test_arrays_survive(tmp_path_factory, array):
    path = tmp_path_factory.getbasetemp() / "arrays"
    Archive.pack("model", {}, {"odd": np.zeros(3, np.uint8), "x": array}).save(path)
    np.testing.assert_array_equal(Archive.open(path).arrays["x"], array)


@given(st.lists(st.text()))
def test_strings_survive(strings):
    assert unpack_strings(pack_strings(strings)) == strings


def test_any_changed_byte_or_cut_is_refused(saved):
    whole = saved.read_bytes()
    for place in range(len(whole)):
        for damaged in (whole[:place], whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :]):
            saved.write_bytes(damaged)
            with pytest.raises(VaglioError, match=r"damaged|not a vaglio|format version"):
                Archive.open(saved)


def test_the_wrong_kind_is_named(saved):
    with pytest.raises(VaglioError, match="is a model, not a lexicon"):
        Archive.open(saved, "lexicon")


def test_an_open_archive_outlives_its_replacement(saved):
    opened = Archive.open(saved)
    Archive.pack("model", {}, {"w": np.zeros(5, np.float32)}).save(saved)
    assert opened.arrays["w"].tolist() == [0, 1, 2, 3, 4]
