"""Transcripts as OpenClaw writes them, in a file or in its SQLite store."""

import json
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import zstandard

START = datetime(2026, 3, 1, 9, 0, tzinfo=UTC)


def sender(id, name="Gus", *, owner=False, channel="telegram"):
    """The host's metadata for a message that came over a channel."""
    return {"senderIsOwner": owner, "senderId": id, "senderName": name, "transport": {"channel": channel}}


class Transcript:
    """A version 4 transcript. Each method adds to it, a second after the last record, and returns it."""

    def __init__(self, id="s1", key="agent:main:main", at=START):
        self.id, self.key, self.at = id, key, at
        self.records = [{"type": "session", "version": 4, "id": id, "timestamp": at.isoformat()}]

    def add(self, type, **fields):
        self.at += timedelta(seconds=1)
        parent = self.records[-1]["id"] if len(self.records) > 1 else None
        id = f"{self.id}-{len(self.records)}"
        self.records.append(
            {"type": type, "id": id, "parentId": parent, "timestamp": self.at.isoformat()} | fields
        )
        return self

    def message(self, role, content, **fields):
        return self.add("message", message={"role": role, "content": content, **fields})

    def user(self, text, by=None, **fields):
        return self.message("user", text, __openclaw=by or {"senderIsOwner": True}, **fields)

    def assistant(self, text="Noted.", tokens=0, **fields):
        return self.message(
            "assistant", [{"type": "text", "text": text}], usage={"totalTokens": tokens}, **fields
        )

    def turn(self, text, reply="Noted.", tokens=0, by=None):
        return self.user(text, by).assistant(reply, tokens)

    def tool(self, result, name="exec", is_error=False, **arguments):
        call = {"type": "toolCall", "id": f"call-{len(self.records)}", "name": name, "arguments": arguments}
        self.message("assistant", [call])
        content = [{"type": "text", "text": result}]
        return self.message("toolResult", content, toolCallId=call["id"], toolName=name, isError=is_error)

    def compaction(self, summary="A summary.", tokens_after=500):
        kept = self.records[-1]["id"]
        return self.add("compaction", summary=summary, firstKeptEntryId=kept, tokensAfter=tokens_after)

    def reset(self):
        return self.add("reset", reason="new")

    def id_of(self, text):
        """That of the last record with these words."""
        return next(record["id"] for record in reversed(self.records) if text in json.dumps(record))

    def wait(self, **duration):
        self.at += timedelta(**duration)
        return self

    def text(self):
        return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in self.records)

    def write(self, path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(self.text(), encoding="utf-8")
        return path


class Branched(Transcript):
    """What the host makes of a session at a switch of branch: a copy under a new id, and a `leaf`."""

    def __init__(self, source, id, target):
        super().__init__(id, source.key, source.at)
        self.records += source.records[1:]
        self.add("leaf", targetId=target)

    @classmethod
    def rewound(cls, source, id, text):
        """To before the user's message with these words."""
        taken = source.id_of(text)
        return cls(source, id, next(each["parentId"] for each in source.records if each["id"] == taken))

    def add(self, type, **fields):
        last = self.records[-1]
        follows_leaf = last["type"] == "leaf" and type != "leaf"
        return super().add(type, **({"parentId": last["targetId"]} if follows_leaf else {}) | fields)


class HostStore:
    """The tables of the host's store that memflush reads. Like the host, it compresses large rows."""

    def __init__(self, state_dir, agent="main"):
        self.home = Path(state_dir, "agents", agent)
        self.path = self.home / "agent" / "openclaw-agent.sqlite"
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.execute("PRAGMA journal_mode = WAL")
        self.execute("PRAGMA user_version = 23")
        self.execute(
            "CREATE TABLE IF NOT EXISTS session_windows (session_id PRIMARY KEY, session_key, chat_type)"
        )
        self.execute(
            "CREATE TABLE IF NOT EXISTS transcript_events"
            " (session_id, seq, event_json, event_zstd, PRIMARY KEY (session_id, seq))"
        )
        self.execute(
            "CREATE TABLE IF NOT EXISTS session_transcript_archives"
            " (session_id, generation, session_key, PRIMARY KEY (session_id, generation))"
        )

    def execute(self, sql, *parameters):
        with closing(sqlite3.connect(self.path)) as db, db:
            return db.execute(sql, parameters).fetchall()

    def save(self, transcript):
        """Store the records that are new."""
        chat_type = "group" if ":group:" in transcript.key else "direct"
        with closing(sqlite3.connect(self.path)) as db, db:
            db.execute(
                "INSERT INTO session_windows VALUES (?, ?, ?) ON CONFLICT DO UPDATE"
                " SET session_key = excluded.session_key, chat_type = excluded.chat_type",
                [transcript.id, transcript.key, chat_type],
            )
            sql = "SELECT coalesce(max(seq) + 1, 0) FROM transcript_events WHERE session_id = ?"
            (stored,) = db.execute(sql, [transcript.id]).fetchone()
            for seq, record in enumerate(transcript.records[stored:], stored):
                text = json.dumps(record)
                forms = (text, None) if len(text) < 2_000 else (None, zstandard.compress(text.encode()))
                db.execute("INSERT INTO transcript_events VALUES (?, ?, ?, ?)", [transcript.id, seq, *forms])
        return transcript

    def rewrite(self, transcript):
        """As the host replaces a transcript: its rows go, and new ones take whatever rowids are free."""
        self.execute("DELETE FROM transcript_events WHERE session_id = ?", transcript.id)
        return self.save(transcript)

    def delete(self, transcript, *, archive=True):
        self.execute("DELETE FROM transcript_events WHERE session_id = ?", transcript.id)
        self.execute("DELETE FROM session_windows WHERE session_id = ?", transcript.id)
        if archive:
            sql = "INSERT OR REPLACE INTO session_transcript_archives VALUES (?, '0a1b', ?)"
            self.execute(sql, transcript.id, transcript.key)
            path = self.home / "sessions" / f"{transcript.id}.jsonl.deleted.2026-03-01T10-00-00.000Z.0a1b.zst"
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(zstandard.compress(transcript.text().encode()))
