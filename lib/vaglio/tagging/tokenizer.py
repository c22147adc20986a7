"""Splitting texts into tokens and sentences."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import regex

from vaglio.arrays import Bools, Ints, bounds_of, lengths_of, owners, ranges
from vaglio.tagging.rules import Rules
from vaglio.tagging.spelling import APOSTROPHES
from vaglio.vocabulary import Columns, Table, Vocabulary

_A = f"[{APOSTROPHES}]"
_LETTERS = r"[\p{L}\p{N}_][\p{L}\p{M}\p{N}_\u00ad\u200c]*+"
_URL_TAIL = r"(?:[\p{L}\p{N}/#=&%_~+@$*-]++|\([\w%,.-]{1,100}\)|[.,;:!?']{1,3}(?=[\p{L}\p{N}/#=&%_~+-]))"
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
_PARAGRAPH = re.compile(r"\n\s*\n|\r\r|\u2029")
_LINE_BREAK = re.compile(r"[\n\r\u0085\u2028\u2029]")
# Only two rules look across a space: that for an initial, and that for a closing quote. This finds at least those.
_ACROSS_SPACES = re.compile(
    rf"[.{APOSTROPHES}](?:(?<=\.)(?<![a-z\d.]\.) |(?<={_A})(?<![a-z].)[^{APOSTROPHES}\n]{{1,81}}(?={_A}))"
)
_KEPT_SPACE = "\ud800"  # No text has a lone surrogate.


@dataclass(frozen=True)
class SplitTexts:
    """The tokens of some texts, end to end."""

    form: Ints  # [tokens] into the tokenizer's forms
    start: Ints  # [tokens] code points into the text
    sent: Ints  # [tokens] the sentence, counted within the text
    bounds: Ints  # [texts + 1] into the tokens


class Tokenizer:
    """The pattern is slow, so it sees each different stretch between two spaces once."""

    def __init__(self, rules: Rules) -> None:
        self.pattern = regex.compile(f"({_token_pattern(rules)})")
        self.forget()

    def forget(self) -> None:
        self.forms: Vocabulary[str] = Vocabulary()
        self.known_tokens = Table()
        self._stretches: Vocabulary[str] = Vocabulary()

    def __call__(self, texts: Sequence[str]) -> SplitTexts:
        stretches = [_ACROSS_SPACES.sub(_with_kept_spaces, text).split(" ") for text in texts]
        numbers = self._stretches.numbers(list(chain.from_iterable(stretches)))
        stretch = self._stretches.table(self._split).take(numbers)
        token = self.known_tokens.take(ranges(stretch["first"], stretch["tokens"]))
        form = self.forms.table(_traits_of).take(token["form"])
        # Offsets run through all the texts, as if a space joined them.
        offsets = bounds_of(stretch["length"] + 1)
        start = token["start"] + np.repeat(offsets[:-1], stretch["tokens"])
        firsts = bounds_of(lengths_of(stretches))
        bounds = bounds_of(stretch["tokens"])[firsts]
        text = owners(bounds)
        spaced, breaks, paragraph = _gaps(" ".join(texts), start, start + form["length"])
        sentences = np.cumsum(_opens_sentence(form["traits"], spaced, breaks, paragraph, bounds[text]))
        return SplitTexts(token["form"], start - offsets[firsts][text], sentences - sentences[bounds[text]], bounds)

    def _split(self, stretches: list[str]) -> Columns:
        """Adds their tokens to `known_tokens`, and says where those are."""
        pieces = self.pattern.split("\n".join(stretches).replace(_KEPT_SPACE, " "))  # gap, token, gap, ..., gap
        start, lengths = bounds_of(lengths_of(pieces))[1:-1:2], lengths_of(stretches)
        offsets = bounds_of(lengths + 1)
        bounds = start.searchsorted(offsets)
        firsts = len(self.known_tokens) + bounds[:-1]
        self.known_tokens.extend({"form": self.forms.numbers(pieces[1::2]), "start": start - offsets[owners(bounds)]})
        return {"first": firsts, "tokens": np.diff(bounds), "length": lengths}


def _with_kept_spaces(match: re.Match[str]) -> str:
    return match[0].replace(" ", _KEPT_SPACE)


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
    alternatives = [r"\p{L}++(?=[\n ,]|$)", *_SPECIAL]  # The first is a short cut for most tokens.
    if rules.abbreviations:
        alternatives.append(rf"(?=\p{{L}}++\.(?!\.)){_any_of(rules.abbreviations)}\.")
    alternatives += [rf"{_LETTERS}(?:(?:{'|'.join(joins)}){_LETTERS})*+{ending}", _PUNCTUATION]
    return rf"(?=\S)(?:{'|'.join(alternatives)})"


def _any_of(words: Sequence[str]) -> str:
    return f"(?i:{'|'.join(map(regex.escape, words))})"


def _traits_of(forms: list[str]) -> Columns:
    traits = [
        (False, False, False, form[0].islower())
        if form[0].isalnum() or form[0] in "@#"
        else [bool(has(form)) for has in _TRAITS]
        for form in forms
    ]
    flags = np.fromiter(chain.from_iterable(traits), bool).reshape(-1, len(_TRAITS))
    return {"traits": flags, "length": lengths_of(forms)}


def _gaps(text: str, start: Ints, end: Ints) -> Bools:
    """[3, tokens]: whether anything, a line break, and an empty line come before each token."""
    gaps = np.zeros((3, len(start) + 1), bool)
    gaps[0, 1:-1] = start[1:] > end[:-1]
    for row, pattern in enumerate((_LINE_BREAK, _PARAGRAPH), 1):
        gaps[row, start.searchsorted([match.start() for match in pattern.finditer(text)])] = True
    return gaps[:, :-1]


def _opens_sentence(traits: Bools, spaced: Bools, breaks: Bools, paragraph: Bools, text_start: Ints) -> Bools:
    """Whether each token starts a sentence. Closing quotes and emoji stay with the sentence they follow."""
    position = np.arange(len(traits))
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
