"""The agent's tools. The adapter describes them, in surface.js."""

from collections.abc import Callable
from datetime import date

from memflush.curation.inventory import ItemState, Sieve
from memflush.curation.verdicts import Action
from memflush.errors import InputError, member_of
from memflush.frontends import display
from memflush.frontends.gateway import replies
from memflush.frontends.gateway.rpc import Json
from memflush.notes.format import parse_day
from memflush.notes.item import Kind
from memflush.service import Service
from memflush.service.conversation import Conversation

_MOST_HITS = 50
_CHANGES = {"resolve": Action.RESOLVE, "correct": Action.EDIT, "drop": Action.DROP}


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


def list_(service: Service, conversation: Conversation, arguments: Json) -> str:
    view, project, since = (
        arguments.get("view") or "items",
        arguments.get("project"),
        _day(arguments, "since"),
    )
    project = _text(arguments, "project") if project else None
    if view == "agenda":
        return display.for_agent(display.agenda(service.agenda(conversation)), display.NO_AGENDA)
    if view == "recap":
        return display.for_agent(service.recap(conversation, project, since).markdown.splitlines(), "")
    if view != "items":
        raise InputError("view must be items, agenda or recap.")
    sieve = Sieve.of(arguments.get("kind") or None, project, ItemState.LIVE)
    items = service.items(conversation, sieve, since, _day(arguments, "until"))
    return display.for_agent([replies.line(item) for item in reversed(items)], "No item matches.")


def change(service: Service, conversation: Conversation, arguments: Json) -> str:
    item_id, action = _text(arguments, "id"), _text(arguments, "action")
    text = _text(arguments, "text") if arguments.get("text") else None
    if action == "undo":
        told = replies.undone(service.mending.undo(conversation, item_id))
    elif action in _CHANGES:
        due = _day(arguments, "due") if action == "correct" else None
        told = replies.changed(service.mending.judge(conversation, item_id, _CHANGES[action], text, due))
    else:
        raise InputError(f"action must be {', '.join(_CHANGES)} or undo.")
    return display.for_agent(told.splitlines(), "") + "\nTell the user what has changed, and how to undo it."


TOOLS: dict[str, Callable[[Service, Conversation, Json], str]] = {
    "memflush_search": search,
    "memflush_expand": expand,
    "memflush_remember": remember,
    "memflush_preview": preview,
    "memflush_save": save,
    "memflush_list": list_,
    "memflush_change": change,
}


def _text(arguments: Json, name: str) -> str:
    value = arguments.get(name)
    if not isinstance(value, str) or not value.strip():
        raise InputError(f"{name} must be some text.")
    return value


def _day(arguments: Json, name: str) -> date | None:
    day = parse_day(str(given := arguments.get(name) or ""))
    if given and day is None:
        raise InputError(f"{name} must be a day, as YYYY-MM-DD.")
    return day
