"""The ways in which a model fails: what kind of failure it is, and how long to wait."""

import re
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from email.utils import parsedate_to_datetime
from enum import Enum
from typing import TypeVar

from memflush.errors import MemflushError
from memflush.models.chat.json_reply import json_or_none
from memflush.redaction import redact
from memflush.text import clean, one_line, shorten

T = TypeVar("T")

_TOO_LARGE = re.compile(
    r"context[ _](?:length|window|size|limit)|(?:prompt|input|request) (?:is )?too (?:long|large)"
    r"|too many tokens|maximum number of tokens",
    re.IGNORECASE,
)
_NO_CREDIT = re.compile(r"insufficient[_ ](?:quota|balance|credit)|credit balance|billing_hard_limit", re.I)
"""Not "exceeded your current quota", which Google also says of a limit for the minute."""
_WRONG_KEY = re.compile(r"API key (?:not valid|expired)|(?:invalid|incorrect)[_ ]api[_ ]key", re.I)


class Fault(Enum):
    UNAVAILABLE = "the model cannot be reached now"
    MISCONFIGURED = "a key, a name or the credit needs a person, so trying again at once is no use"
    TOO_LARGE = "the request or its reply does not fit"
    UNUSABLE = "the model answered, but refused or did not follow the format"


class ModelError(MemflushError):
    def __init__(self, fault: Fault, message: str, *, retry_after: float = 0) -> None:
        super().__init__(message)
        self.fault = fault
        self.retry_after = retry_after


def failure(
    model: str, status: int | None, detail: str, headers: Mapping[str, str] | None = None
) -> ModelError:
    said = (f"HTTP {status}: " if status else "") + (excerpt(_message_in(detail)) or "an empty answer")
    if status == 402 or _NO_CREDIT.search(detail):
        return needs_a_person(model, said, "Add credit to the provider's account, or choose another model.")
    # A rate limit passes with time, unless one request alone is over it.
    is_throttled = status == 429 and "too large" not in detail
    if status == 413 or (_TOO_LARGE.search(detail) and not is_throttled):
        return ModelError(Fault.TOO_LARGE, f"{model}: {said}")
    if status in (401, 403) or _WRONG_KEY.search(detail):
        return needs_a_person(model, said, "Check the provider's key, or log in again.")
    if status == 404:
        return needs_a_person(model, said, "Check the model's name and base URL.")
    return ModelError(Fault.UNAVAILABLE, f"{model}: {said}", retry_after=_retry_after(headers or {}))


def needs_a_person(model: str, problem: str, remedy: str) -> ModelError:
    """The remedy is part of the message, which is all that the journal keeps for `/memflush` and `doctor`."""
    return ModelError(Fault.MISCONFIGURED, f"{model}: {problem.rstrip('.')}. {remedy}")


def cut_off(model: str) -> ModelError:
    return ModelError(Fault.TOO_LARGE, f"{model}: the reply was cut off")


def unusable(model: str, what: str) -> ModelError:
    return ModelError(Fault.UNUSABLE, f"{model}: {what}")


def check_access(model: str, url: str | None, key: str) -> None:
    """The SDKs meet these mistakes with errors that name neither the setting nor the cause."""
    if url and not re.fullmatch(r"https?://(?:\S+@)?(?:[\w.-]+|\[[\w:.%]+\])(?::\d{1,5})?(?:/\S*)?", url):
        raise ModelError(
            Fault.MISCONFIGURED, f"{model}: the base URL `{excerpt(url)}` is no http(s) address."
        )
    if not (key.isascii() and key.isprintable()) or "${" in key:
        raise ModelError(
            Fault.MISCONFIGURED, f"{model}: the API key holds a stray character or an unset ${{VARIABLE}}."
        )


def excerpt(text: str) -> str:
    """Servers echo keys and whole pages in their errors, and these go into logs and chats."""
    return shorten(one_line(redact(clean(text[:2000]))), 200)


def _message_in(body: str) -> str:
    match json_or_none(body):
        case {"error": {"message": str(message)}} | {"error": str(message)} | {"message": str(message)}:
            return message
    return body


def _retry_after(headers: Mapping[str, str]) -> float:
    value = headers.get("retry-after", "")
    if re.fullmatch(r"\d{1,9}(\.\d+)?", value):
        return float(value)
    try:
        return max(parsedate_to_datetime(value).timestamp() - time.time(), 0)
    except (ValueError, OverflowError):
        return 0


def within(seconds: float, model: str, call: Callable[[], T]) -> T:
    """The call's result. After a timeout, the caller must close the client to end the call."""
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(call())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, name="memflush-model-call", daemon=True).start()
    try:
        return outcome.result(seconds)
    except TimeoutError:
        raise ModelError(Fault.UNAVAILABLE, f"{model}: no answer within {seconds:.0f} s") from None
