from itertools import pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from vaglio.arrays import bounds_of, cut_runs, distinct, reduce_runs, renumbered

lengths = st.lists(st.integers(0, 12), max_size=12)


@given(lengths)
def test_reduce_runs_equals_a_loop(lengths):
    bounds = bounds_of(lengths)
    table = np.random.default_rng(0).normal(size=(bounds[-1], 2))
    expected = [table[a:b].max(axis=0) if b > a else [0, 0] for a, b in pairwise(bounds)]
    np.testing.assert_array_equal(reduce_runs(np.maximum, table, bounds), np.reshape(expected, (-1, 2)))


@given(lengths)
def test_cut_runs_keeps_the_bounds_and_the_limit(lengths):
    cut = cut_runs(bounds_of(lengths), 5)
    assert set(bounds_of(lengths)) <= set(cut)
    assert all(1 <= length <= 5 for length in np.diff(cut))


@given(st.lists(st.integers(0, 5)))
def test_distinct_restores_the_items(items):
    different, index = distinct(items)
    assert different == list(dict.fromkeys(items))
    assert [different[n] for n in index] == items


@given(st.lists(st.integers(0, 50)))
def test_renumbered_is_unique_with_its_inverse(numbers):
    numbers = np.array(numbers, int)
    for ours, numpys in zip(renumbered(numbers), np.unique(numbers, return_inverse=True), strict=True):
        assert ours.tolist() == numpys.tolist()
