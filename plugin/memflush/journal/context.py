"""What the journal knows of a session's present context."""

from dataclasses import dataclass
from itertools import dropwhile

from memflush.audience import Viewer
from memflush.journal import DIALOGUE, Journal
from memflush.message import BoundaryKind, Role


@dataclass(frozen=True)
class Cycle:
    """The stretch of a session since it last lost its context."""

    session: str
    began_with: BoundaryKind | None = None
    boundary: str = ""
    after: int = 0
    """The position of the last message before the boundary."""
    kept_from: int = 0
    """The first position that is still in the context."""


def cycle_of(journal: Journal, session: str, since: BoundaryKind | None = None) -> Cycle:
    """With `since`, only a boundary of that kind begins a cycle."""
    rows = journal.db.rows(
        """SELECT * FROM boundaries WHERE session = ? AND kind = coalesce(?, kind)
           ORDER BY after DESC, at DESC LIMIT 1""",
        [session, since],
    )
    if not rows:
        return Cycle(session)
    return Cycle(
        session, BoundaryKind(rows[0]["kind"]), rows[0]["key"], rows[0]["after"], rows[0]["kept_from"]
    )


def message_keys(journal: Journal, session: str, first: int, last: int | None = None) -> set[str]:
    rows = journal.db.rows(
        "SELECT key FROM messages WHERE session = ? AND position BETWEEN ? AND ?",
        [session, first, journal.last_position() if last is None else last],
    )
    return {row["key"] for row in rows}


def has_landed(journal: Journal, cycle: Cycle) -> bool:
    """Whether all that was said before the cycle has been through a flush."""
    pending = "SELECT 1 FROM messages WHERE session = ? AND state = 'pending' AND position <= ? LIMIT 1"
    return not journal.db.value(pending, [cycle.session, cycle.after])


def last_user_turn(journal: Journal, cycle: Cycle, viewer: Viewer) -> str:
    """The last that has been answered, since the prompt in hand may be in the journal already."""
    latest = journal.select(
        f"session = ? AND position >= ? AND {DIALOGUE} ORDER BY position DESC LIMIT 20",
        cycle.session,
        cycle.kept_from if cycle.began_with is BoundaryKind.RESET else 0,
    )
    seen = [message for message in latest if viewer.sees(message.chat, message.agent)]
    answered = dropwhile(lambda message: message.role is Role.USER, seen)
    return next((message.text for message in answered if message.role is Role.USER), "")
