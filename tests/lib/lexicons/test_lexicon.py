import numpy as np
import pytest

from vaglio import bundled
from vaglio.lexicons.lexicon import UNKNOWN, Entry, VectorLexicon, open_lexicon
from vaglio.lexicons.polarity import grow_polarity
from vaglio.lexicons.seeds import Seeds
from vaglio.lexicons.vectors import bundled_vectors
from vaglio.tagging.tokens import Word

ENTRIES = [
    Entry("porta", "NOUN"), Entry("porta", "VERB"), Entry("mai", "ADV"), Entry("MAI", "ADV"), Entry("URL"),
    Entry("bello"), Entry("new york"), Entry("a\u00a0b"),
]  # fmt: skip


@pytest.fixture(scope="module")
def lexicon(tmp_path_factory):
    path = tmp_path_factory.mktemp("lexicon") / "a.lexicon"
    VectorLexicon.build(ENTRIES, np.eye(len(ENTRIES)), {}).archive.save(path)
    return open_lexicon(path)


@pytest.mark.parametrize(
    ("form", "pos", "entry"),
    [
        ("porta", "VERB", 1),
        ("Porta", "ADJ", 0),
        ("MAI", "ADV", 3),
        ("PORTA", "VERB", 1),
        ("http://a.it/b", "X", 4),
        ("bellooo", "ADJ", 5),
    ],
)
def test_look_up_backs_off(lexicon, form, pos, entry):
    assert lexicon.vectors(lexicon.find([Word(form, form, pos, "")]))[0].argmax() == entry


def test_an_unknown_word_has_no_vector(lexicon):
    rows = lexicon.find([Word("zzqx", "zzqx", "X", "")])
    assert rows.tolist() == [UNKNOWN]
    assert not lexicon.vectors(rows).any()


def test_entries_with_spaces_survive(lexicon):
    assert lexicon.entries() == ENTRIES


def test_polarity_grows_beyond_its_seeds():
    seeds = Seeds(("good", "great", "nice", "happy"), ("bad", "awful", "ugly", "sad"))
    grown = grow_polarity(bundled_vectors("en"), seeds, 0.03)
    words = [Word(form, form, "", "") for form in ("wonderful", "table", "horrible")]
    assert grown.polarities(grown.find(words)).tolist() == [1, 0, -1]


def test_the_bundled_files_stay_small():
    assert sum(path.stat().st_size for path in bundled.FOLDER.iterdir()) <= 35_000_000
