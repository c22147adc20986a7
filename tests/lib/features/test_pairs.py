import numpy as np
import pytest

from support import accuracy, run
from vaglio.features.stage import FeatureOptions, FeatureStage
from vaglio.features.text.vectors import PAIR_GROUPS
from vaglio.tagging.stage import TagOptions

ARTICLE = 'The mayor opened a bridge on Monday. It cost 1,250.50 euros and took five years. "We are proud," said Maria.'
# For each group: a measure, a summary that raises it, and a like one that does not.
MEASURES = {
    "unsupported-numbers": ("replaced", "It took 7 years and cost 1250.5 euros.", "It took 5 years, 1250.5 euros."),
    "unsupported-names": ("unsupported", "The bridge pleased Peter.", "The bridge pleased Maria."),
    "unsupported-quotations": ("unsupported", 'She said "we are ashamed".', 'She said "we are proud".'),
    "unsupported-speakers": ("unsupported", "Then Peter said it was open.", "Then Maria said it was open."),
    "unsupported-words": ("NOUN", "The mayor opened a hospital.", "The mayor opened bridges."),
    "unsupported-sentences": (
        "whole last",
        "A bridge opened. Floods killed cattle.",
        "A bridge opened. It took years.",
    ),
    "unsupported-meaning": ("en-polarity negative", "The bridge is horrible.", "The bridge is open."),
    "unsupported-lemmas": ("flood", "A flood took the bridge.", "A mayor took the bridge."),
}


def stage(**options):
    return FeatureStage.choose("2d", FeatureOptions(TagOptions("en", None, "summary"), **options), {})


def tagged(stage, summaries, article=ARTICLE):
    records = [{"summary": summary, "article": article} for summary in summaries]
    return stage.with_sources(stage.tags.tagged(records), records)


@pytest.mark.parametrize("group", PAIR_GROUPS)
def test_each_group_sees_what_the_source_lacks(group):
    name, *summaries = MEASURES[group]
    paired, without = stage(source_field="article"), stage(source_field="article", without=(group,))
    faulty, sound = (groups[group].get(name, 0) for groups in paired.extractor.readable(tagged(paired, summaries)))
    assert (faulty > 0, sound) == (True, 0)
    for other in (without, stage()):
        assert group not in next(other.extractor.readable(tagged(other, summaries)))


def test_the_length_of_the_source_is_no_clue():
    paired, summaries = stage(source_field="article"), [summary for _, *both in MEASURES.values() for summary in both]
    once, often = (paired.extractor(tagged(paired, summaries, f"{ARTICLE} " * times)) for times in (1, 9))
    np.testing.assert_array_equal(once.ids, often.ids)
    np.testing.assert_allclose(once.numbers, often.numbers, atol=1e-3)


def test_a_model_learns_from_the_pair_and_remembers_both_fields(tmp_path):
    def pairs(numbers):
        return [
            {"long": f"The team won {n} games.", "short": f"They won {n + wrong} games.", "labels": {"wrong": wrong}}
            for n in numbers
            for wrong in (0, 1)
        ]

    options = ("--2d", "--lang", "en", "--text-field", "short", "--source-field", "long")
    featurized = run("featurize", *options, stdin=pairs(range(20, 140, 2))).stdout
    run("train-svm", "--folds", 2, "-o", tmp_path / "m", stdin=featurized)
    predicted = run("predict", tmp_path / "m", "--explain", stdin=[*pairs(range(200, 220)), {"long": "", "short": ""}])
    assert accuracy(predicted.records[:-1], "wrong") == 1
    assert "unsupported" in str(predicted.records[1]["explanation"])
    assert "--source-field" in run("predict", tmp_path / "m", stdin=[{"short": "a"}], status=1).stderr
