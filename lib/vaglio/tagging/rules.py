"""Where languages differ in how they split words. A tagger learns these rules and stores them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

from vaglio.tagging.conllu import Sentence
from vaglio.tagging.spelling import normalize

# Small treebanks miss most abbreviations. None of these is also a word that may end a sentence.
_COMMON_ABBREVIATIONS = {
    "it": "sig sigg dott prof avv ing arch geom rag sen on mons egr gent spett ecc etc es pag pagg cap art artt "
    "tel cfr vol fig nr cit ca vs dr mr",
    "en": "mr mrs ms dr prof jr sr st mt ft vs etc inc ltd corp dept approx jan feb aug sept oct nov dec",
}


@dataclass(frozen=True)
class Rules:
    elides: bool
    """An apostrophe ends a token (l' acqua) and does not join one (don't)."""
    splits_hyphens: bool
    hyphen_prefixes: tuple[str, ...]
    """Where hyphens split, what stays joined all the same (e-mail)."""
    abbreviations: tuple[str, ...]
    """Words that keep their full stop, given without it."""

    @classmethod
    def from_json(cls, value: dict[str, Any]) -> Self:
        return cls(
            value["elides"], value["splits_hyphens"], tuple(value["hyphen_prefixes"]), tuple(value["abbreviations"])
        )

    @classmethod
    def learn(cls, sentences: Sequence[Sentence], language: str) -> Self:
        forms = Counter(normalize(word.form).lower() for sentence in sentences for word in sentence.words)
        before: dict[str, Counter[str]] = {"-": Counter(), ".": Counter()}
        elisions = 0
        for sentence in sentences:
            for left, right in pairwise(sentence.words):
                if left.end == right.start and left.form[0].isalpha():
                    elisions += normalize(left.form).endswith("'") and right.form[0].isalpha()
                    if right.form in before:
                        before[right.form][left.form.lower()] += 1

        contractions = sum(n for form, n in forms.items() if "'" in form[1:-1])
        prefixes: Counter[str] = Counter()
        for form, n in forms.items():
            head, _, tail = form.partition("-")
            if head.isalpha() and tail.isalpha():
                prefixes[head] += n
        splits_hyphens = before["-"].total() > prefixes.total()
        kept = [head for head, n in prefixes.items() if splits_hyphens and n >= 2 and n > before["-"][head]]
        abbreviations = {
            form[:-1]
            for form, n in forms.items()
            if n >= 2 and form[-1] == "." and form[:-1].isalpha() and len(form) > 2 and n > forms[form[:-1]]
        }
        abbreviations.update(_COMMON_ABBREVIATIONS.get(language, "").split())
        return cls(elisions > contractions, splits_hyphens, tuple(sorted(kept)), tuple(sorted(abbreviations)))
