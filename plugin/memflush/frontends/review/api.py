"""The page's calls. Each checks its arguments and asks the curator."""

from collections.abc import Callable
from datetime import date
from typing import Any, TypeVar

from memflush.curation.audit import Scope
from memflush.curation.curator import Curator
from memflush.curation.verdicts import Action, Ruling
from memflush.errors import InputError
from memflush.text import clean

T = TypeVar("T")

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

    def scope(self) -> Scope:
        return Scope(self.day("since"), self.day("until"))

    def parsed(self, name: str, parse: Callable[[str], T]) -> T:
        try:
            return parse(self.text(name))
        except ValueError as error:
            raise InputError(f"`{name}` is wrong: {error}.") from None

    def _of_type(self, name: str, kind: type[T]) -> T:
        if not isinstance(value := self._values.get(name), kind):
            raise InputError(f"`{name}` must be of type {kind.__name__}.")
        return value


def _judge(curator: Curator, given: Arguments) -> object:
    text = given.text("text") if given.has("text") else None
    return _with_chain(curator, curator.judge(given.text("id"), given.parsed("action", Action), text))


def _with_chain(curator: Curator, ruling: Ruling) -> object:
    return {"action": ruling.action, "chain": curator.chain(ruling.item.id)}


CALLS: dict[str, Callable[[Curator, Arguments], object]] = {
    "overview": lambda curator, given: curator.overview(given.day("until")),
    "docket": lambda curator, given: curator.docket(
        given.scope(), unchecked=given.flag("unchecked"), seen=given.texts("seen")
    ),
    "omissions": lambda curator, given: curator.omissions(given.scope(), given.number("offset")),
    "history": lambda curator, given: curator.history(given.text("id")),
    "source": lambda curator, given: curator.source(given.text("message"), given.text("quote")),
    "range": lambda curator, given: curator.range_of(given.number("flush")),
    "chart": lambda curator, given: curator.chart(
        given.text("session"), given.number("position") if given.has("position") else None
    ),
    "trial": lambda curator, given: curator.trial(given.text("prompt")),
    "judge": _judge,
    "undo": lambda curator, given: _with_chain(curator, curator.undo(given.text("id"))),
}
