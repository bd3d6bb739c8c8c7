"""One remembered thing: one line of a daily note."""

import re
from dataclasses import dataclass
from datetime import date
from enum import StrEnum

from memflush.audience import PRIVATE
from memflush.language import any_of

BEFORE_A_DETAIL = "(?:(?<=[.!?。！？…]) |(?<=[。！？]))"
"""Nobody types a space after a Chinese full stop."""
PROJECT = re.compile(
    rf"{BEFORE_A_DETAIL}(?:{any_of(lambda x: x.wording.project)})(?P<name>.{{1,60}}?)(?:[.。](?= |$)|$)"
)
DUE = re.compile(
    rf"(?: |(?<=[。！？]))(?:{any_of(lambda x: x.wording.due)})(?P<day>\d{{4}}-\d\d?-\d\d?)(?!\d)[.。]?"
)


class Kind(StrEnum):
    DECISION = "decision"
    CONSTRAINT = "constraint"
    OPEN_QUESTION = "open_question"
    PREFERENCE = "preference"
    CORRECTION = "correction"
    FACT = "fact"
    OUTCOME = "outcome"
    TASK = "task"


RULES = (Kind.CONSTRAINT, Kind.PREFERENCE, Kind.CORRECTION)
"""The kinds that tell the agent how to act."""
LOOPS = (Kind.OPEN_QUESTION, Kind.TASK)
"""The kinds that wait to be closed."""


class Status(StrEnum):
    LIVE = "live"
    REPLACED = "replaced"
    RESOLVED = "resolved"
    DROPPED = "dropped"


@dataclass(frozen=True)
class Item:
    id: str
    kind: Kind
    text: str
    """Plain text, with its reason, owner and end date."""
    day: date
    """When it was said, in the user's time zone."""
    message: str = ""
    """The key of the message that it rests on."""
    speaker: str = "owner"
    agent: str = "main"
    chat: str = PRIVATE
    session: str = ""
    """A fingerprint of the session in which it was said."""
    until: date | None = None
    """The last day on which it holds."""
    replaces: str | None = None
    """The id of the item that it corrects, or of the question that it answers."""
    resolved: bool = False
    """Whether a person has closed the question or the task."""
    approved: bool = False
    """Whether a person has kept or edited it."""
    pinned: bool = False
    """Whether a person wants it among the standing rules."""
    despite: str = ""
    """The ids, with dots between, of later items that a person has said do not replace it."""

    @property
    def project(self) -> str:
        """The one in which it holds, if not in all. It stands in the text, and so is always shown."""
        return project_in(self.text)

    @property
    def due(self) -> date | None:
        """It stands in the text as well, so that a person can move it in an editor. It hides nothing."""
        return due_in(self.text)

    def shares_project_with(self, project: str) -> bool:
        """What names no project holds in every one."""
        return not (self.project and project) or self.project.casefold() == project.casefold()


@dataclass(frozen=True)
class Replacement:
    """Ids. It was found after the new item had been written, so it has a line of its own."""

    old: str
    new: str


class Mark(StrEnum):
    """A person's verdict on an item. It stands in the item's line, so it outlives the journal."""

    KEPT = "kept"
    EDITED = "edited"
    DROPPED = "dropped"
    RESOLVED = "resolved"


def project_in(text: str) -> str:
    named = PROJECT.search(text)
    return named["name"] if named else ""


def due_in(text: str) -> date | None:
    named = DUE.search(text)
    try:
        return date(*map(int, named["day"].split("-"))) if named else None
    except ValueError:
        return None


def status_of(kind: Kind, *, has_successor: bool) -> Status:
    if not has_successor:
        return Status.LIVE
    return Status.RESOLVED if kind in LOOPS else Status.REPLACED
