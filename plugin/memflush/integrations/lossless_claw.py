"""The database of the lossless-claw plugin, read as transcripts. memflush never writes to it."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache, partial
from pathlib import Path

import orjson

from memflush.errors import InputError
from memflush.integrations.overlap import Overlap
from memflush.journal import Journal
from memflush.message import Session
from memflush.text import clean
from memflush.transcripts.openclaw.host_text import unwrap_user_text
from memflush.transcripts.openclaw.records import MAX_RECORD_BYTES, Line, Records, oversized
from memflush.transcripts.source import Json, Source

_NEEDED = {
    "conversations": {"conversation_id"},
    "messages": {"message_id", "conversation_id", "seq", "role", "content", "created_at"},
    "message_parts": {"message_id", "ordinal", "metadata"},
}
_PAGE = 200
_PREFIX = "lcm:"
# It stores whatever has an unknown role as the assistant's, and the true role beside it.
_DIALOGUE = """
    SELECT * FROM messages m WHERE conversation_id = ? AND seq > ? AND role IN ('user', 'assistant')
    AND role = coalesce((SELECT json_extract(metadata, '$.originalRole') FROM message_parts
                         WHERE message_id = m.message_id AND json_valid(metadata) ORDER BY ordinal), role)
    ORDER BY seq LIMIT ?"""


def is_database(path: Path) -> bool:
    with _connect(path) as db:
        return bool(_columns(db, "summary_messages") and _columns(db, "messages"))


def conversations(path: Path, agent: str, from_host: list[Source], journal: Journal) -> list[Source]:
    """One agent's, oldest first, without the messages that the host or the journal has."""
    # Worked out once, and only if the database has something new.
    overlap = cache(partial(Overlap, from_host, journal, except_in=_PREFIX))
    with _connect(path) as db:
        if missing := [f"{t}.{name}" for t, names in _NEEDED.items() for name in names - _columns(db, t)]:
            raise InputError(
                f"{path} has a lossless-claw schema that memflush does not know "
                f"(without {', '.join(sorted(missing))}). No message was read from it; upgrade memflush."
            )
        rows = db.execute(
            "SELECT *, (SELECT max(seq) FROM messages WHERE conversation_id = c.conversation_id) AS last"
            " FROM conversations c ORDER BY conversation_id"
        )
        found = [StoredConversation(path, dict(row), overlap) for row in rows]
    return [conversation for conversation in found if conversation.session.agent == agent]


class StoredConversation(Records):
    def __init__(self, path: Path, row: Json, overlap: Callable[[], Overlap]) -> None:
        self._path = path
        self._row = row
        self._overlap = overlap
        key = clean(str(row.get("session_key") or ""))
        self.name = clean(str(path))
        self.short_name = clean(path.name)[:30]
        self.id = f"{_PREFIX}{self.name}:{row['conversation_id']}:{row.get('created_at')}"
        self.session = Session(
            # Not the host's id: old words must not pass for the latest of a session that is still going on.
            id=f"{_PREFIX}{row['conversation_id']}:{row.get('created_at')}",
            key=key,
            agent=key.split(":")[1] if key.startswith("agent:") else "main",
            is_subagent=":subagent:" in key,
            named_by_user=True,
        )

    def lines(self, cursor: Json) -> Iterator[Line]:
        seq, in_known_turn = cursor.get("seq", -1), cursor.get("in_known_turn", False)
        while rows := self._page(seq):
            for row in rows:
                record = _record(row, self.session.key)
                is_known = self._overlap().has(record, row.get("transcript_entry_id"))
                # A reply goes with its question. Alone, it would fall to whichever chat spoke before.
                if row["role"] == "user":
                    in_known_turn = is_known
                seq, size = row["seq"], len(record["message"]["content"])
                after = {"seq": seq, "in_known_turn": in_known_turn}
                if size > MAX_RECORD_BYTES:
                    yield oversized(row["message_id"], size, after)
                else:
                    yield Line(row["message_id"], size, [] if is_known or in_known_turn else [record], after)

    def is_last(self, cursor: Json) -> bool:
        return bool(cursor.get("seq") == self._row["last"])

    def progress(self, cursor: Json) -> tuple[int, int]:
        return cursor.get("seq", 0), self._row["last"] or 0

    def _page(self, after: int) -> list[Json]:
        # A page at a time, so that the plugin's checkpoints never wait for us.
        with _connect(self._path) as db:
            return [dict(row) for row in db.execute(_DIALOGUE, [self._row["conversation_id"], after, _PAGE])]


def _record(row: Json, session_key: str) -> Json:
    """The row as the host would have written it."""
    message = {"role": row["role"], "content": str(row["content"])}
    if row["role"] == "user":
        message["__openclaw"] = _sender(row, session_key)
    entry = row.get("transcript_entry_id") or f"lcm-{row['message_id']}"
    return {"type": "message", "id": entry, "timestamp": row["created_at"], "message": message}


def _sender(row: Json, session_key: str) -> Json:
    """It holds everybody's chats, so naming the file does not make a sender the owner, as in a replay."""
    with suppress(orjson.JSONDecodeError):
        stored = orjson.loads(row.get("openclaw_sender_metadata") or "")
        if isinstance(stored, dict) and stored.get("senderId"):
            return {"senderId": stored["senderId"], "senderName": stored.get("senderName")}
    envelope = unwrap_user_text(clean(str(row["content"])))
    if envelope.group:
        return {}  # the envelope is read later, and tells of the group too
    if envelope.sender_id:
        transport = {"channel": envelope.channel}
        return {"senderId": envelope.sender_id, "senderName": envelope.sender_name, "transport": transport}
    is_local = session_key and envelope.channel in (None, "webchat")
    return {} if is_local else {"senderIsOwner": None}


@contextmanager
def _connect(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as db:
            db.row_factory = sqlite3.Row
            db.text_factory = lambda data: data.decode("utf-8", "replace")
            yield db
    except sqlite3.Error as error:
        # Renamed, so that it is not taken for damage to our own databases.
        raise InputError(f"Cannot read {path}: {error}.") from None


def _columns(db: sqlite3.Connection, table: str) -> set[str]:
    return {name for (name,) in db.execute("SELECT name FROM pragma_table_info(?)", [table])}
