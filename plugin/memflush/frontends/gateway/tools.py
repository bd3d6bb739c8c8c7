"""The agent's tools. The adapter describes them, in surface.js."""

from collections.abc import Callable

from memflush.errors import InputError
from memflush.frontends import display
from memflush.frontends.gateway.rpc import Json
from memflush.notes.item import Kind
from memflush.service import Caller, Service

_MOST_HITS = 50


def search(service: Service, caller: Caller, arguments: Json) -> str:
    limit = arguments.get("limit")
    if limit is not None and not (isinstance(limit, int) and 1 <= limit <= _MOST_HITS):
        raise InputError(f"limit must be a whole number from 1 to {_MOST_HITS}.")
    return display.hits(service.search(caller, _text(arguments, "query"), limit))


def remember(service: Service, caller: Caller, arguments: Json) -> str:
    try:
        kind = Kind(arguments.get("kind") or Kind.FACT)
    except ValueError:
        raise InputError(f"kind must be one of: {', '.join(Kind)}.") from None
    return service.remember(caller, _text(arguments, "text"), kind)


TOOLS: dict[str, Callable[[Service, Caller, Json], str]] = {
    "memflush_search": search,
    "memflush_remember": remember,
}


def _text(arguments: Json, name: str) -> str:
    value = arguments.get(name)
    if not isinstance(value, str) or not value.strip():
        raise InputError(f"{name} must be some text.")
    return value
