"""What a conversation holds, in no host's format."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from fnmatch import fnmatchcase

from memflush.audience import PRIVATE, thread_of

OWNER_SPEAKER = "owner"

MEMORY_TAG = "memflush-memory"
"""Encloses whatever memflush puts into a prompt, so that it is never captured again."""
SESSION_PATH = "session:"
"""With the session's key, the path of its messages."""


class Role(StrEnum):
    USER = "user"
    ASSISTANT = "assistant"
    TOOL = "tool"
    REPORT = "report"
    """What another agent sent to this one. The host stores it as the user's."""


@dataclass(frozen=True)
class Message:
    key: str
    """The same wherever the message is read: in the host's store, an archive or a renamed file."""
    role: Role
    text: str
    at: datetime
    session: str = ""
    agent: str = "main"
    chat: str = PRIVATE
    speaker: str = OWNER_SPEAKER
    """`owner`, another person's name, `assistant`, or the name of a tool."""
    calls: tuple[str, ...] = ()
    """The tool calls of an assistant message, one line each."""
    is_error: bool = False
    rewinds: bool = False
    """Whether the user went back to an earlier point of the conversation to say this."""
    source: str = ""
    """The file that the message was read from, or `session:<key>` for the host's store."""
    line: int = 0
    position: int = 0
    """Its place in the journal, which only grows; 0 until it is there."""


class Skip(StrEnum):
    """Why a message is never shown to the flush model."""

    HISTORY = "history"
    AUTOMATED = "automated run"
    SUBAGENT = "subagent"
    HOST = "host text"
    RECALLED = "recalled memory"
    EMPTY = "no text"
    OFF_RECORD = "off the record"
    FORGOTTEN = "forgotten"
    EXPIRED = "expired"
    TAKEN_BACK = "taken back"


@dataclass(frozen=True)
class Usage:
    """What one or more calls of a model took. The journal has a column for each field."""

    calls: int = 0
    input_tokens: int = 0
    """Also those that the provider had in its cache."""
    output_tokens: int = 0
    estimated_calls: int = 0
    """Those for which the provider left a count out, so that it is ours."""
    priced_calls: int = 0
    usd: float = 0.0
    """Of the priced calls alone."""


@dataclass(frozen=True)
class Entry:
    """A message with what the transcript says about it."""

    message: Message
    host_id: str
    size: int
    """Its bytes in the transcript."""
    tokens: int
    """What it adds to the context, before any of it is left out of the journal."""
    usage: int = 0
    """The size of the whole context, if the provider gave a valid one with this message."""
    skip: Skip | None = None
    taken_back: bool = False
    """Whether it is on a branch that the user has left."""
    moves: int = 0
    """How often its transcript has changed branch. Of two copies, that with more is the newer."""
    part_of: "Entry | None" = None
    """If its record holds several voices, all of it as one message, under the record's own key."""
    paid: Usage | None = None
    """For the call that gave this message, if the provider counted it."""


class BoundaryKind(StrEnum):
    COMPACTION = "compaction"
    RESET = "reset"


@dataclass(frozen=True)
class Boundary:
    """A point at which the agent lost its context."""

    key: str
    kind: BoundaryKind
    at: datetime
    first_kept: str | None = None
    """The host's id of the first entry that a compaction left in the context."""
    tokens_after: int = 0


@dataclass(frozen=True)
class Session:
    """What the host knows of a session, apart from its transcript."""

    id: str
    key: str = ""
    agent: str = "main"
    is_group: bool = False
    is_subagent: bool = False
    external_source: str | None = None
    """`gmail` or `webhook`, if the session holds text from outside."""
    named_by_user: bool = False
    """Whether it was given on the command line, and so is the owner's unless it says otherwise."""
    groups: Mapping[str, str] = field(default_factory=dict, compare=False, repr=False)
    """The key of each group, by the host's id for it. The host can merge groups into the main session."""


def is_excluded(session: Session, patterns: tuple[str, ...], chat: str = "") -> bool:
    """Whether nothing of a session, or of one chat in it, may be stored."""
    if "incognito" in session.key or ":internal-session-effects:" in session.key:
        return True
    chats = [chat, thread_of(session.key, chat)]
    names = [session.key, *chats, *(name.replace(".", ":") for name in chats)]
    if session.external_source:
        names.append(f"{session.key}:{session.external_source}:")
    return any(name and fnmatchcase(name.lower(), pattern.lower()) for name in names for pattern in patterns)
