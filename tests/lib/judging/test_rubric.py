import pytest

from support import written
from vaglio.errors import VaglioError
from vaglio.judging.rubric import Rubric


@pytest.mark.parametrize(
    "content",
    [
        'instructions = "Read."\n[labels]\nlate = "It came late."',
        'late = "It came late."\nInstructions = "Read."',
        '[Labels]\r\nlate = "It came late."\r\ninstructions = "Read."\r\n'.encode("utf-16"),
        'instructions = "Read."\n[labels.late]\ndescription = "It came late."',
        'instructions = "Read."\n[[labels]]\nname = "late"\ndescription = "It came late."',
    ],
)
def test_ways_of_writing(tmp_path, content):
    assert Rubric.load(written(tmp_path / "r", content)) == Rubric({"late": "It came late."}, "Read.")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "not a rubric"),
        ("a = 1", "not a label"),
        ('a = "x"\nA = "y"', "twice"),
        ('"s\u00ec" = "x"\n"si\u0300" = "y"', "twice"),
        ("a: x", "not TOML"),
    ],
)
def test_an_unclear_rubric_is_refused(tmp_path, content, cause):
    with pytest.raises(VaglioError, match=cause):
        Rubric.load(written(tmp_path / "r", content))
