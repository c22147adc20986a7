"""Reading what an LLM answered. Whatever is not plainly a yes or a no is no answer."""

import json
import math
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

import regex

from vaglio.errors import excerpt
from vaglio.judging.questions import Body, NoAnswerError, Question, RequestFailedError, Verdict

_WORDS = {"yes": 1, "true": 1, "sì": 1, "1": 1, "no": 0, "false": 0, "0": 0}
_THOUGHTS = regex.compile(r"^.*</think(?:ing)?>", regex.DOTALL)
_YES_OR_NO = regex.compile(
    r"""(?ix) \W* (?: (?:the\s+)? (?:answer|verdict) (?:\s+is)? \W* )?
    (yes|no|sì) \b (?! \W* (?:(?:and|or)\s+)? (?:yes|no) \W* (?:$|[.,]) )
    (?= [*_"'`]* \s* (?:$|[\n.,;:!(}–—]|-\s) | \s+ (?:the|it|this|there|because) \b )"""
)
_DECLINING = regex.compile(r"(?i)\bI(?:'m| am)? (?:can ?not|can't|won't|unable|not able|not sure|don't know)").search
_QUOTED_WORDS = regex.compile(r"\w+(?:[.,]\d+)*|[%$€£]").findall
_START, _END = r"(?<![\p{Latin}\d])", r"(?![\p{Latin}\d])"
_STARTS, _ENDS = regex.compile(_START).match, regex.compile(_END).match
_SMALLEST_CONTEXT = 512
_LARGE_CONTEXT = 2048


@dataclass(frozen=True)
class Reply:
    """What is kept of a completion."""

    content: str
    spelled: str
    """The tokens of the log-probabilities, joined."""
    chances: list[tuple[int, float]]
    """For each yes or no in `spelled`, where it starts and the probability of a yes there."""
    prompt_tokens: int

    @classmethod
    def of(cls, completion: Body) -> Self:
        match completion["choices"][0]:
            case {"message": {"refusal": str(reason)}} if reason:
                raise NoAnswerError(f"the model refused: {excerpt(reason, 120)}")
            case {"finish_reason": "content_filter"}:
                raise NoAnswerError("the server's content filter stopped the answer")
            case {"finish_reason": "length"}:
                raise NoAnswerError("the answer was cut off; raise --max-tokens")
            case {"message": {"content": str(content)}} as choice if content.strip():
                return cls(content, *_chances(choice), (usage_of(completion) or (0, 0))[0])
        raise NoAnswerError("the answer is empty")

    def verdicts(self, question: Question) -> dict[str, Verdict]:
        if _was_cut(question, self.prompt_tokens):
            raise RequestFailedError(
                f"the text is too long: the server read only {self.prompt_tokens} of about "
                f"{question.input_tokens} tokens; give the model a larger context"
            )
        content = _THOUGHTS.sub("", self.content).strip()
        verdicts = self._from_json(content, question) if question.as_json else self._from_word(content, question)
        if verdicts is None:
            wanted = "a verdict on every label" if question.as_json else "yes or no"
            raise NoAnswerError(f"the answer is not {wanted}: {excerpt(content, 120)}")
        return verdicts

    def _from_word(self, content: str, question: Question) -> dict[str, Verdict] | None:
        found = _YES_OR_NO.match(content)
        if found is None or _DECLINING(content[:40].replace("’", "'")):
            return None
        return {question.labels[0]: Verdict(_WORDS[found[1].lower()], self._chance_after(r"\W*"))}

    def _from_json(self, content: str, question: Question) -> dict[str, Verdict] | None:
        """A server that ignores the format may put prose or a code fence around the object."""
        try:
            answer = json.JSONDecoder(strict=False).raw_decode(content, content.index("{"))[0]
        except RecursionError, ValueError:
            return None
        named = {name.casefold(): value for name, value in answer.items()}
        verdicts = {}
        for label in question.labels:
            found = named.get(label.casefold())
            word, quotes = (found.get("verdict"), found.get("evidence")) if isinstance(found, dict) else (found, [])
            if (yes := _WORDS.get(str(word).strip().lower())) is None:
                return None
            chance = self._chance_after(rf'.*?"{regex.escape(label)}"\s*:\s*(?:\{{[^{{}}]*?"verdict"\s*:\s*)?"?')
            quotes = quotes if isinstance(quotes, list) else [quotes]
            verdicts[label] = Verdict(yes, chance, [quote for quote in quotes if isinstance(quote, str) and yes])
        return verdicts

    def _chance_after(self, pattern: str) -> float | None:
        if not self.chances:
            return None
        start = thoughts.end() if (thoughts := _THOUGHTS.match(self.spelled)) else 0
        found = regex.match(pattern, self.spelled, regex.DOTALL | regex.IGNORECASE, pos=start)
        return dict(self.chances).get(found.end()) if found else None


def usage_of(completion: Body) -> tuple[int, int] | None:
    match completion.get("usage"):
        case {"prompt_tokens": int(read), "completion_tokens": int(written)} if read:
            return read, written
    return None


def quoted_from(text: str, quote: str) -> str | None:
    """The text's own words that the quotation stands for, whatever its case, spacing and quotation marks."""
    words, quote = _QUOTED_WORDS(quote), quote.strip()
    # Compiling a pattern takes longer than all else about a record, and most quotations need none.
    if not words or words[0].casefold() not in text.casefold():
        return None
    if (start := text.find(quote)) >= 0 and _STARTS(text, start) and _ENDS(text, start + len(quote)):
        return quote
    for pattern in (regex.escape(quote), r"\W*".join(map(regex.escape, words))):
        if found := regex.search(f"{_START}{pattern}{_END}", text, regex.IGNORECASE):
            return found[0]
    return None


def _chances(choice: Body) -> tuple[str, list[tuple[int, float]]]:
    spelled, chances = "", []
    with suppress(KeyError, OverflowError, TypeError):  # Servers leave out, or garble, what they do not support.
        for step in choice["logprobs"]["content"]:
            if (word := _word_in(step)) in _WORDS:
                odds = [0.0, 0.0]
                for other in {x["token"]: x for x in (step, *(step.get("top_logprobs") or ()))}.values():
                    if _word_in(other) in _WORDS:
                        odds[_WORDS[_word_in(other)]] += math.exp(other["logprob"])
                # An answer that is not listed has, at most, what the listed one leaves.
                yes, no = odds[1] or max(0, 1 - odds[0]), odds[0] or max(0, 1 - odds[1])
                chances.append((len(spelled) + step["token"].lower().index(word), yes / (yes + no)))
            spelled += step["token"]
    return spelled if chances else "", chances


def _word_in(step: dict[str, Any]) -> str:
    return str(step["token"]).strip(' \n"*.,:').lower()


def _was_cut(question: Question, read: int) -> bool:
    """Some servers drop what does not fit, and only their count of tokens shows it.

    It is then below the number of words, or exactly fills a context. A very small count comes from a server that
    leaves out what it had seen before.
    """
    if read < _SMALLEST_CONTEXT or read >= question.input_tokens * 0.87:
        return False
    fills_a_context = read >= _LARGE_CONTEXT and 1 in (read.bit_count(), (read + 1).bit_count())
    return fills_a_context or read < 0.9 * sum(len(content.split()) for content in question.contents)
