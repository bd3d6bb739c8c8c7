"""Finding the JSON in a model's reply, among fences, prose and thinking aloud."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import json5

from memflush.text import clean

_THOUGHT_START = re.compile(r"\s*<(?:think|thinking|reasoning)>", re.IGNORECASE)
_THOUGHT_END = re.compile(r"</(?:think|thinking|reasoning)>", re.IGNORECASE)
_LONE_THOUGHT_END = re.compile(rf"^{_THOUGHT_END.pattern}$", re.IGNORECASE | re.MULTILINE)
_OPENING = re.compile(r"""\{\s*(?:["'}]|\w+\s*:|//|\Z)|\[\s*(?:[{\]]|\Z)""")
_BRACKET_OR_STRING = re.compile(
    r""""(?:[^"\\]|\\.)*+(?:"|\Z)|'(?:[^'\\]|\\.)*+(?:'|\Z)|[{}\[\]]""", re.DOTALL
)
_LENIENT_UP_TO = 40_000  # the JSON5 parser is slow


class UnfinishedError(ValueError):
    """The reply stops in the middle of its JSON. Completing it could turn half a sentence into a fact."""


@dataclass(frozen=True)
class Garbled:
    """Brackets that close, around something that is no JSON."""

    text: str


def without_thinking(reply: str) -> str:
    """What a model drafts while it thinks is not its answer."""
    is_opened = _THOUGHT_START.match(reply)
    # Some servers put the opening tag in the prompt.
    end = (_THOUGHT_END if is_opened else _LONE_THOUGHT_END).search(reply)
    if is_opened and not end:
        raise UnfinishedError("the reply ends before the model has finished thinking")
    return reply[end.end() if end else 0 :].strip()


def json_values(reply: str) -> Iterator[Any]:
    """Each outermost object or list in the reply, with clean strings and lower-case keys, or `Garbled`."""
    at = 0
    while opening := _OPENING.search(reply, at):
        at = _end_of_value(reply, opening.start())
        text = reply[opening.start() : at]
        try:
            value = _tidy(_parse(text))
        except (ValueError, RecursionError):
            value = Garbled(text)
        yield value


def json_or_none(body: str) -> Any:
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        return None


def token_count(usage: object, *names: str) -> int:
    """The sum of these fields of a usage report. Servers leave out any part of it."""
    counts = (usage.get(name) for name in names) if isinstance(usage, dict) else ()
    return sum(count for count in counts if isinstance(count, int) and 0 < count < 10**9)


def _end_of_value(text: str, start: int) -> int:
    depth = 0
    for token in _BRACKET_OR_STRING.finditer(text, start):
        depth += (token[0] in "{[") - (token[0] in "}]")
        if depth == 0:
            return token.end()
    raise UnfinishedError("the reply ends in the middle of its JSON")


def _parse(text: str) -> Any:
    try:
        return json.loads(text, strict=False)
    except ValueError:
        if len(text) > _LENIENT_UP_TO:
            raise
        return json5.loads(text)  # trailing commas, single quotes and comments; it never invents an ending


def _tidy(value: Any) -> Any:
    if isinstance(value, dict):
        return {key.strip().lower(): _tidy(part) for key, part in value.items() if part is not None}
    if isinstance(value, list):
        return [_tidy(part) for part in value]
    return clean(value) if isinstance(value, str) else value
