"""The agent's tools. The adapter describes them, in surface.js."""

from collections.abc import Callable

from memflush.errors import InputError, member_of
from memflush.frontends import display
from memflush.frontends.gateway import replies
from memflush.frontends.gateway.rpc import Json
from memflush.notes.item import Kind
from memflush.service import Service
from memflush.service.conversation import Conversation

_MOST_HITS = 50


def search(service: Service, conversation: Conversation, arguments: Json) -> str:
    limit = arguments.get("limit")
    if limit is not None and not (isinstance(limit, int) and 1 <= limit <= _MOST_HITS):
        raise InputError(f"limit must be a whole number from 1 to {_MOST_HITS}.")
    results = service.search(conversation, _text(arguments, "query"), limit)
    return display.hits(results.hits, results.notices)


def expand(service: Service, conversation: Conversation, arguments: Json) -> str:
    return service.expand(conversation, _text(arguments, "reference")).text


def remember(service: Service, conversation: Conversation, arguments: Json) -> str:
    kind = member_of(Kind, arguments.get("kind") or Kind.FACT, "kind")
    finding = service.remember(conversation, _text(arguments, "text"), kind)
    return display.remembered(finding, held=service.holds_for_review)


def preview(service: Service, conversation: Conversation, arguments: Json) -> str:
    findings = service.previews.show(conversation, by_agent=True)
    if findings is None:
        return "The conversation is still being read. Call this tool again."
    return replies.preview_for_agent(findings) if findings else replies.NOTHING_TO_PREVIEW


def save(service: Service, conversation: Conversation, arguments: Json) -> str:
    numbers = arguments.get("numbers")
    if not isinstance(numbers, list) or not all(type(number) is int for number in numbers):
        raise InputError("numbers must be a list of the preview's numbers.")
    return replies.chosen(service.previews.save(conversation, numbers, by_agent=True))


TOOLS: dict[str, Callable[[Service, Conversation, Json], str]] = {
    "memflush_search": search,
    "memflush_expand": expand,
    "memflush_remember": remember,
    "memflush_preview": preview,
    "memflush_save": save,
}


def _text(arguments: Json, name: str) -> str:
    value = arguments.get(name)
    if not isinstance(value, str) or not value.strip():
        raise InputError(f"{name} must be some text.")
    return value
