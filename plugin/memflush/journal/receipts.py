"""Receipts: one append-only file in the workspace, with no text in it, that outlives the journal."""

import logging
import os
import secrets
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from math import inf
from pathlib import Path
from typing import Any

import orjson

from memflush.audience import thread_of
from memflush.errors import MemflushError
from memflush.journal import Journal
from memflush.journal.branches import Aftermath, Branches
from memflush.journal.oblivion import Oblivion
from memflush.text import fingerprint

FILE_NAME = ".memflush-receipts.jsonl"
VERSION = 1
_OBLIVION_VERSION = 2

FORGOTTEN = "forgotten"

_WATCHING = "watching"

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Debt:
    """How far a forget has got."""

    id: str
    notes_are_done: bool
    is_paid: bool


def identity_of(workspace: Path) -> str | None:
    """Its first receipt never changes, and goes wherever the workspace does."""
    with suppress(OSError), (workspace / FILE_NAME).open("rb") as file:
        return identity_in(file)
    return None


def identity_in(receipts: Iterable[bytes]) -> str | None:
    """The first release gave all the workspaces of a gateway the same switches, so those do not count."""
    own = (line for line in receipts if b'"workspace"' in line or not _moment_of_watching(line))
    return next((fingerprint(line.strip()) for line in own if line.endswith(b"\n")), None)


