"""Lemmas by rules of the form "cut so many letters and add these", chosen by a word's tag and ending."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable

from vaglio.tagging.conllu import GoldWord
from vaglio.tagging.spelling import normalize

_LONGEST_ENDING = 7
_RULES_PER_ENDING = 3
_KEEP_THEIR_FORM = ("PROPN", "SYM", "X", "PUNCT", "NUM")

Rule = tuple[int, str]
LemmaRules = dict[str, list[Rule]]
"""Keyed by "TAG -ending", or by "TAG word" for a word whose ending misleads. The likeliest rule is first."""


def lemma_of(word: str, pos: str, rules: LemmaRules, vocabulary: Container[str]) -> str:
    """The lemma of a normalized word. Of an ending's rules, the first that gives a known word wins."""
    if pos in _KEEP_THEIR_FORM:
        return word
    word = word.lower()
    if exception := rules.get(f"{pos} {word}"):
        return _apply(exception[0], word)
    for length in range(min(len(word), _LONGEST_ENDING), 0, -1):
        if candidates := rules.get(f"{pos} -{word[-length:]}"):
            lemmas = [lemma for rule in candidates if (lemma := _apply(rule, word))] or [word]
            if len(lemmas) == 1:
                return lemmas[0]
            return next((lemma for lemma in lemmas if lemma in vocabulary), lemmas[0])
    return word


def learn_lemma_rules(words: Iterable[GoldWord], vocabulary: Container[str]) -> LemmaRules:
    seen: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for word in words:
        if word.pos not in _KEEP_THEIR_FORM:
            seen[normalize(word.form).lower(), word.pos][normalize(word.lemma).lower()] += 1
    lemmas = {key: counts.most_common(1)[0][0] for key, counts in seen.items()}

    by_ending: defaultdict[tuple[str, str], Counter[Rule]] = defaultdict(Counter)
    for (form, pos), lemma in lemmas.items():
        rule = _rule(form, lemma)
        for length in range(max(1, rule[0]), min(len(form) - 1, _LONGEST_ENDING) + 1):
            by_ending[pos, form[-length:]][rule] += 1
    ranked = {
        key: [rule for rule, _ in counts.most_common(_RULES_PER_ENDING)]
        for key, counts in by_ending.items()
        if counts.total() >= 2
    }
    # An ending that only repeats what its shorter ending says is left out.
    rules = {
        f"{pos} -{ending}": best for (pos, ending), best in ranked.items() if best != ranked.get((pos, ending[1:]))
    }
    exceptions = {
        f"{pos} {form}": [_rule(form, lemma)]
        for (form, pos), lemma in lemmas.items()
        if form[0] != "-" and lemma_of(form, pos, rules, vocabulary) != lemma
    }
    return rules | exceptions


def _rule(form: str, lemma: str) -> Rule:
    shared = next((n for n, (a, b) in enumerate(zip(form, lemma, strict=False)) if a != b), min(len(form), len(lemma)))
    return len(form) - shared, lemma[shared:]


def _apply(rule: Rule, word: str) -> str:
    return word[: len(word) - rule[0]] + rule[1]
