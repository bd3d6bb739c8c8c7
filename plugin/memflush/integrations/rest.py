"""A peer's JSON API over HTTP, with failures in words that the user can act on."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import quote

import httpx2

from memflush.errors import InputError, MemflushError
from memflush.redaction import redact
from memflush.text import clean, one_line, shorten

_TIMEOUT_SECONDS = 60
_TRIES_WHEN_LIMITED = 5
_LONGEST_PAUSE = 30


class Api:
    def __init__(self, name: str, client: httpx2.Client, key_name: str) -> None:
        self._name = f"{name} at {client.base_url.copy_with(userinfo=b'')}".rstrip("/")
        self._client = client
        self._key_name = key_name

    def call(self, method: str, path: str, **request: Any) -> Any:
        response = self._send(method, path, request)
        if response.status_code in (401, 403):
            raise InputError(f"{self._name} refused access ({response.status_code}). Check {self._key_name}.")
        if not response.is_success:
            raise MemflushError(f"{self._name} answered {response.status_code}: {self._excerpt(response)}")
        try:
            return response.json() if response.content else None
        except ValueError:
            raise MemflushError(f"{self._name} did not answer in JSON: {self._excerpt(response)}") from None

    @contextmanager
    def reading_answer(self) -> Iterator[None]:
        try:
            yield
        except (KeyError, TypeError, AttributeError, ValueError) as error:
            raise MemflushError(
                f"{self._name} answered in a form that memflush does not know ({error!r})."
            ) from error

    def _send(self, method: str, path: str, request: dict[str, Any]) -> httpx2.Response:
        # Only a 429 is sent again: after any other failure, the write may have happened.
        for tries in range(1, _TRIES_WHEN_LIMITED + 1):
            try:
                response = self._client.request(method, path, **request)
            except httpx2.HTTPError as error:
                raise MemflushError(f"Cannot reach {self._name}: {error or type(error).__name__}") from error
            if response.status_code != 429 or tries == _TRIES_WHEN_LIMITED:
                break
            asked = response.headers.get("retry-after", "")
            time.sleep(min(int(asked) if asked.isdecimal() else 2**tries, _LONGEST_PAUSE))
        return response

    def _excerpt(self, response: httpx2.Response) -> str:
        key = self._client.headers.get("X-API-Key")
        text = response.text.replace(key, "…") if key else response.text
        return shorten(one_line(redact(clean(text[:10_000]))), 300)


@contextmanager
def open_api(name: str, url: str, key_name: str, key: str) -> Iterator[Api]:
    """Redirects are not followed, so the key goes to this address and no other."""
    headers = {"X-API-Key": checked_key(key_name, key)} if key else {}
    with httpx2.Client(base_url=checked_url(name, url), headers=headers, timeout=_TIMEOUT_SECONDS) as client:
        yield Api(name, client, key_name)


def checked_url(name: str, url: str) -> str:
    try:
        parsed = httpx2.URL(url)
        if parsed.scheme in ("http", "https") and parsed.host and not (parsed.query or parsed.fragment):
            return url
    except httpx2.InvalidURL:
        pass
    raise InputError(f"The address of {name} must be like http://host:port, and `{redact(url)}` is not.")


def checked_key(key_name: str, key: str) -> str:
    key = key.strip()
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"{key_name} has characters that no key has. Copy it again.")
    return key


def segment(text: str) -> str:
    """Text as one step of a URL's path."""
    return quote(text, safe="").replace(".", "%2E")
