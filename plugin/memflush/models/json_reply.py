"""Finding the JSON in a model's reply, among fences, prose and thinking aloud."""

import json
import re
from collections.abc import Iterator
from typing import Any

import json5

from memflush.text import clean

_THINKING = re.compile(r"\A\s*<(think|thinking|reasoning)>.*?</\1>", re.DOTALL | re.IGNORECASE)
_OPENING = re.compile(r"""\{\s*(?:["'}]|\w+\s*:|//|\Z)|\[\s*(?:[{\]]|\Z)""")
_BRACKET_OR_STRING = re.compile(r""""(?:[^"\\]|\\.)*+(?:"|\Z)|'(?:[^'\\]|\\.)*+(?:'|\Z)|[{}\[\]]""", re.DOTALL)
_LENIENT_UP_TO = 40_000  # the JSON5 parser is slow


class UnfinishedError(ValueError):
    """The reply stops in the middle of its JSON. Completing it could turn half a sentence into a fact."""


def without_thinking(reply: str) -> str:
    return _THINKING.sub("", reply).strip()


def json_values(reply: str) -> Iterator[Any]:
    """Each outermost object or list in the reply, with clean strings and lower-case keys."""
    at = 0
    while opening := _OPENING.search(reply, at):
        at = _end_of_value(reply, opening.start())
        try:
            yield _tidy(_parse(reply[opening.start() : at]))
        except (ValueError, RecursionError):
            continue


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
