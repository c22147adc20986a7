import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from vaglio.vocabulary import Vocabulary


@given(st.lists(st.lists(st.integers(0, 20))))
def test_each_key_is_computed_once_and_found_again(batches):
    vocabulary, computed = Vocabulary(), []

    def doubled(keys):
        computed.extend(keys)
        return {"double": np.array(keys, int) * 2}

    for keys in batches:
        numbers = vocabulary.numbers(keys)
        assert vocabulary.table(doubled).take(numbers)["double"].tolist() == [2 * key for key in keys]
    assert computed == vocabulary.keys == list(dict.fromkeys(key for keys in batches for key in keys))
