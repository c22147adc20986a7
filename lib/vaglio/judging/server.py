"""The connection to an OpenAI-compatible server. The key stays in this module."""

import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

import orjson

from vaglio.errors import UsageError
from vaglio.judging.faults import PassingError, meaning_of
from vaglio.judging.questions import Body

if TYPE_CHECKING:
    import ssl

    import openai

OPENAI = "https://api.openai.com/v1"
UNREACHABLE = -1
"""In place of an HTTP status."""
_SHORTEST_SECRET = 8


class Server:
    def __init__(self, base_url: str | None, key: str | None, timeout: float) -> None:
        self._key = (key or "").strip()
        if not (base_url or self._key):
            raise UsageError("no server; give --base-url, or set OPENAI_API_KEY for OpenAI's own")
        if not (self._key.isascii() and self._key.isprintable()):
            raise UsageError("OPENAI_API_KEY has characters that no key has; copy it again")
        self._base_url = (base_url or OPENAI).strip().rstrip("/").removesuffix("/chat/completions")
        try:
            parts = urlsplit(self._base_url)
            is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_valid = False
        if not is_valid:
            raise UsageError("--base-url is not a URL; write it like http://127.0.0.1:8080/v1")
        self.name = f"{parts.scheme}://{parts.netloc.rpartition('@')[2].lower()}{parts.path}"
        """Without a password, for messages and for the cache."""
        self._timeout = timeout
        self._lock = threading.Lock()
        self._certificates: ssl.SSLContext | None = None
        self._own = threading.local()

    @property
    def client(self) -> "openai.OpenAI":
        """This thread's: a shared one would look through all its connections, under a lock, for every request.

        It is made on first use, since the import takes a second, which a run from the cache does not need.
        """
        if not hasattr(self._own, "client"):
            with self._lock:
                import httpx2
                import openai

                self._certificates = self._certificates or httpx2.create_ssl_context()
                self._own.client = openai.OpenAI(
                    api_key=self._key or "none",  # The client wants one even for a local server.
                    base_url=self._base_url,
                    timeout=openai.Timeout(self._timeout, connect=10),
                    max_retries=0,
                    http_client=openai.DefaultHttpxClient(verify=self._certificates),
                )
        return self._own.client  # type: ignore[no-any-return]

    def complete(self, body: Body) -> Body:
        """One try. Raises what `meaning_of` makes of a failure."""
        client = self.client
        import httpx2
        import openai

        try:
            # Raw bytes, since the client's typed objects would take longer than all the rest.
            response = client.post("/chat/completions", cast_to=httpx2.Response, body=body)
        except openai.APIStatusError as error:
            response = error.response
        except openai.APITimeoutError as error:
            if not isinstance(error.__cause__, httpx2.ConnectTimeout):
                raise PassingError(f"no answer within --timeout {self._timeout:g}") from None
            raise PassingError("it does not accept the connection", UNREACHABLE) from None
        except openai.APIConnectionError as error:
            status = UNREACHABLE if isinstance(error.__cause__, httpx2.ConnectError) else 0
            raise PassingError(self.redacted(str(error.__cause__ or error)), status) from None
        return completion_in(response.status_code, self.parsed(response.text), body, _retry_after(response.headers))

    def parsed(self, text: str) -> Any:
        """JSON, or else the text itself."""
        text = self.redacted(text)
        with suppress(orjson.JSONDecodeError):
            return orjson.loads(text)
        return text

    def redacted(self, text: str) -> str:
        """Servers quote the key in their errors. A very short one is a placeholder, and may be a common word."""
        if len(self._key) >= _SHORTEST_SECRET:
            for spelling in (self._key, self._key.replace("/", "\\/")):
                text = text.replace(spelling, "[key]")
        return text


def completion_in(status: int, answer: Any, sent: Body, wait: float | None = None) -> Body:
    match status, answer:
        case 200, {"choices": [dict(), *_]}:
            return answer  # type: ignore[no-any-return]
    raise meaning_of(status, answer, sent, wait)


def _retry_after(headers: Mapping[str, str]) -> float | None:
    with suppress(KeyError, ValueError):
        return float(headers["retry-after-ms"]) / 1000
    with suppress(KeyError, ValueError):
        return float(headers["retry-after"])
    with suppress(KeyError, ValueError):
        return parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time()
    return None
