"""What an edit makes of an item. Its dates and its project stay, unless the edit names them."""

import re
from dataclasses import dataclass
from datetime import date
from typing import Literal

from memflush.errors import InputError, require_days
from memflush.language import any_of
from memflush.notes.format import compose, parse_day, project_name
from memflush.notes.item import DUE, LOOPS, PROJECT, Item, Kind, due_in, project_in

_UNTIL = re.compile(rf" (?:{any_of(lambda x: x.wording.until)})\d{{4}}-\d\d-\d\d[.。]?")

NewDay = date | Literal[""] | None


@dataclass(frozen=True)
class Revision:
    """What is None stays as it is, and an empty string takes it away."""

    text: str | None = None
    project: str | None = None
    kind: Kind | None = None
    due: NewDay = None
    until: NewDay = None

    def applied_to(self, item: Item) -> tuple[str, dict[str, str]]:
        """The new text, and the fields of its marker."""
        text, kind = item.text if self.text is None else self.text, self.kind or item.kind
        require_fitting_days(kind, self.due, self.until)
        typed_until = parse_day("".join(_UNTIL.findall(text)))
        until = (typed_until or item.until) if self.until is None else self.until or None
        due = (due_in(text) or item.due) if self.due is None else self.due or None
        project = (project_in(text) or item.project) if self.project is None else project_name(self.project)
        if kind is Kind.TASK:
            until, due = None, due or until
        due = due if kind in LOOPS else None
        if until not in (typed_until, item.until) or (typed_until and typed_until != until):
            text = compose(_UNTIL.sub("", text), until=until)
        if (due, project) != (due_in(text), project_in(text)):
            text = compose(PROJECT.sub("", DUE.sub("", text)), due=due, project=project)
        return text, {"kind": kind, "until": str(until or "")}


def require_fitting_days(kind: Kind, due: NewDay, until: NewDay) -> None:
    """A flush passes over a date that makes no sense. A person is told."""
    require_days(due=due, until=until)
    if due and kind not in LOOPS:
        raise InputError("Only a task or an open question can be due.")
    if until and kind is Kind.TASK:
        raise InputError("A task has no last day, as it stays until it is done. Say when it is due.")
