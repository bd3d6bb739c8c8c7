"""Reading a vendor's failure: what kind it is, and how long to wait."""

import re
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime

from memflush.models.chat import Fault, ModelError
from memflush.text import clean, one_line, shorten
from memflush.transcripts.redaction import redact

_TOO_LARGE = re.compile(
    r"context[ _](?:length|window|size)|(?:prompt|input|request) (?:is )?too (?:long|large)|too many tokens", re.I
)
_FORMAT_REFUSED = re.compile(r"response_format|output_config|json_schema|structured output|grammar", re.I)


def failure(model: str, status: int | None, detail: str, headers: Mapping[str, str] | None = None) -> ModelError:
    if status == 413 or (status != 429 and _TOO_LARGE.search(detail)):
        fault = Fault.TOO_LARGE
    elif status in (401, 402, 403, 404):
        fault = Fault.MISCONFIGURED
    else:
        fault = Fault.UNAVAILABLE
    said = f"HTTP {status}: " if status else ""
    return ModelError(fault, f"{model}: {said}{excerpt(detail)}", retry_after=_retry_after(headers or {}))


def cut_off(model: str) -> ModelError:
    return ModelError(Fault.TOO_LARGE, f"{model}: the reply was cut off")


def unusable(model: str, what: str) -> ModelError:
    return ModelError(Fault.UNUSABLE, f"{model}: {what}")


def refuses_format(detail: str) -> bool:
    return _FORMAT_REFUSED.search(detail) is not None


def excerpt(text: str) -> str:
    """Servers echo keys and whole pages in their errors, and these go into logs and chats."""
    return shorten(one_line(redact(clean(text[:2000]))), 200)


def _retry_after(headers: Mapping[str, str]) -> float:
    value = headers.get("retry-after", "")
    if re.fullmatch(r"\d+(\.\d+)?", value):
        return float(value)
    try:
        return max(parsedate_to_datetime(value).timestamp() - time.time(), 0)
    except ValueError:
        return 0
