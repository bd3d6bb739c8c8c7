"""The host's SQLite store of transcripts, which memflush only ever reads.

Which sessions have been written to must be found without visiting the others, and the host's own times cannot
tell. `updated_at` is the time inside an event, which an import or a rewrite sets back, and
`transcript_updated_at` has no index. But SQLite gives a new row a rowid above all that exist, so while an
event stands where it stood, every later one lies after it. A mark is a few such events.
"""

import json
import logging
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import zstandard

from memflush.errors import MemflushError
from memflush.message import SESSION_PATH, Session
from memflush.text import fingerprint
from memflush.transcripts.openclaw.records import MAX_RECORD_BYTES, Line, Records, oversized, parse_line
from memflush.transcripts.source import Json, UnknownSchemaError

KNOWN_VERSION = 23
MAGIC = b"SQLite format 3\0"

Mark = list[tuple[int, str]]
"""The rowids and seals of some events, the newest first."""

_DEPTHS = (0, 256, 4_096)
"""The host may delete the newest rows and use their rowids again. An older one then serves."""
_OVERLAP = 256
"""Rows before the mark that count as new, since the host also edits a turn's events where they stand."""

_NEEDED = {
    "transcript_events": {"session_id", "seq", "event_json"},
    "session_windows": {"session_id", "session_key"},
}
_PAGE = 200
_AMONG = "WHERE session_id IN (SELECT value FROM json_each(:ids))"

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ChannelChat:
    """A direct chat or a group that the host has seen on a channel."""

    id: str
    channel: str
    kind: str
    peer: str
    address: str

    @property
    def group_key(self) -> str | None:
        """How the key of the group's own session would end."""
        return None if self.kind == "direct" else f"{self.channel}:{self.kind}:{self.peer}"


class HostStore:
    def __init__(self, path: Path, agent: str, *, is_shared: bool = False) -> None:
        self.path = path
        self._agent = agent
        self._is_shared = is_shared

    def owner(self) -> str | None:
        """The agent for which the host made the file."""
        with self.connect() as db:
            if "agent_id" not in _columns(db, "schema_meta"):
                return None
            row = db.execute("SELECT agent_id FROM schema_meta WHERE role = 'agent'").fetchone()
        return row[0] if row else None

    def is_ours(self, session_key: str) -> bool:
        """In a place that agents share, a key that names no agent, such as `global`, is the owner's."""
        if not self._is_shared:
            return True
        if session_key.startswith("agent:"):
            return session_key.startswith(f"agent:{self._agent}:")
        return bool(session_key) and self.path.exists() and self.owner() == self._agent

    def sessions(self, only: Collection[str] | None = None) -> list["StoredSession"]:
        """Oldest first; with `only`, just the sessions that have these ids."""
        with self.connect() as db:
            self._check_schema(db)
            groups = _groups(db)
            rows = db.execute(
                f"SELECT * FROM session_windows {'' if only is None else _AMONG} ORDER BY rowid",
                _ids(only or ()),
            )
            return [
                StoredSession(self, self._session(dict(row), groups), _end_of(db, row["session_id"]))
                for row in rows
                if self.is_ours(row["session_key"])
            ]

    def changes_since(self, earlier: Mark) -> tuple[Mark, list[str] | None]:
        """A new mark, and the ids of the sessions written to since the earlier; None if that is unknown."""
        with self.connect() as db:
            db.execute("BEGIN")  # both from one state of the store
            self._check_schema(db)
            return _mark_of(db), _sessions_since(db, earlier)

    def ids_after(self, place: int, count: int) -> tuple[list[str], int]:
        """The next few sessions, and the place to go on from. After the last, that is the beginning."""
        if not count:
            return [], place
        with self.connect() as db:
            sql = "SELECT rowid, session_id FROM session_windows WHERE rowid > ? ORDER BY rowid LIMIT ?"
            rows = db.execute(sql, [place, count]).fetchall()
        return [row["session_id"] for row in rows], rows[-1][0] if len(rows) == count else 0

    def keys_of(self, ids: Collection[str]) -> dict[str, str]:
        """The key of each session, also of a deleted one. The archive files do not hold it."""
        keys: dict[str, str] = {}
        with self.connect() as db:
            for table in ("session_transcript_archives", "session_windows"):
                if {"session_id", "session_key"} <= _columns(db, table):
                    keys.update(
                        db.execute(f"SELECT session_id, session_key FROM {table} {_AMONG}", _ids(ids))
                    )
        return keys

    def chats(self) -> list[ChannelChat]:
        with self.connect() as db:
            return _chats(db)

    def groups(self) -> dict[str, str]:
        with self.connect() as db:
            return _groups(db)

    @contextmanager
    def connect(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(f"{self.path.absolute().as_uri()}?mode=ro", uri=True)) as db:
                db.row_factory = sqlite3.Row
                yield db
        except sqlite3.Error as error:
            # Renamed, so that it is not taken for damage to our own databases.
            raise MemflushError(f"Cannot read OpenClaw's transcripts in {self.path}: {error}") from None

    def _check_schema(self, db: sqlite3.Connection) -> None:
        version = db.execute("PRAGMA user_version").fetchone()[0]
        missing = [
            f"{table}.{name}" for table, names in _NEEDED.items() for name in names - _columns(db, table)
        ]
        if missing:
            raise UnknownSchemaError(
                f"{self.path} has a schema that memflush does not know (version {version}, without "
                f"{', '.join(sorted(missing))}). No message was read from it; upgrade memflush."
            )
        if version > KNOWN_VERSION:
            _warn_once_of_version(self.path, version)

    def _session(self, row: Json, groups: dict[str, str]) -> Session:
        return Session(
            id=row["session_id"],
            key=row["session_key"],
            agent=self._agent,
            # The main session has the type of whichever chat spoke in it last.
            is_group=row.get("chat_type") in ("group", "channel")
            and not row["session_key"].endswith(":main"),
            groups=groups,
            is_subagent=":subagent:" in row["session_key"],
            external_source=row.get("hook_external_content_source"),
        )


