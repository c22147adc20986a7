import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import DATA, needs_data
from vaglio import bundled
from vaglio.tagging.conllu import read_conllu
from vaglio.tagging.tagger import Tagger
from vaglio.tagging.training import accuracy

TAGGERS = {language: Tagger.open(bundled.tagger_path(language)) for language in bundled.LANGUAGES}


def tag(text, language="it"):
    return next(TAGGERS[language]([text]).columns())


@pytest.mark.parametrize(
    ("language", "text", "tokens"),
    [
        ("it", "un po’ dell’acqua c’è", "un po’ dell’ acqua c’ è"),
        ("it", "La camera della nonna", "La camera della nonna"),
        ("it", "Bravi!👍🏿👨‍👩‍👧😄😄", "Bravi ! 👍🏿 👨‍👩‍👧 😄 😄"),
        (
            "it",
            "Vedi https://t.co/a_b?x=1, @anna_r e #buonascuola:)",
            "Vedi https://t.co/a_b?x=1 , @anna_r e #buonascuola :)",
        ),
        ("it", "Costa 1.234,50€ alle 7:30...", "Costa 1.234,50 € alle 7:30 ..."),
        ("it", "(scrivi a me@example.org) <3 :-(", "( scrivi a me@example.org ) <3 :-("),
        ("en", "I don't know, it's 3.5!", "I don't know , it's 3.5 !"),
    ],
)
def test_tokens(language, text, tokens):
    assert tag(text, language)["form"] == tokens.split(" ")


def test_sentences_lemmas_and_tags():
    tokens = tag("Le camere erano pulite. Torneremo presto!")
    assert tokens["sent"] == [0, 0, 0, 0, 0, 1, 1, 1]
    assert tokens["lemma"][:3] == ["il", "camera", "essere"]
    assert (tokens["pos"][:3], tokens["xpos"][:2]) == (["DET", "NOUN", "AUX"], ["RD", "S"])


def test_apostrophes_and_accents_do_not_change_the_tags():
    text = "un po’ dell’acqua c’è"
    twins = [tag(twin) for twin in (text, text.replace("’", "'"), unicodedata.normalize("NFD", text))]
    assert all((twin["lemma"], twin["xpos"]) == (twins[0]["lemma"], twins[0]["xpos"]) for twin in twins)


@given(st.lists(st.text() | st.text("ab1 .'’:)#@/\n\u0301😄\u200d"), max_size=4), st.sampled_from(bundled.LANGUAGES))
def test_offsets_match_and_no_text_affects_another(texts, language):
    for text, tokens in zip(texts, TAGGERS[language](texts).columns(), strict=True):
        assert [
            text[start : start + len(form)] for form, start in zip(tokens["form"], tokens["start"], strict=True)
        ] == tokens["form"]
        assert list(filter(str.isalnum, "".join(tokens["form"]))) == list(filter(str.isalnum, text))
        assert tokens == tag(text, language)


@needs_data
@pytest.mark.parametrize(
    ("language", "treebank", "floor"),
    [("it", "noncommercial/it_postwita", 0.925), ("it", "noncommercial/it_isdt", 0.945), ("en", "open/en_ewt", 0.935)],
)
def test_accuracy_from_raw_text(language, treebank, floor):
    assert accuracy(TAGGERS[language], list(read_conllu(DATA / f"ud/{treebank}-ud-test.conllu.gz")))["pos"] >= floor


@given(
    st.lists(st.sampled_from([*"'’.A ,\n:)3é", " ", "po", "Sig", "È"]), max_size=30), st.sampled_from(bundled.LANGUAGES)
)
def test_splitting_at_spaces_first_changes_no_token(pieces, language):
    text = "".join(pieces)
    assert tag(text, language)["form"] == TAGGERS[language].tokenizer.pattern.findall(text)


def test_a_tagger_that_has_forgotten_its_words_tags_alike(monkeypatch):
    texts = ["La camera era pulita.", "Camera sporca, l'acqua fredda!", "La camera era fredda."]
    expected = [tag(text) for text in texts]
    monkeypatch.setattr("vaglio.tagging.tagger._WORDS_KEPT", 5)
    tagger = Tagger(TAGGERS["it"].archive)
    batches = [tagger([text]) for text in texts]
    assert [next(batch.columns()) for batch in batches] == expected
    assert batches[0].vocabulary is batches[1].vocabulary is not batches[2].vocabulary
