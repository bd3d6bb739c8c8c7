"""A transcript of any host, as messages and boundaries that can be taken up where they were left."""

from collections.abc import Iterator, Set
from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum, auto
from typing import Any, Protocol

from memflush.errors import InputError
from memflush.message import Boundary, Entry, Session

Json = dict[str, Any]


@dataclass(frozen=True)
class Problem:
    source: str
    line: int
    what: str
    over_limit: bool = False

    def __str__(self) -> str:
        return f"{self.source}:{self.line}: {self.what}" if self.line else self.what


@dataclass(frozen=True)
class Batch:
    """As much of a transcript as is journalled in one transaction."""

    events: list[Entry | Boundary]
    problems: list[Problem]
    cursor: Json
    """Where to go on after it. Only its source can read this."""
    done: int
    total: int


class Source(Protocol):
    name: str
    """For people, and as the path of a search hit."""
    short_name: str
    id: str
    """Under which its cursor is kept."""

    @property
    def session(self) -> Session: ...

    def read(self, cursor: Json, session: Session, owners: Set[str], now: datetime) -> Iterator[Batch]:
        """What follows the cursor, without secrets; all of it if the transcript was rewritten since.

        `session` is the source's own, with what else is known of it. `now` dates what has no time.
        """

    def ends_at(self, cursor: Json) -> bool:
        """Whether there seems to be nothing after the cursor. It reads no message."""


class Reach(Enum):
    """How much of the host's sessions a look takes in."""

    NEWS = auto()
    AUDIT = auto()
    """The news, and a few old sessions in turn, in case the host changed one and left no sign."""
    EVERYTHING = auto()


@dataclass(frozen=True)
class Sighting:
    sources: list[Source]
    unread: set[Source] = field(default_factory=set)
    """The reader adds those that it could not read, and the next look has them again."""


class UnknownSchemaError(InputError):
    """The host keeps its transcripts in a way that this release does not know."""
