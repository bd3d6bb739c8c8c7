"""How far one fact got, as far as anything still shows."""

from dataclasses import dataclass
from datetime import date

from memflush.curation.audit import AuditedItem
from memflush.journal.records import Finding
from memflush.message import Message

EXCLUDED = "excluded"
"""Beside the reasons of `Skip`, for a message that the journal never gets."""


@dataclass(frozen=True)
class Spoken:
    message: Message
    day: date
    session_key: str
    state: str
    """In the ledger."""
    reason: str | None = None
    flush: int | None = None
    error: str | None = None
    """Why its session's flush fails."""


@dataclass(frozen=True)
class Place:
    path: str
    line: int
    is_searched: bool = True

    def __str__(self) -> str:
        return f"{self.path}:{self.line}"


@dataclass(frozen=True)
class Trail:
    passage: str
    """The words that matched. Empty for what memflush was told not to keep."""
    spoken: Spoken | None = None
    proposal: Finding | None = None
    flush: int | None = None
    item: AuditedItem | None = None
    was_reworded: bool = False
    """Whether a person has changed the item, and it no longer says this."""
    place: Place | None = None
