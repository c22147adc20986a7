import pytest

from support import written
from vaglio.errors import VaglioError
from vaglio.lexicons.polarity_files import import_polarity
from vaglio.tagging.tokens import Word


def polarities(lexicon, *words):
    found = [Word(form, form, pos, "") for form, _, pos in (word.partition("/") for word in words)]
    return lexicon.polarities(lexicon.find(found)).tolist()


def tff(*entries):
    return "".join(
        f"type=weaksubj len=1 word1={w} pos1={pos} stemmed1=n m priorpolarity={p}\n" for w, pos, p in entries
    )


SAVED = {
    "tff": tff(("lieto", "adj", "positive"), ("cupo", "anypos", "weakneg"), ("sasso", "noun", "both")),
    "sentix": "lemma,score,polarity,poly\nlieto,0.5,Positive,0\ncupo,-0.3,Negative,1\nsasso,0.1,Neutral,0\n",
    "old sentix": "lieto\ta\t01\t0.5\t0\t1\t0.5\ncupo\ta\t02\t0\t0.5\t-1\t0.5\nsasso\tn\t03\t0\t0\t0\t0\n",
    "names": "lieto\tpos\ncupo\tneg\nsasso\tneutral\n",
    "typed": "# mine\nLieto +2\n\ncupo -1\nsasso 0\n",
    "spreadsheet": "My list\n\nScore;Word\n0,5;lieto\n-0,5;cupo\n;\n0;sasso\n",
    "with pos": "word,pos,polarity\nlieto,adj,1\ncupo,adj,-1\nsasso,noun,0\n",
}


@pytest.mark.parametrize("way", SAVED)
def test_formats(tmp_path, way):
    assert polarities(import_polarity([written(tmp_path / "a", SAVED[way])]), "lieto", "cupo", "sasso") == [1, -1, 0]


def test_translations_vote_and_a_tie_is_neutral(tmp_path):
    source = tff(
        *((w, "adj", p) for w, p in [("glad", "positive"), ("merry", "positive"), ("tipsy", "negative")]),
        ("fine", "adj", "positive"),
        ("fine", "noun", "negative"),
    )
    pairs = "glad\tallegro\ta\nmerry\tallegro\ta\ntipsy\tallegro\ta\nmerry\tbrillo\ta\ntipsy\tbrillo\ta\n"
    pairs += "\torfano\ta\nfine\tmulta\tn\nfine\tbello\ta\n"
    lexicon = import_polarity([written(tmp_path / "a.tff", source)], written(tmp_path / "pairs", pairs))
    assert polarities(lexicon, "allegro/ADJ", "brillo/ADJ", "multa/NOUN", "bello/ADJ", "glad") == [1, 0, -1, 1, 0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a\t1\nb\tmaybe\nc\t-1\n", ":2: 'b' with 'maybe'"),
        ("word,polarity\na,n/a\nb,1\nc,-1\n", ":2: 'a' with 'n/a'"),
        ("a\t7.5\nb\t2\n", "scale is unclear"),
        ("a\nb\n", "has no words with"),
    ],
)
def test_an_unclear_file_is_refused(tmp_path, content, cause):
    with pytest.raises(VaglioError, match=cause):
        import_polarity([written(tmp_path / "a", content)])
