"""One warning for text that is plainly not in the tagger's language."""

import logging
from collections import Counter

import numpy as np

from vaglio import bundled
from vaglio.tagging.tagger import Tagger
from vaglio.tagging.tokens import TaggedTexts

_log = logging.getLogger(__name__)
_WORDS_TO_JUDGE = 50
_FEWEST_COMMON = 0.2
_WORDS_OF_A_SENTENCE = 6


class LanguageWatch:
    """Judges once, by the first batches. Words of one or two letters look alike in many languages."""

    def __init__(self, tagger: Tagger) -> None:
        self._tagger = tagger
        self._words: Counter[str] = Counter()
        self._texts = 0

    def __call__(self, tagged: TaggedTexts) -> None:
        if self._words.total() >= _WORDS_TO_JUDGE:
            return
        self._texts += len(tagged.bounds) - 1
        for word, count in zip(tagged.words, np.bincount(tagged.word).tolist(), strict=True):
            if len(word.form) > 2 and word.form.isalpha() and not word.form.istitle():
                self._words[word.form.lower()] += count
        if self._words.total() < _WORDS_TO_JUDGE or self._fits(self._tagger):
            return
        better = next((code for code in bundled.LANGUAGES if self._fits(Tagger.open(bundled.tagger_path(code)))), None)
        # Headlines and keywords lack the common words of any language.
        if better != self._tagger.language and (better or self._words.total() >= _WORDS_OF_A_SENTENCE * self._texts):
            _log.warning(
                "the text does not look like %r, the language of the tagger; give %s when you tag or train",
                self._tagger.language,
                f"--lang {better}" if better else "another --lang or --tagger",
            )

    def _fits(self, tagger: Tagger) -> bool:
        return sum(self._words[word] for word in tagger.common_words) >= _FEWEST_COMMON * self._words.total()
