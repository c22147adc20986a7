import pytest

from support import run, texts
from vaglio.classifier import Classifier
from vaglio.errors import VaglioError


def test_it_gives_what_predict_gives_and_leaves_its_input_alone(svm_model, bilstm_model):
    records = texts("Wifi lento.", "")
    expected = run("predict", "-m", svm_model, "-m", bilstm_model, stdin=records).records
    assert list(Classifier(svm_model, str(bilstm_model)).predict(records)) == expected
    assert records == texts("Wifi lento.", "")


@pytest.mark.parametrize("item", [None, float("nan"), {"body": "a"}, "\ud800"])
def test_a_bad_item_is_named(svm_model, item):
    with pytest.raises(VaglioError, match="item 1: "):
        list(Classifier(svm_model).predict(["Va bene.", item]))


def test_one_text_is_not_taken_for_its_letters(svm_model):
    with pytest.raises(TypeError, match="in a list"):
        Classifier(svm_model).predict("Va bene.")
