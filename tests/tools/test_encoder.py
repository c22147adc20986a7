"""--encoder, with a tiny BERT of random weights in a folder."""

import json
import shutil

import numpy as np
import pytest

from support import accuracy, failure, needs_encoder, planted, run, texts
from vaglio import bundled
from vaglio.tagging.tagger import Tagger

pytestmark = needs_encoder
BLIND = {
    "--2d": "char-ngrams,word-ngrams,lemma-ngrams,lemma-pairs,embeddings,polarity,pos",
    "--3d": "embeddings,polarity,pos",
}


@pytest.fixture(scope="module")
def vectors_of(tiny_encoder):
    from vaglio.features.encoder import Encoder

    encoder, tagger = Encoder.pretrained(str(tiny_encoder)), Tagger.open(bundled.tagger_path("it"))
    return lambda *strings: encoder(tagger(strings)).astype(np.float32)


def test_a_token_gets_its_own_pieces_from_the_second_of_three_layers(tiny_encoder, vectors_of):
    import transformers

    pieces = transformers.AutoTokenizer.from_pretrained(tiny_encoder)("l'albergo wifi!", return_tensors="pt")
    states = transformers.AutoModel.from_pretrained(tiny_encoder)(**pieces, output_hidden_states=True).hidden_states[2][
        0
    ]
    expected = [states[own].mean(dim=0).detach().numpy() for own in ([1, 2], [3], [4, 5], [6])]
    found = vectors_of("", "mare", "l’albergo   wifi!")[1:]
    assert all(np.corrcoef(pair)[0, 1] > 0.999 for pair in zip(found, expected, strict=True))


def test_a_long_text_is_not_cut_and_neighbours_make_no_difference(vectors_of):
    both = vectors_of("mare monte " * 300, "wifi mare")
    assert (len(both), np.abs(both).max(axis=1).min() > 0) == (602, True)
    np.testing.assert_allclose(both[-2:], vectors_of("wifi mare"), atol=2e-3)


@pytest.mark.parametrize(("trainer", "shape"), [("train-svm", "--2d"), ("train-bilstm --epochs 10", "--3d")])
def test_a_model_learns_from_the_encoder_alone_and_carries_it(tiny_encoder, trainer, shape, tmp_path):
    def make(generator, filler):
        wifi = generator.randint(0, 1)
        return f"{filler(1)} {'wifi' if wifi else filler(1)} {filler(1)}", {"wifi": wifi}

    own = shutil.copytree(tiny_encoder, tmp_path / "own")
    featurized = run("featurize", shape, "--encoder", own, "--without", BLIND[shape], stdin=planted(200, make))
    trained = run(*trainer.split(), "--folds", 2, "-o", tmp_path / "m", stdin=featurized.stdout)
    shutil.rmtree(own)
    predicted = run("predict", tmp_path / "m", stdin=planted(50, make, seed=1) + texts(""))
    assert accuracy(predicted.records[:-1], "wifi") > 0.95
    assert featurized.stderr == trained.stderr == predicted.stderr == ""


def test_stored_settings_cannot_name_code():
    from vaglio.features.encoder import _plain_settings

    plain = {"model_type": "xlm-roberta", "hidden_size": 8}
    others = {"auto_map": {"AutoModel": "a.B"}, "_attn_implementation_internal": "a", "other": ["someone/kernel"]}
    assert json.loads(_plain_settings(json.dumps(plain | others).encode())) == plain


def test_a_folder_without_an_encoder(tmp_path):
    assert "cannot load this encoder" in failure("featurize", "--2d", "--encoder", tmp_path, stdin=texts("a"))
