"""The connection to an OpenAI-compatible server. The key stays in this module."""

import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

import orjson

from vaglio.errors import UsageError
from vaglio.judging.faults import PassingError, meaning_of
from vaglio.judging.questions import Body

if TYPE_CHECKING:
    import ssl

    import httpx2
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
        self._own = threading.local()

    @cached_property
    def client(self) -> openai.OpenAI:
        """It is made on first use, since the import takes a second, which a run from the cache does not need."""
        import openai

        return openai.OpenAI(
            api_key=self._key or "none",  # The client wants one even for a local server.
            base_url=self._base_url,
            timeout=openai.Timeout(self._timeout, connect=10),
            max_retries=0,
            http_client=openai.DefaultHttpxClient(verify=self._certificates),
        )

    def complete(self, body: Body) -> Body:
        """One try. Raises what `meaning_of` makes of a failure."""
        connection = self.connection()
        import httpx2

        try:
            response = connection.post(f"{self._base_url}/chat/completions", content=orjson.dumps(body))
        except httpx2.ConnectTimeout:
            raise PassingError("it does not accept the connection", UNREACHABLE) from None
        except httpx2.TimeoutException:
            raise PassingError(f"no answer within --timeout {self._timeout:g}") from None
        except httpx2.RequestError as error:
            status = UNREACHABLE if isinstance(error, httpx2.ConnectError) else 0
            raise PassingError(self.redacted(str(error) or type(error).__name__), status) from None
        return completion_in(response.status_code, self.parsed(response.text), body, _retry_after(response.headers))

    def connection(self) -> httpx2.Client:
        """This thread's: a shared one would look through all its connections, under a lock, for every request.

        It has `client`'s headers and skips its other layers, which would take a third of the judge's time.
        """
        if not hasattr(self._own, "connection"):
            with self._lock:
                import openai

                headers = self.client.auth_headers | self.client.default_headers
                self._own.connection = openai.DefaultHttpxClient(
                    headers={name: value for name, value in headers.items() if isinstance(value, str)},
                    timeout=self.client.timeout,
                    verify=self._certificates,
                )
        return self._own.connection  # type: ignore[no-any-return]

    @cached_property
    def _certificates(self) -> ssl.SSLContext:
        import httpx2

        return httpx2.create_ssl_context()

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
