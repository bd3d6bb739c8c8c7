"""The page's calls. Each checks its arguments and asks the memory."""

from collections.abc import Callable
from datetime import date
from functools import partial
from typing import Any, TypeVar

from memflush.curation.audit import Scope
from memflush.curation.inventory import ItemState
from memflush.curation.verdicts import Action, Ruling
from memflush.errors import InputError
from memflush.frontends.pasting import Invocation
from memflush.memory import Memory
from memflush.notes.edit import NewDay
from memflush.notes.item import Kind
from memflush.text import clean

T = TypeVar("T")
Call = Callable[["Arguments"], object]

_MOST_HITS = 12
_LARGEST_NUMBER = 2**63 - 1
_YEARS = range(1900, 9000)


class Arguments:
    """A call's JSON object. A value of the wrong type is the caller's fault, and is named."""

    def __init__(self, values: object) -> None:
        if not isinstance(values, dict):
            raise InputError("The arguments must be a JSON object.")
        self._values: dict[str, Any] = values

    def has(self, name: str) -> bool:
        return self._values.get(name) is not None

    def text(self, name: str) -> str:
        return clean(self._of_type(name, str))

    def text_if_any(self, name: str) -> str | None:
        return self.text(name) if self.has(name) else None

    def texts(self, name: str) -> list[str]:
        return [str(value) for value in self._of_type(name, list)]

    def flag(self, name: str) -> bool:
        return self._of_type(name, bool)

    def number(self, name: str) -> int:
        if not 0 <= (number := self._of_type(name, int)) <= _LARGEST_NUMBER:
            raise InputError(f"`{name}` is out of range.")
        return number

    def day(self, name: str) -> date | None:
        if not self.has(name):
            return None
        if (day := self.parsed(name, date.fromisoformat)).year not in _YEARS:
            raise InputError(f"`{name}` is out of range.")
        return day

    def new_day(self, name: str) -> NewDay:
        return "" if self.text_if_any(name) == "" else self.day(name)

    def scope(self) -> Scope:
        return Scope(self.day("since"), self.day("until"), kind=self.text_if_any("kind"))

    def parsed(self, name: str, parse: Callable[[str], T]) -> T:
        try:
            return parse(self.text(name))
        except ValueError as error:
            raise InputError(f"`{name}` is wrong: {error}.") from None

    def _of_type(self, name: str, kind: type[T]) -> T:
        if not isinstance(value := self._values.get(name), kind):
            raise InputError(f"`{name}` must be of type {kind.__name__}.")
        return value


def _judge(memory: Memory, given: Arguments) -> object:
    ruling = memory.curator.judge(
        given.text("id"),
        given.parsed("action", Action),
        given.text_if_any("text"),
        project=given.text_if_any("project"),
        kind=given.text_if_any("kind"),
        due=given.new_day("due"),
        until=given.new_day("until"),
        version=given.text("version"),
    )
    return _with_chain(memory, ruling)


def _resolve(memory: Memory, given: Arguments) -> object:
    ruling = memory.curator.resolve(given.text("id"), given.text("answer"), version=given.text("version"))
    return _with_chain(memory, ruling)


def _undo(memory: Memory, given: Arguments) -> object:
    ruling = memory.curator.undo(given.text("id"), given.text("version"), action=given.text("action"))
    return _with_chain(memory, ruling)


def _with_chain(memory: Memory, ruling: Ruling) -> object:
    return vars(ruling) | {"chain": memory.curator.chain(ruling.item.id)}


def _add(memory: Memory, given: Arguments) -> object:
    return memory.curator.add(
        given.text("text"),
        given.text("kind"),
        message=given.text_if_any("message"),
        project=given.text_if_any("project") or "",
        until=given.day("until"),
        due=given.day("due"),
    )


def _docket(memory: Memory, given: Arguments) -> object:
    return memory.curator.docket(
        given.scope(),
        unchecked=given.flag("unchecked"),
        seen=given.texts("seen"),
        project=given.text_if_any("project"),
        status=given.text_if_any("status"),
    )


def calls_on(memory: Memory, invocation: Invocation) -> dict[str, Call]:
    curator = memory.curator
    return {
        "setup": lambda given: {"invocation": invocation, "kinds": list(Kind), "states": list(ItemState)},
        "revision": lambda given: curator.revision(),
        "overview": lambda given: curator.overview(given.day("until")),
        "docket": partial(_docket, memory),
        "cases": lambda given: curator.cases(given.texts("ids")),
        "omissions": lambda given: curator.omissions(given.scope(), given.number("offset")),
        "history": lambda given: curator.history(given.text("id")),
        "source": lambda given: curator.source(given.text("message"), given.text("quote")),
        "range": lambda given: curator.range_of(given.number("flush")),
        "chart": lambda given: curator.chart(
            given.text("session"), given.number("position") if given.has("position") else None
        ),
        "search": lambda given: memory.search(given.text("query"), _MOST_HITS),
        "inquire": lambda given: invocation.complete_fixes(memory.inquire(given.text("query"))),
        "briefing": lambda given: curator.briefing(given.text("prompt")),
        "agenda": lambda given: memory.agenda(),
        "add": partial(_add, memory),
        "judge": partial(_judge, memory),
        "resolve": partial(_resolve, memory),
        "undo": partial(_undo, memory),
    }
