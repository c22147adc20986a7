"""Splitting texts into tokens and sentences."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import regex

from vaglio.arrays import Bools, Ints, RowCache, bounds_of, distinct, owners
from vaglio.tagging.rules import Rules
from vaglio.tagging.spelling import APOSTROPHES

_A = f"[{APOSTROPHES}]"
_LETTERS = r"[\p{L}\p{N}_][\p{L}\p{M}\p{N}_\u00ad\u200c]*+"
_URL_TAIL = r"(?:[\p{L}\p{N}/#=&%_~+@$*-]|\([\w%,.-]{1,100}\)|[.,;:!?']{1,3}(?=[\p{L}\p{N}/#=&%_~+-]))"
_HOST = r"[\w-]{1,63}+"
_DOMAINS = "com|org|net|edu|gov|info|it|eu|uk|de|fr|ch|ly|tv|io|gl"

# Every repeat that can fail is bounded, so that no text takes quadratic time.
_SPECIAL = (
    rf"(?i:https?://|www\.){_URL_TAIL}++",
    rf"\w[\w.+-]{{0,63}}+@{_HOST}(?:\.{_HOST}){{1,5}}",
    rf"(?=\w){_HOST}(?:\.{_HOST}){{0,4}}\.(?:{_DOMAINS})\b(?:/{_URL_TAIL}*+)?",
    r"[0-9#*]\ufe0f?\u20e3",  # A keycap emoji starts like a number or a hashtag.
    rf"[@#]{_LETTERS}",
    rf"[:;=](?:[-^]|{_A})?(?:\)++|\((?!\w)\(*+|(?:D++|[Pp*\]|]|/(?!/))(?!\w))",
    r"(?<!\S)(?:[:;]-?[Oo3cS$@]|\(-?:|[xX]\)++)(?!\w)",
    r"</?3++(?!\d)|\^[_.-]{0,9}\^|(?:[oOT>*-]_{1,9}[oOT<*-]|-\.-|\*[oO.-]\*|>\.<|[oO]\.[oO])(?![\w.])",
    r"(?:\p{L}\p{M}*+\.){2,9}(?![\p{L}.])|\p{Lu}\p{M}*+\.(?= \p{Lu})",
    rf"\d++(?:[.,:/]\d++)++|\d{{3}}-\d{{3,4}}(?:-\d{{4}})?(?!\d)|\d++°|(?<!\S){_A}\d\d(?!\d|{_A})",
)
_PUNCTUATION = rf"[.!?…]++|-++|\*++|=++|<++|>++|~++|\+++|{_A}{{2}}|(?![\s\p{{Cf}}\p{{Cc}}])\X"

_ENDS, _TRAILS_OFF, _CLOSES, _LOWER = range(4)
_TRAITS = (
    regex.compile(r"[.!?…。！？]+$").match,
    regex.compile(r"[.…]*(?:\.\.|…)$").match,
    regex.compile(rf"[\p{{Pe}}\p{{Pf}}\"{APOSTROPHES}]+$|[:;=]\S|<3|\p{{Extended_Pictographic}}").match,
    regex.compile(r"\p{Ll}|[,;]$").match,
)
_PARAGRAPH = regex.compile(r"\n\s*\n|\r\r|\u2029").search
_LINE_BREAK = regex.compile(r"[\n\r\u0085\u2028\u2029]").search


@dataclass(frozen=True)
class SplitTexts:
    """The tokens of some texts, end to end. Work on a form is done once, for its entry in `forms`."""

    forms: list[str]
    form: Ints  # [tokens] into forms
    start: Ints  # [tokens] code points into the text
    sent: Ints  # [tokens] the sentence, counted within the text
    bounds: Ints  # [texts + 1] into the tokens


class Tokenizer:
    def __init__(self, rules: Rules) -> None:
        self._split = regex.compile(f"({_token_pattern(rules)})").split
        self._traits = RowCache(_traits_of)

    def __call__(self, texts: Sequence[str]) -> SplitTexts:
        # Each text splits into gap, token, gap, ..., gap. An empty token after the last gap keeps the
        # tokens of the whole batch in the odd places, where numpy sums their offsets in one go.
        splits = [[*self._split(text), ""] for text in texts]
        pieces = list(chain.from_iterable(splits))
        offsets = bounds_of(np.fromiter(map(len, pieces), np.int64, len(pieces)))
        slots = bounds_of([len(split) // 2 for split in splits])
        bounds = slots - np.arange(len(slots))
        text = owners(bounds)
        slot = np.arange(len(text)) + text
        start = offsets[2 * slot + 1] - offsets[2 * slots[text]]
        forms, form = distinct(list(filter(None, pieces[1::2])))
        gaps, gap = distinct(pieces[::2])
        opens = _opens_sentence(self._traits(forms)[form], gaps, gap[slot], bounds[text])
        sentences = np.cumsum(opens)
        return SplitTexts(forms, form, start, sentences - sentences[bounds[text]], bounds)


def _token_pattern(rules: Rules) -> str:
    joins = [r"\*{1,9}(?=\p{L})", r"(?<=\p{Lu})&(?=\p{Lu})"]
    if not rules.splits_hyphens:
        joins.append("-")
    elif rules.hyphen_prefixes:
        joins.append(rf"(?=-)(?<=\b{_any_of(rules.hyphen_prefixes)})-")
    if rules.elides:
        # A last apostrophe belongs to its word (po', perche') unless it closes a quotation.
        in_quotes = rf"(?<=(?<![\p{{L}}\p{{M}}\p{{N}}]){_A}\p{{L}}[^{APOSTROPHES}\n]{{0,80}}{_A})"
        ending = rf"(?:{_A}(?<=[\p{{L}}\p{{M}}].)(?:(?=\p{{L}})|(?<=\b(?i:po).)|(?!{_A}|{in_quotes})))?"
    else:
        joins.append(rf"{_A}(?=\p{{L}})")
        ending = ""
    alternatives = [r"\p{L}++(?=[ ,]|$)", *_SPECIAL]  # The first is a short cut for most tokens.
    if rules.abbreviations:
        alternatives.append(rf"(?=\p{{L}}++\.(?!\.)){_any_of(rules.abbreviations)}\.")
    alternatives += [rf"{_LETTERS}(?:(?:{'|'.join(joins)}){_LETTERS})*+{ending}", _PUNCTUATION]
    return rf"(?=\S)(?:{'|'.join(alternatives)})"


def _any_of(words: Sequence[str]) -> str:
    return f"(?i:{'|'.join(map(regex.escape, words))})"


def _traits_of(forms: list[str]) -> Bools:
    return np.array([[bool(has(form)) for has in _TRAITS] for form in forms], bool).reshape(-1, len(_TRAITS))


def _opens_sentence(traits: Bools, gaps: list[str], gap: Ints, text_start: Ints) -> Bools:
    """Whether each token starts a sentence. Closing quotes and emoji stay with the sentence they follow."""
    spaced, breaks, paragraph = (
        np.array([bool(has(g)) for g in gaps], bool)[gap] for has in (len, _LINE_BREAK, _PARAGRAPH)
    )
    position = np.arange(len(gap))
    clings = np.roll(~spaced & (position > text_start) & ~traits[:, _ENDS] & ~traits[:, _CLOSES], -1)
    trails = traits[:, _CLOSES] & ~(spaced & clings)  # A quote that clings to the next word opens.
    last_full = np.maximum.accumulate(np.where(trails, -1, position))
    before = np.concatenate([[-1], last_full])[:-1]
    after_end = (before >= text_start) & traits[before, _ENDS] & ~trails & ~traits[:, _ENDS]
    # Reviews often go on in lower case after a full stop, but not after dots or a closing quote.
    hesitant = traits[before, _TRAILS_OFF] | (before < position - 1)
    lower = traits[:, _LOWER]
    opens: Bools = (after_end & ~(hesitant & lower)) | (breaks & ~lower) | paragraph
    return opens
