"""What search and recall read of the journal: a session's present context, and the words around a message."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import dropwhile

import orjson

from memflush.audience import Viewer
from memflush.journal import DIALOGUE, Journal, message_of
from memflush.journal.records import Disposition
from memflush.message import OWNER_SPEAKER, SESSION_PATH, BoundaryKind, Message, Role, Skip

_IN_CHATS = f"FROM messages WHERE chat IN (SELECT value FROM json_each(?)) AND {DIALOGUE}"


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
    latest = journal.db.rows(
        f"""SELECT * FROM messages WHERE session = ? AND position >= ? AND {DIALOGUE}
            ORDER BY position DESC LIMIT 20""",
        [cycle.session, cycle.kept_from if cycle.began_with is BoundaryKind.RESET else 0],
    )
    seen = [message for message in map(message_of, latest) if viewer.sees(message.chat, message.agent)]
    answered = dropwhile(lambda message: message.role is Role.USER, seen)
    return next((message.text for message in answered if message.role is Role.USER), "")


def user_turns(journal: Journal, session: str, viewer: Viewer) -> list[str]:
    """The openings of the latest since the session was reset, which tell what it is about."""
    rows = journal.db.rows(
        """SELECT chat, agent, substr(text, 1, 500) AS text FROM messages
           WHERE session = ? AND position > ? AND role = ? ORDER BY position DESC LIMIT 50""",
        [session, cycle_of(journal, session, BoundaryKind.RESET).after, Role.USER],
    )
    return [row["text"] for row in rows if viewer.sees(row["chat"], row["agent"])]


def said_again(journal: Journal, viewer: Viewer) -> list[str]:
    """The items from the owner's words that were not written, because the notes had them."""
    rows = journal.db.rows(
        """SELECT findings.text, chat, agent FROM findings CROSS JOIN messages ON key = message
           WHERE verdict = ? AND speaker = ? AND NOT EXISTS (
               SELECT 1 FROM findings AS first WHERE first.item = findings.item AND first.verdict = ?)""",
        [Disposition.REPEAT, OWNER_SPEAKER, Disposition.WRITTEN],
    )
    return [row["text"] for row in rows if viewer.sees(row["chat"], row["agent"])]


def searchable(journal: Journal, keys: Sequence[str]) -> list[Message]:
    """Those of these messages that belong in the index."""
    sql = f"SELECT * FROM messages WHERE key = ? AND {DIALOGUE}"
    return [message_of(row) for key in keys for row in journal.db.rows(sql, [key])]


def showable(journal: Journal, keys: Sequence[str]) -> list[Message]:
    """Those of these messages that were neither forgotten nor said off the record."""
    sql = "SELECT * FROM messages WHERE key = ? AND text != '' AND coalesce(reason, '') NOT IN (?, ?)"
    withheld = [Skip.FORGOTTEN, Skip.OFF_RECORD]
    return [message_of(row) for key in keys for row in journal.db.rows(sql, [key, *withheld])]


def said_at(journal: Journal, path: str, line: int) -> Iterator[Message]:
    """The host's sessions under one key share a path, and the latest comes first."""
    there = f"SELECT * FROM messages WHERE source = ? AND max(line, 1) = ? AND {DIALOGUE}"
    sessions = "SELECT id FROM sessions WHERE key = ? ORDER BY last_at DESC, rowid DESC"
    for (session,) in journal.db.rows(sessions, [path.removeprefix(SESSION_PATH)]):
        yield from map(message_of, journal.db.rows(f"{there} AND session = ?", [path, line, session]))
    # No index leads to a file's line, or to a session whose key has changed.
    yield from map(message_of, journal.db.rows(there, [path, line]))


def said_around(journal: Journal, source: Message, reach: int) -> list[Message]:
    """The source among its neighbours, of its own chat only: one session can hold the words of several."""
    same = f"SELECT * FROM messages WHERE session = ? AND chat = ? AND agent = ? AND {DIALOGUE}"
    parameters = [source.session, source.chat, source.agent, source.position, reach]
    before = journal.db.rows(f"{same} AND position < ? ORDER BY position DESC LIMIT ?", parameters)
    after = journal.db.rows(f"{same} AND position > ? ORDER BY position LIMIT ?", parameters)
    return [*map(message_of, reversed(before)), source, *map(message_of, after)]


def said_in(journal: Journal, chats: Sequence[str]) -> list[Message]:
    return list(map(message_of, journal.db.rows(f"SELECT * {_IN_CHATS}", [orjson.dumps(chats).decode()])))


def stamp_of(journal: Journal, chats: Sequence[str]) -> str:
    """It changes when something is said in these chats, or is forgotten."""
    sql = f"SELECT count(*) || ' ' || total(length(text)) {_IN_CHATS}"
    return str(journal.db.value(sql, [orjson.dumps(chats).decode()]))
