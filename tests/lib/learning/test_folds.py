import numpy as np
import pytest

from vaglio.errors import VaglioError
from vaglio.learning.folds import group_keys, make_splits, wording_key


def test_wording_ignores_case_spacing_and_punctuation():
    assert wording_key("C’è  il WiFi!") == wording_key("c'e\u0300 il wi-fi") != wording_key("c'è il bar")


def test_groups_join_through_wording_and_field():
    keys = group_keys(np.array([5, 5, 7, 8, 9], np.uint64), np.array([0, 1, 1, 2, 0], np.uint64))
    assert keys.tolist() == [5, 5, 5, 8, 9]


def test_splits_are_stratified_and_keep_groups_whole():
    groups = np.arange(400) // 2
    targets = np.column_stack([groups < 10, groups % 2]).astype(np.float32)
    splits = make_splits(groups, targets, 5, seed=0)
    assert sorted(np.concatenate([split.held_out for split in splits])) == list(range(400))
    for split in splits:
        assert (len(split.held_out), targets[split.held_out, 0].sum()) == (80, 4)
        parts = [set(groups[rows]) for rows in (split.train, split.tune, split.held_out)]
        assert sum(map(len, parts)) == len(set.union(*parts)) == 200


def test_too_few_texts_are_refused():
    with pytest.raises(VaglioError, match="only 3 different"):
        make_splits(np.arange(30) % 3, np.ones((30, 1), np.float32), 5, seed=0)
