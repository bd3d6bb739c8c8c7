"""The frame around everything that memflush puts into a prompt."""

import re
from collections.abc import Iterable

from memflush.message import MEMORY_TAG
from memflush.tokens import count_tokens

_OUR_TAG = re.compile(rf"[<＜](?=[\W_]{{0,40}}{MEMORY_TAG})", re.IGNORECASE)


def enclosed(lead: str, lines: Iterable[str]) -> str:
    """Nothing, if there are no lines. No line can close the tag, or open another."""
    body = _OUR_TAG.sub("‹", "\n".join(lines))
    return body and f"<{MEMORY_TAG}>\n{lead}\n{body}\n</{MEMORY_TAG}>"


def fits(lead: str, lines: Iterable[str], max_tokens: int) -> bool:
    return count_tokens(enclosed(lead, lines)) <= max_tokens
