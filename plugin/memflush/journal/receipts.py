"""Receipts: one append-only file in the workspace, with no text in it, that outlives the journal."""

import logging
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import orjson

from memflush.audience import thread_of
from memflush.journal import Journal
from memflush.journal.branches import Aftermath, Branches
from memflush.text import fingerprint

FILE_NAME = ".memflush-receipts.jsonl"
VERSION = 1

FORGOTTEN = "forgotten"

_WATCHING = "watching"

log = logging.getLogger(__name__)


class Receipts:
    """Each receipt is written to the file, and takes effect when the journal reads it from there."""

    def __init__(self, path: Path, journal: Journal) -> None:
        self.path = path
        self._journal = journal

    def settle(self, state: str, message_keys: Sequence[str]) -> None:
        if message_keys:
            self.append({"settled": state, "messages": " ".join(message_keys)})

    def settled_state(self, message_key: str) -> str | None:
        """What became of a message that an earlier journal held."""
        state: str | None = self._journal.db.value(
            "SELECT state FROM receipts WHERE message = ?", [message_key]
        )
        return state

    def forget(self, message_keys: Sequence[str]) -> None:
        """If these messages are ever read from the host again, their text is left out."""
        if message_keys:
            self.append({FORGOTTEN: " ".join(message_keys)})
            self.catch_up()

    def is_forgotten(self, message_key: str) -> bool:
        return self.settled_state(message_key) == FORGOTTEN

    def set_flag(self, name: str, item: str, on: bool, at: float) -> None:
        """Something about an item that its line does not say, such as that it was promoted."""
        self._switch(f"{name} {item}", on, at, default=False)

    def flagged(self, name: str) -> set[str]:
        self.catch_up()
        rows = self._journal.db.rows(
            "SELECT subject, is_on, max(at) FROM switches WHERE subject GLOB ? GROUP BY subject",
            [f"{name} *"],
        )
        return {row["subject"].removeprefix(f"{name} ") for row in rows if row["is_on"]}

    def set_watching(self, on: bool, at: float) -> None:
        """What is said while memflush is not watching is history: searchable, but not flushed."""
        self._switch(_WATCHING, on, at, default=False)

    def was_watching(self, at: float) -> bool:
        return self._was_on(_WATCHING, at, default=False)

    def set_recording(self, session_key: str, chat: str, on: bool, at: float) -> None:
        self._switch(_recording(session_key, chat), on, at, default=True)

    def was_recording(self, session_key: str, chat: str, at: float) -> bool:
        return self._was_on(_recording(session_key, chat), at, default=True)

    def append(self, receipt: dict[str, Any]) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("a+b") as file:
            # After a write that was cut short, start a fresh line.
            file.seek(max(file.tell() - 1, 0))
            lead = b"" if file.read(1) in (b"", b"\n") else b"\n"
            file.write(lead + orjson.dumps({"v": VERSION} | receipt) + b"\n")
            file.flush()
            os.fsync(file.fileno())

    def catch_up(self) -> None:
        """Apply the receipts that the journal has not seen: all of them, if it is new."""
        size = self.path.stat().st_size if self.path.exists() else 0
        if size == (self._journal.recall("receipts_read") or 0):
            return
        with self._journal.db.transaction():
            offset = self._journal.recall("receipts_read") or 0
            if offset > size:
                offset = 0  # replaced, say by a checkout; applying a receipt twice does no harm
            if size:
                with self.path.open("rb") as file:
                    file.seek(offset)
                    for line in file:
                        if line.endswith(b"\n"):
                            self._apply(line)
                            offset += len(line)
            self._journal.note("receipts_read", offset)

    def _apply(self, line: bytes) -> None:
        db = self._journal.db
        try:
            receipt = orjson.loads(line)
            if receipt.get("settled") in ("flushed", "empty"):
                for key in receipt["messages"].split():
                    self._apply_settlement(key, receipt["settled"])
            elif FORGOTTEN in receipt:
                for key in receipt[FORGOTTEN].split():
                    db.execute("INSERT OR REPLACE INTO receipts VALUES (?, ?)", [key, FORGOTTEN])
            elif "switch" in receipt:
                row = [receipt["switch"], float(receipt["at"]), bool(receipt["on"])]
                db.execute("INSERT OR REPLACE INTO switches VALUES (?, ?, ?)", row)
        except (ValueError, KeyError, AttributeError, TypeError):
            if line.strip():
                log.warning("%s has a damaged line, which is passed over.", self.path)

    def _apply_settlement(self, key: str, state: str) -> None:
        db = self._journal.db
        branches = Branches(self._journal)
        held = branches.held(key)
        if held and held.is_taken_back:  # while the model was reading it
            branches.owe(Aftermath.NOTES, key)
        if held and not held.is_taken_back:
            db.execute(
                "UPDATE messages SET state = ?, reason = NULL"
                " WHERE key = ? AND (state = 'pending' OR reason = 'history')",
                [state, key],
            )
        else:
            db.execute("INSERT OR IGNORE INTO receipts VALUES (?, ?)", [key, state])

    def _switch(self, subject: str, on: bool, at: float, *, default: bool) -> None:
        self.catch_up()
        if self._was_on(subject, float("inf"), default=default) != on:
            self.append({"switch": subject, "on": on, "at": at})
            self.catch_up()

    def _was_on(self, subject: str, at: float, *, default: bool) -> bool:
        latest = self._journal.db.value(
            "SELECT is_on FROM switches WHERE subject = ? AND at <= ? ORDER BY at DESC LIMIT 1", [subject, at]
        )
        return default if latest is None else bool(latest)


def _recording(session_key: str, chat: str) -> str:
    return fingerprint(session_key, thread_of(session_key, chat))