class Receipts:
    """Each receipt is written to the file, and takes effect when the journal reads it from there."""

    def __init__(self, path: Path, journal: Journal) -> None:
        self.path = path
        self._journal = journal
        self._oblivions: dict[str, Oblivion] = {}

    def settle(self, state: str, message_keys: Sequence[str]) -> None:
        if message_keys:
            self.append({"settled": state, "messages": " ".join(message_keys)})
        elif not identity_of(self.path.parent):  # a workspace of typed items must be known by something too
            self.append({})

    def settled_state(self, message_key: str) -> str | None:
        """What became of a message that an earlier journal held."""
        state: str | None = self._journal.db.value(
            "SELECT state FROM receipts WHERE message = ?", [message_key]
        )
        return state

    def forget(self, oblivion: Oblivion) -> None:
        try:
            self.append({"v": _OBLIVION_VERSION, "forget": oblivion.as_receipt()})
        except OSError as error:
            raise MemflushError(f"Cannot write {self.path}, so the forget has not begun: {error}") from error
        self.catch_up()

    def finish_notes(self, id_: str) -> None:
        """So that another journal leaves alone what is written from now on."""
        self.append({"v": _OBLIVION_VERSION, "notes_follow": id_})
        self.catch_up()

    def debts(self) -> list[Debt]:
        rows = self._journal.db.rows("SELECT id, notes_are_done, is_paid FROM oblivions ORDER BY rowid")
        return [Debt(id_, bool(notes_are_done), bool(is_paid)) for id_, notes_are_done, is_paid in rows]

    def oblivion(self, id_: str) -> Oblivion:
        if id_ not in self._oblivions:
            saved = self._journal.db.value("SELECT receipt FROM oblivions WHERE id = ?", [id_])
            self._oblivions[id_] = Oblivion.from_receipt(orjson.loads(saved))
        return self._oblivions[id_]

    def oblivions(self) -> list[Oblivion]:
        return [self.oblivion(debt.id) for debt in self.debts()]

    def add_keys(self, id_: str, keys: Iterable[str]) -> None:
        """Of the messages that have lost words to it."""
        sql = "INSERT OR IGNORE INTO obliviated SELECT value, ? FROM json_each(?)"
        self._journal.db.execute(sql, [id_, orjson.dumps(list(keys)).decode()])

    def keys_of(self, id_: str) -> set[str]:
        rows = self._journal.db.rows("SELECT message FROM obliviated WHERE oblivion = ?", [id_])
        return {key for (key,) in rows} | self.oblivion(id_).keys

    def mark_paid(self, ids: Sequence[str]) -> None:
        sql = "UPDATE oblivions SET is_paid = 1 WHERE id IN (SELECT value FROM json_each(?))"
        self._journal.db.execute(sql, [orjson.dumps(ids).decode()])

    def is_forgotten(self, message_key: str) -> bool:
        """Wholly or in part."""
        is_listed = self._journal.db.value("SELECT 1 FROM obliviated WHERE message = ?", [message_key])
        return bool(is_listed) or self.settled_state(message_key) == FORGOTTEN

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
        # A gateway gives all its workspaces the same first receipt, by which each must be told apart.
        mark = {} if identity_of(self.path.parent) else {"workspace": secrets.token_hex(6)}
        self._append([orjson.dumps({"v": VERSION} | receipt | mark)])

    def share_any_of(self, theirs: bytes) -> bool:
        """But for the switches of a gateway, which all its workspaces have."""
        return not all(map(_moment_of_watching, set(self._lines()).intersection(_whole_lines(theirs))))

    def merge(self, theirs: bytes, forgets: Iterable[Oblivion]) -> None:
        """Add another file's receipts, and any of these finished forgets that neither file tells of."""
        ours = set(self._lines())
        # From its first switch on, only this workspace knows whether its gateway was watching.
        since = min(filter(None, map(_moment_of_watching, ours)), default=inf)
        new = [
            line for line in _whole_lines(theirs) if line not in ours and _moment_of_watching(line) < since
        ]
        told = b"".join([*ours, *new])
        for oblivion in forgets:
            if orjson.dumps(oblivion.id) not in told:
                receipts: list[dict[str, Any]] = [
                    {"forget": oblivion.as_receipt()},
                    {"notes_follow": oblivion.id},
                ]
                new += [orjson.dumps({"v": _OBLIVION_VERSION, **receipt}) for receipt in receipts]
        if new:
            self._append(new)
        self.catch_up()

    def catch_up(self) -> None:
        """Apply the receipts that the journal has not seen: all of them, if it is new."""
        if self._size() == (self._journal.recall("receipts_read") or 0):
            return
        with self._journal.db.transaction():
            # Both again, as another process may have added a receipt and applied it meanwhile.
            size, offset = self._size(), self._journal.recall("receipts_read") or 0
            if offset > size:
                offset = 0  # replaced, say by a checkout; applying a receipt twice does no harm
                if self.path.parent.exists():
                    self._restore_oblivions()
            if size:
                with self.path.open("rb") as file:
                    file.seek(offset)
                    for line in file:
                        if line.endswith(b"\n"):
                            self._apply(line)
                            offset += len(line)
            self._journal.note("receipts_read", offset)

    def _size(self) -> int:
        return self.path.stat().st_size if self.path.exists() else 0

    def _lines(self) -> list[bytes]:
        return _whole_lines(self.path.read_bytes()) if self.path.exists() else []

    def _append(self, lines: Sequence[bytes]) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("a+b") as file:
            # After a write that was cut short, start a fresh line.
            file.seek(max(file.tell() - 1, 0))
            lead = b"" if file.read(1) in (b"", b"\n") else b"\n"
            file.write(lead + b"\n".join(lines) + b"\n")
            file.flush()
            os.fsync(file.fileno())

    def _apply(self, line: bytes) -> None:
        db = self._journal.db
        try:
            receipt = orjson.loads(line)
            if receipt.get("settled") in ("flushed", "empty"):
                for key in receipt["messages"].split():
                    self._apply_settlement(key, receipt["settled"])
            elif FORGOTTEN in receipt:
                for key in (keys := receipt[FORGOTTEN].split()):
                    db.execute("INSERT OR REPLACE INTO receipts VALUES (?, ?)", [key, FORGOTTEN])
                self._owe(Oblivion(fingerprint(*keys), unexplained=frozenset(keys)), notes_are_done=True)
            elif "forget" in receipt:
                self._owe(Oblivion.from_receipt(receipt["forget"]), notes_are_done=False)
            elif "notes_follow" in receipt:
                db.execute("UPDATE oblivions SET notes_are_done = 1 WHERE id = ?", [receipt["notes_follow"]])
            elif "switch" in receipt:
                row = [receipt["switch"], float(receipt["at"]), bool(receipt["on"])]
                db.execute("INSERT OR REPLACE INTO switches VALUES (?, ?, ?)", row)
        except (ValueError, KeyError, AttributeError, TypeError):
            if line.strip():
                log.warning("%s has a damaged line, which is passed over.", self.path)

    def _owe(self, oblivion: Oblivion, *, notes_are_done: bool) -> None:
        row = [oblivion.id, orjson.dumps(oblivion.as_receipt()).decode(), notes_are_done]
        self._journal.db.execute("INSERT OR IGNORE INTO oblivions VALUES (?, ?, ?, 0)", row)

    def _restore_oblivions(self) -> None:
        """The workspace is back at an earlier state, whose notes may have the items again."""
        for debt in self.debts():
            self.append({"v": _OBLIVION_VERSION, "forget": self.oblivion(debt.id).as_receipt()})
            if debt.notes_are_done:
                self.append({"v": _OBLIVION_VERSION, "notes_follow": debt.id})
        self._journal.db.execute("UPDATE oblivions SET is_paid = 0")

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


def _whole_lines(data: bytes) -> list[bytes]:
    return [line.strip() for line in data.split(b"\n")[:-1] if line.strip()]


def _moment_of_watching(line: bytes) -> float:
    """0 for any other receipt."""
    with suppress(ValueError, KeyError, TypeError):
        receipt = orjson.loads(line)
        return float(receipt["at"]) if receipt["switch"] == _WATCHING else 0
    return 0


def _recording(session_key: str, chat: str) -> str:
    return fingerprint(session_key, thread_of(session_key, chat))
