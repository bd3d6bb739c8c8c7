"""Looks for a fact wherever it may have got stuck, and picks the trail that leads furthest."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path

from memflush.curation.audit import describe
from memflush.curation.items import Placed, Shelf
from memflush.doctor.matching import Matcher
from memflush.doctor.trail import EXCLUDED, Place, Spoken, Trail
from memflush.errors import MemflushError
from memflush.journal.records import Disposition, Finding
from memflush.message import Entry, Message, Role, Skip
from memflush.notes.item import Status
from memflush.redaction import redact
from memflush.search.hit import Hit
from memflush.store import Store
from memflush.text import decode
from memflush.transcripts.source import Source

_NEARLY = 0.7
"""A note is shorter than what was said, so it may match this much less and still be the same thing."""
_ECHO = 0.75
"""The agent repeats the user's words, even to say that it does not know."""
_CONVINCING = 0.9
_GIST = 0.5
_TEXT_FILES = (".md", ".markdown", ".txt", ".rst", ".org")
_NOT_THE_USERS = {"node_modules", "venv", "site-packages"}
_MOST_FILES = 2_000
_MOST_BYTES = 16 * 1024 * 1024


@dataclass(frozen=True)
class _Lead:
    share: float
    trail: Trail
    rank: int = 0
    """Among equal shares, the higher wins."""


