"""What a server's refusal means: give up the run, give up the record, try again, or ask in another way."""

from dataclasses import dataclass
from typing import Any

import regex

from vaglio.errors import VaglioError, excerpt
from vaglio.judging.limits import RESUME, Tokens
from vaglio.judging.questions import Body, Question, RequestFailedError

_REASONING_TOKENS = 4096
_OPTIONS = {
    "logprobs": r"log_?probs",
    "response_format": r"response_format|json_schema|structured output|grammar",
    "max_tokens": r"max_tokens",
    "temperature": r"temperature",
}
_EXTRAS = frozenset(("logprobs", "response_format"))
_TOO_LONG = regex.compile(
    r"(?i)context[ _](?:length|size|window)|too long|(?:request|entity|payload) too large|too many (?:input )?tokens"
).search
_NO_QUOTA = regex.compile(r"(?i)insufficient_quota|billing_hard_limit|credit balance").search
_WRONG_KEY = regex.compile(r"(?i)(?:invalid|incorrect)[ _]api[ _]key|api key not valid").search
_NO_MODEL = regex.compile(
    r"(?i)model_not_found|(?:invalid|unknown|no such) model|server is pinned to"
    r"|model .{0,100}(?:not (?:found|exist|served)|decommissioned)"
).search
_FILTERED = regex.compile(r"(?i)content[ _](?:filter|policy|management)|moderation|flagged").search
_PASSING = (408, 409, 425, 429)


class PassingError(Exception):
    """Worth another try, after `wait` seconds if the server said so."""

    def __init__(self, reason: str, status: int = 0, wait: float | None = None) -> None:
        super().__init__(reason)
        self.status = status
        self.wait = wait


class RefusedOptionError(Exception):
    """The request may pass without these options."""

    def __init__(self, options: frozenset[str], *, certain: bool) -> None:
        self.options = options
        self.certain = certain


@dataclass
class Dialect:
    """What the server has refused so far, and so is left out of every request."""

    needs_temperature: bool = False
    keeps_max_tokens: bool = False
    refused: frozenset[str] = frozenset()

    def body(self, question: Question, also_without: frozenset[str] = frozenset()) -> Body:
        refused = self.refused | also_without
        body = {key: value for key, value in question.body.items() if key.removeprefix("top_") not in refused}
        if "max_tokens" in refused:  # A reasoning model, whose thoughts count against the limit.
            room = 0 if self.keeps_max_tokens else _REASONING_TOKENS
            body["max_completion_tokens"] = question.body["max_tokens"] + room
        return body

    def most_tokens(self, question: Question) -> Tokens:
        body = self.body(question)
        return question.input_tokens, body.get("max_tokens") or body["max_completion_tokens"]

    def learn(self, options: frozenset[str]) -> None:
        if "temperature" in options and self.needs_temperature:
            raise VaglioError(
                "the model refuses a temperature, which this run needs; choose another model, "
                "or write 'default' for each --temperature"
            )
        self.refused |= options


def meaning_of(status: int, answer: Any, sent: Body, wait: float | None = None) -> Exception:
    """`answer` is the body of a response without a completion. A `VaglioError` as such ends the run."""
    error = answer.get("error") or answer if isinstance(answer, dict) else answer
    details = error if isinstance(error, dict) else {}
    message = str(details.get("message") or details.get("detail") or error)
    if status == 200 and str(details.get("code")).isdecimal():
        status = int(details["code"])
    said = " ".join([message[:2000], *(str(details.get(key, "")) for key in ("type", "code"))])
    shown = f"HTTP {status}, {excerpt(message, 200)}"

    if status == 401 or _WRONG_KEY(said):
        return VaglioError("the server refuses the key; check OPENAI_API_KEY")
    if status == 402 or _NO_QUOTA(said):
        return VaglioError(f"the quota is exhausted ({shown}); add credit, then {RESUME}")
    if status == 413 or _TOO_LONG(said):
        return RequestFailedError(f"the text is too long for the model ({shown})")
    named = [
        option
        for option, pattern in _OPTIONS.items()
        if option in sent and regex.search(pattern, str(details.get("param") or said), regex.IGNORECASE)
    ]
    if named and status != 429:
        return RefusedOptionError(frozenset(named), certain=True)
    if status in (404, 405) or _NO_MODEL(said):
        return VaglioError(f"the server has no such model or path ({shown}); check --model and --base-url")
    if status in _PASSING or status >= 500 or status == 200:
        return PassingError(shown, status, wait)
    if not _FILTERED(said):
        if extras := _EXTRAS.intersection(sent):
            return RefusedOptionError(extras, certain=False)
        if status == 403:
            return VaglioError(f"the server denies access ({shown}); check OPENAI_API_KEY and --model")
    return RequestFailedError(f"the server refused the request ({shown})")
