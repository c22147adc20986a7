import numpy as np
import pytest
from scipy import sparse
from sklearn.svm import LinearSVC

from support import accuracy, keywords, planted
from vaglio.features.text.vectors import NUMBER_GROUPS, PAIR_GROUPS, PRESENCE_GROUPS
from vaglio.learning.model import Model
from vaglio.learning.svm.learner import Svm
from vaglio.learning.svm.solver import Setting, Solver

GROUPS = [name for name in (*PRESENCE_GROUPS, *NUMBER_GROUPS) if name not in (*PAIR_GROUPS, "encoder")]
# For each group, two endings of a text that it alone must tell apart.
SIGNALS = {
    "char-ngrams": ("xqzzy", "xyzzq"),
    "word-ngrams": ("cane gatto", "gatto cane"),
    "lemma-ngrams": ("cani", "gatti"),
    "lemma-pairs": ("cane grande", "gatto grande"),
    "repetitions": ("bellooo", "bello"),
    "coarse-pos-ngrams": ("e lui mangia", "in casa"),
    "fine-pos-ngrams": ("con la casa", "con una casa"),
    "polarity-ngrams": ("ottimo pessimo", "pessimo ottimo"),
    "polarity-modifier": ("non ottimo", "molto ottimo"),
    "tokens": ("casa casa casa casa", "casa"),
    "mentions": ("@anna", "anna"),
    "hashtags": ("#casa", "casa"),
    "punctuation": ("?", "!"),
    "pos-distribution": ("e lui mangia", "casa casa casa"),
    "emoticons": (":)", ":("),
    "pmi": ("ottimo", "pessimo"),
    "polarity-distribution": ("ottimo", "pessimo"),
    "frequent-polarity": ("ottimo", "pessimo"),
    "polarity-sections": ("ottimo muro muro muro muro", "muro muro muro muro ottimo"),
    "embeddings": ("è molto grande", "è molto piccolo"),
    "embeddings-pooling": ("sempre", "mai"),
}


@pytest.fixture(scope="module")
def social(tmp_path_factory):
    from vaglio.lexicons.lexicon import Entry, SocialLexicon

    path = tmp_path_factory.mktemp("social") / "social.lexicon"
    counts = np.array([[9, 9, 0], [9, 0, 9]])
    SocialLexicon.build([Entry("ottimo"), Entry("pessimo")], counts, [99, 20, 20], {}).archive.save(path)
    return str(path)


@pytest.mark.parametrize("group", GROUPS)
def test_each_group_reaches_the_model(fit, social, group):
    def signal(generator, filler):
        side = generator.randint(0, 1)
        return f"{filler(4)} {SIGNALS[group][side]}", {"x": side}

    # Dropping embeddings would drop their pooling too.
    others = tuple(name for name in GROUPS if name != group and (name, group) != ("embeddings", "embeddings-pooling"))
    fitted = fit(Svm(3, "idf", 0), planted(120, signal), lexicons=("bundled", social), without=others)
    assert accuracy(fitted.predict(planted(50, signal, seed=1)), "x") > 0.9


def test_fits_on_shared_data_equal_scikit_learns():
    random = np.random.default_rng(0)
    presences = sparse.csr_matrix((random.random((200, 30)) < 0.2).astype(np.float32))
    numbers = random.normal(size=(200, 3)).astype(np.float32)
    targets = (numbers[:, 0] + presences[:, 0].toarray()[:, 0] + random.normal(size=200) > 1).astype(np.float32)
    solver, rows = Solver(presences, numbers), np.arange(50, 200)
    solver.fit(np.arange(100), targets[:100], Setting(1, "nb", 0))  # Must leave no trace.
    weights = solver.fit(rows, targets[rows], Setting(0.1, "idf", 1))
    peer = LinearSVC(C=0.1, class_weight="balanced").fit(np.hstack([presences.toarray(), numbers])[rows], targets[rows])
    np.testing.assert_allclose(weights, [*peer.coef_[0], *peer.intercept_], atol=0.02)


def test_settings_follow_the_data_unless_they_are_given(fit):
    noise = planted(200, lambda generator, filler: (filler(6), {"x": generator.randint(0, 1)}))
    chosen = [
        fit(svm, records).archive.meta["training"]["members"]
        for svm, records in ((Svm(), planted(200, keywords)), (Svm(), noise), (Svm(7, "binary", 1), noise))
    ]
    assert min(member["c"] for member in chosen[0]) > min(member["c"] for member in chosen[1])
    assert all((member["c"], member["weighting"], member["balance"]) == (7, "binary", 1) for member in chosen[2])


def test_contributions_add_up_to_the_score(fit):
    model = Model(fit(Svm(), planted(100, keywords)).archive)
    tagged = model.stage.tags.tagger(["Il wifi è ottimo!", "Una porta, nulla più."])
    sums = np.array([values.sum(axis=0) for _, values in model.scorer.contributions(tagged)])
    biases = model.scorer(model.stage.extractor(tagged)).mean(axis=0) - sums
    np.testing.assert_allclose(biases[0], biases[1], atol=1e-4)


def test_a_label_within_another_is_learned_from_that_ones_positives(fit):
    def review(generator, filler):
        aspect, good = generator.choice(["wifi", "bagno", "letto"]), generator.randint(0, 1)
        labels = {
            "wifi": int(aspect == "wifi"),
            "wifi_good": int(aspect == "wifi" and good),
            "odd": generator.randint(0, 1),
        }
        return f"{filler(2)} {aspect} {filler(4)} {'ottimo' if good else 'pessimo'}", labels

    records = planted(300, review)
    fitted, plain = fit(Svm(), records), fit(Svm().as_in_the_paper(), records)
    assert [member["within"] for member in fitted.archive.meta["training"]["members"]] == [{"wifi_good": "wifi"}] * 2
    assert plain.archive.meta["training"]["members"][0]["within"] == {}
    for predicted in (fitted.out_of_fold, fitted.predict(planted(90, review, seed=1))):
        assert accuracy(predicted, "wifi_good") == 1


def test_a_few_texts_score_as_they_do_among_many(fit):
    fitted, many = fit(Svm(1, "idf", 0), planted(100, keywords)), planted(1000, keywords, seed=1)
    model = Model(fitted.archive)
    features = model.stage.features(many)
    few = model.scorer(features.take(np.arange(3)))
    assert "_presences" not in vars(model.scorer)
    np.testing.assert_allclose(model.scorer(features)[:, :3], few, atol=1e-5)
    assert "_presences" in vars(model.scorer)