class Evidence:
    def __init__(self, store: Store, matcher: Matcher) -> None:
        self._store = store
        self._matcher = matcher
        self._shelf = Shelf(store)
        self._paths = self._shelf.paths()
        self._items = {
            placed.item.id: placed for placed in self._shelf.items(filter(self._reads, self._paths))
        }

    def best_trail(self) -> Trail | None:
        proposals = list(self._proposals())
        furthest_first = [
            [*self._noted(), *self._own_notes(), *(lead for lead in proposals if lead.trail.item)],
            list(self._unsearched_files()),
            [lead for lead in proposals if not lead.trail.item],
            list(self._journalled()),
        ]
        if _best_share(furthest_first) < _CONVINCING:  # it means reading every transcript again
            furthest_first.append(list(self._withheld()))
        enough = _NEARLY * _best_share(furthest_first)
        bests = (max(leads, key=lambda lead: (lead.share, lead.rank)) for leads in furthest_first if leads)
        return next((lead.trail for lead in bests if lead.share >= enough), None)

    def trail_of(self, hit: Hit) -> Trail:
        """For what was found by its meaning, in other words."""
        if hit.item in self._items:
            return self._item_trail(self._items[hit.item])
        if hit.message:
            return self._message_trail(hit.message, hit.text)
        return Trail(hit.text, place=Place(hit.path, hit.line))

    def _noted(self) -> Iterator[_Lead]:
        for placed in self._items.values():
            if match := self._matcher.find(placed.item.text):
                trail = self._item_trail(placed)
                is_live = trail.item and trail.item.status is Status.LIVE and not placed.is_held
                yield _Lead(match.share, trail, 3 if is_live else 1)

    def _own_notes(self) -> Iterator[_Lead]:
        for path in self._paths:
            # Items have been looked at, and a line of ours has a marker.
            lines = ("" if "<!--" in line and "^" in line else line for line in self._text(path).split("\n"))
            yield from self._in_file(path, "\n".join(lines), is_searched=True)

    def _unsearched_files(self) -> Iterator[_Lead]:
        workspace = self._store.settings.workspace
        searched = {(workspace / path).resolve() for path in self._paths}
        for file in islice(_text_files(workspace), _MOST_FILES):
            if file.resolve() not in searched:
                path = file.relative_to(workspace).as_posix()
                yield from self._in_file(path, self._text(path), is_searched=False)

    def _in_file(self, path: str, text: str, *, is_searched: bool) -> Iterator[_Lead]:
        if match := self._matcher.find(text):
            # Narrowed to one line, if one says it all.
            lines = text.split("\n")[match.line - 1 :]
            narrowed = ((at, self._matcher.find(line)) for at, line in enumerate(lines, match.line))
            line, best = next(
                ((at, m) for at, m in narrowed if m and m.share >= match.share), (match.line, match)
            )
            yield _Lead(match.share, Trail(redact(best.passage), place=Place(path, line, is_searched)), 2)

    def _proposals(self) -> Iterator[_Lead]:
        """What a model made of the messages. The ledger keeps it after its line is changed or deleted."""
        for row in self._store.journal.db.rows("SELECT * FROM findings"):
            match = self._matcher.find(row["text"]) or self._matcher.find(row["quote"])
            if match is None:
                continue
            verdict = Disposition(row["verdict"])
            placed = self._items.get(row["item"]) if verdict is Disposition.WRITTEN else None
            if placed:
                text = placed.item.text
                yield _Lead(
                    match.share, self._item_trail(placed, text != row["text"] and not self._says(text))
                )
                continue
            finding = Finding(
                verdict, row["kind"], row["text"], row["quote"], row["message"], reason=row["reason"]
            )
            trail = Trail(row["quote"] or row["text"], self._spoken(row["message"]), finding, row["flush"])
            yield _Lead(match.share, trail, verdict is Disposition.WRITTEN)

    def _journalled(self) -> Iterator[_Lead]:
        """Oldest first, and only those that beat all before them."""
        best = 0.0
        for key, role, text in self._store.journal.db.execute("SELECT key, role, text FROM messages"):
            if (match := self._matcher.find_statement(text)) and _weighed(match.share, role) > best:
                best = _weighed(match.share, role)
                yield _Lead(best, self._message_trail(key, match.passage))

    def _withheld(self) -> Iterator[_Lead]:
        """What OpenClaw still has and the journal may not. It is neither stored nor shown."""
        settings = self._store.settings
        for agent in settings.host_agents:
            with suppress(MemflushError, OSError):  # reading it into the journal has just said why
                for source in self._store.transcripts.of_host(agent):
                    with suppress(MemflushError, OSError):
                        yield from self._withheld_in(source)

    def _withheld_in(self, source: Source) -> Iterator[_Lead]:
        store = self._store
        now = datetime.fromtimestamp(store.clock(), UTC)
        batches = source.read({}, source.session, store.settings.owners, now)
        entries = (event for batch in batches for event in batch.events if isinstance(event, Entry))
        for message in (entry.message for entry in entries if entry.message.role is not Role.TOOL):
            if (match := self._matcher.find_statement(message.text)) and (why := self._why_withheld(message)):
                day = message.at.astimezone(store.settings.zone).date()
                spoken = Spoken(message, day, source.session.key, "skipped", why)
                yield _Lead(_weighed(match.share, message.role), Trail("", spoken))

    def _why_withheld(self, message: Message) -> str | None:
        if self._store.receipts.is_forgotten(message.key):
            return Skip.FORGOTTEN
        spoken = self._spoken(message.key)
        if spoken is None:
            return EXCLUDED
        if spoken.reason == Skip.OFF_RECORD:
            return Skip.OFF_RECORD
        return Skip.EXPIRED if message.text and not spoken.message.text else None

    def _message_trail(self, key: str, passage: str) -> Trail:
        """It leads on to an item of that message, though the item alone has too few of the words."""
        noted = (placed for placed in self._items.values() if placed.item.message == key)
        kept = {placed: self._matcher.share_kept(passage, placed.item.text) for placed in noted}
        if kept and max(kept.values()) >= _GIST:
            return self._item_trail(max(kept, key=kept.__getitem__))
        return Trail(passage, self._spoken(key))

    def _item_trail(self, placed: Placed, was_reworded: bool = False) -> Trail:
        item = describe(self._store, self._shelf, placed)
        spoken, place = self._spoken(item.message), Place(item.path, item.line)
        return Trail(item.quote or item.text, spoken, None, item.flush, item, was_reworded, place)

    def _spoken(self, key: str) -> Spoken | None:
        journal = self._store.journal
        message = journal.message(key)
        if message is None:
            return None
        (row,) = journal.db.rows(
            """SELECT coalesce(s.key, ''), state, reason, flush, s.error
               FROM messages m LEFT JOIN sessions s ON s.id = m.session WHERE m.key = ?""",
            [key],
        )
        return Spoken(message, message.at.astimezone(self._store.settings.zone).date(), *row)

    def _says(self, text: str) -> bool:
        return self._matcher.find(text) is not None

    def _reads(self, path: str) -> bool:
        return os.access(self._shelf.file(path), os.R_OK)

    def _text(self, path: str) -> str:
        with suppress(OSError), self._shelf.file(path).open("rb") as file:
            return decode(file.read(_MOST_BYTES))
        return ""


def _best_share(kinds: list[list[_Lead]]) -> float:
    return max((lead.share for leads in kinds for lead in leads), default=0)


def _weighed(share: float, role: str) -> float:
    return share if role == Role.USER else _ECHO * share


def _text_files(workspace: Path) -> Iterator[Path]:
    for folder, folders, names in os.walk(workspace):
        folders[:] = sorted(name for name in folders if not (name.startswith(".") or name in _NOT_THE_USERS))
        paths = (Path(folder, name) for name in sorted(names) if name.lower().endswith(_TEXT_FILES))
        yield from filter(Path.is_file, paths)