class StoredSession(Records):
    def __init__(self, store: HostStore, session: Session, end: Json) -> None:
        """`end` is the cursor after its last event, and empty if it has none."""
        self._store = store
        self._end = end
        self.session = session
        self.name = self.short_name = SESSION_PATH + session.key
        self.id = f"store:{session.id}"

    def lines(self, cursor: Json) -> Iterator[Line]:
        if not self._end:
            return
        seq = cursor.get("seq", -1)
        rows = self._page(seq)
        if rows and _cursor_after(rows[0]) == cursor:
            del rows[0]
        elif cursor:
            rows = self._page(-1)  # the host has rewritten the transcript
        while rows:
            yield from map(_line, rows)
            rows = self._page(rows[-1]["seq"] + 1) if len(rows) >= _PAGE - 1 else []

    def is_last(self, cursor: Json) -> bool:
        return cursor == self._end

    def progress(self, cursor: Json) -> tuple[int, int]:
        return cursor.get("seq", 0), self._end.get("seq", 0)

    def _page(self, first: int) -> list[Json]:
        # A page at a time, so that the host's checkpoints never wait for us.
        with self._store.connect() as db:
            rows = db.execute(
                "SELECT * FROM transcript_events WHERE session_id = ? AND seq >= ? ORDER BY seq LIMIT ?",
                [self.session.id, first, _PAGE],
            )
            return [dict(row) for row in rows]


def _mark_of(db: sqlite3.Connection) -> Mark:
    """Empty if the store has no event, or keeps them in a way in which rowids prove nothing."""
    if not _has_implicit_rowids(db):
        return []
    top = db.execute("SELECT max(rowid) FROM transcript_events").fetchone()[0] or 0
    return [event for depth in _DEPTHS if (event := _event_up_to(db, top - depth))]


def _sessions_since(db: sqlite3.Connection, earlier: Mark) -> list[str] | None:
    """None if nothing of the mark still stands, so that any session may have changed."""
    for rowid, seal in earlier if _has_implicit_rowids(db) else ():
        if _event_up_to(db, rowid) == (rowid, seal):
            # Left to itself, SQLite would walk the whole primary key to save sorting.
            sql = "SELECT DISTINCT session_id FROM transcript_events NOT INDEXED WHERE rowid > ?"
            return [session for (session,) in db.execute(sql, [rowid - _OVERLAP])]
    return None


def _event_up_to(db: sqlite3.Connection, rowid: int) -> tuple[int, str] | None:
    sql = "SELECT rowid, * FROM transcript_events WHERE rowid <= ? ORDER BY rowid DESC LIMIT 1"
    row = db.execute(sql, [rowid]).fetchone()
    return (row[0], fingerprint(*row)) if row else None


def _has_implicit_rowids(db: sqlite3.Connection) -> bool:
    """Whether SQLite chooses them: the table has rowids, and its primary key is something else."""
    sql = """SELECT 1 FROM pragma_index_list('transcript_events') list, pragma_index_xinfo(list.name) part
             WHERE list.origin = 'pk' AND part.cid = -1"""
    return db.execute(sql).fetchone() is not None


def _ids(ids: Collection[str]) -> dict[str, str]:
    return {"ids": json.dumps(list(ids))}


def _end_of(db: sqlite3.Connection, session_id: str) -> Json:
    sql = "SELECT * FROM transcript_events WHERE session_id = ? ORDER BY seq DESC LIMIT 1"
    last = db.execute(sql, [session_id]).fetchone()
    return _cursor_after(dict(last)) if last else {}


def _cursor_after(row: Json) -> Json:
    return {"seq": row["seq"], "seal": fingerprint(row["event_json"] or row.get("event_zstd"))}


def _line(row: Json) -> Line:
    number, cursor = row["seq"] + 1, _cursor_after(row)
    if row["event_json"] is not None:
        data = row["event_json"].encode()
    elif not row.get("event_zstd"):
        return Line(number, 0, [], cursor, "is stored in a form that memflush does not know")
    else:
        try:
            data = zstandard.ZstdDecompressor().stream_reader(row["event_zstd"]).read(MAX_RECORD_BYTES + 1)
        except zstandard.ZstdError as error:
            return Line(number, 0, [], cursor, f"cannot be unpacked ({error})")
    if len(data) > MAX_RECORD_BYTES:
        return oversized(number, len(data), cursor)
    return parse_line(data, number, cursor)


def _chats(db: sqlite3.Connection) -> list[ChannelChat]:
    columns = ["conversation_id", "channel", "kind", "peer_id", "delivery_target"]
    if not _columns(db, "conversations").issuperset(columns):
        return []
    return [ChannelChat(*row) for row in db.execute(f"SELECT {', '.join(columns)} FROM conversations")]


def _groups(db: sqlite3.Connection) -> dict[str, str]:
    return {chat.id: chat.group_key for chat in _chats(db) if chat.group_key}


def _columns(db: sqlite3.Connection, table: str) -> set[str]:
    return {name for (name,) in db.execute("SELECT name FROM pragma_table_info(?)", [table])}


@cache
def _warn_once_of_version(path: Path, version: int) -> None:
    log.warning(
        "%s has schema version %d, and memflush knows %d. Its tables look the same, so they are read.",
        path,
        version,
        KNOWN_VERSION,
    )
