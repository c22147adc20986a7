from support import run, texts, written

ENGLISH = texts(*["The room was clean and the staff were very kind, but breakfast could have been better."] * 6)
WORDS = [("ka", "DET", "D"), ("blorfs", "NOUN", "N"), ("zimmed", "VERB", "V"), (".", "PUNCT", "P")]
CONLLU = "".join(f"{n}\t{w}\t{w[:5]}\t{pos}\t{x}\t_\t0\t_\t_\t_\n" for n, (w, pos, x) in enumerate(WORDS, 1)) + "\n"


def test_another_language_gets_one_warning():
    warning = run("tag", stdin=ENGLISH * 500).stderr
    assert (warning.count("\n"), "--lang" in warning) == (1, True)
    assert run("tag", "--lang", "en", stdin=ENGLISH).stderr == ""


def test_headlines_are_not_taken_for_another_language():
    assert run("tag", stdin=texts(*["camera pulita", "ottima colazione"] * 50)).stderr == ""
    assert "--lang en" in run("tag", stdin=texts(*["very good", "not clean"] * 50)).stderr


def test_later_stages_go_on_in_the_language_of_tag():
    result = run("featurize", "--3d", stdin=run("tag", "--lang", "en", stdin=ENGLISH).stdout)
    assert all(lexicon["name"].startswith("en-") for lexicon in result.records[0]["features"]["recipe"]["lexicons"])


def test_a_tagger_for_a_new_language(tmp_path):
    treebank = written(tmp_path / "xx_own-ud-train.conllu", CONLLU * 300)
    (summary,) = run("train-tagger", treebank, "-o", tmp_path / "t").records
    assert summary["language"] == "xx"
    tokens = run("tag", "--tagger", tmp_path / "t", stdin=texts("ka blorfs zimmed.")).records[0]["tokens"]
    assert list(zip(tokens["form"], tokens["pos"], tokens["xpos"], strict=True)) == WORDS
    assert tokens["lemma"] == ["ka", "blorf", "zimme", "."]
