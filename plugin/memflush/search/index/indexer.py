"""Finds what has changed in the notes and the journal, and brings the index up to date."""

import logging
import os
import time
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime

from memflush.config.settings import Settings
from memflush.database import Database
from memflush.journal import Journal, context
from memflush.message import Message
from memflush.search.index import write
from memflush.search.index.note_files import Watchlist, find_notes, is_fresh, signature_of
from memflush.search.index.note_units import read_note
from memflush.search.units import Unit, thread_of, units_of_message
from memflush.text import decode, fingerprint

Progress = Callable[[int, int], None]

MAX_NOTE_BYTES = 4 * 1024 * 1024
_MESSAGES_PER_BATCH = 500
_FAR_BEHIND = 2_000

log = logging.getLogger(__name__)


class Indexer:
    def __init__(self, settings: Settings, journal: Journal) -> None:
        self._settings = settings
        self._journal = journal
        self._complaints: set[str] = set()
        self._watchlist: Watchlist | None = None

    def refresh(self, database: Database, progress: Progress | None = None, *, glance: bool = False) -> None:
        """Progress counts changed files and journal positions, and is reported only if there is work."""
        report = progress or (lambda done, total: None)
        files, watchlist = self._changed_notes(database, glance)
        source = self._follow_journal(database)
        first = write.journal_cursor(database)[1]
        last = self._journal.last_position() if source else first
        total = len(files) + max(last - first, 0)
        for done, file in enumerate(files, 1):
            self._index_note(database, *file)
            report(done, total)
        self._watchlist = watchlist
        for position in self._index_messages(database, source, last) if source and last > first else ():
            report(total - (last - position), total)

    def refresh_notes(self, database: Database, *, glance: bool = False) -> None:
        files, watchlist = self._changed_notes(database, glance)
        for file in files:
            self._index_note(database, *file)
        self._watchlist = watchlist

    def purge(self, database: Database, keys: Sequence[str]) -> None:
        """Make the index hold of these messages only what the journal still has."""
        write.purge(database, keys, self._units_of(context.searchable(self._journal, keys)))

    def far_behind(self, database: Database) -> tuple[int, int] | None:
        source, position = write.journal_cursor(database)
        done, total = position if source == self._source() else 0, self._journal.last_position()
        return (done, total) if self._source() and total - done > _FAR_BEHIND else None

    def _changed_notes(
        self, database: Database, glance: bool
    ) -> tuple[list[tuple[str, os.stat_result]], Watchlist | None]:
        """Drop the files that are gone. List those that may have changed, and what to watch after them."""
        if glance and (watchlist := self._watchlist) and watchlist.is_unchanged():
            return [], watchlist
        known = dict(map(tuple, database.rows("SELECT path, signature FROM files")))
        workspace, began = self._settings.workspace, time.time()
        found = find_notes(workspace, self._settings.search.paths, self._complain)
        for path in known.keys() - found.notes.keys():
            write.drop_note(database, path)
        changed = [(path, s) for path, s in found.notes.items() if known.get(path) != signature_of(s)]
        return changed, Watchlist.of(workspace, found, began)

    def _index_note(self, database: Database, path: str, status: os.stat_result) -> None:
        # A fresh file gets no signature, and is compared by content until it is older.
        signature = None if is_fresh(status, time.time()) else signature_of(status)
        indexed = database.value("SELECT content FROM files WHERE path = ?", (path,))
        era = write.era_of(database)
        try:
            if status.st_size > MAX_NOTE_BYTES:
                raise OSError(f"it is larger than {MAX_NOTE_BYTES >> 20} MB")
            data = (self._settings.workspace / path).read_bytes()
        except OSError as error:
            self._complain(path, error)
            if indexed:
                write.drop_note(database, path)
            return
        content = fingerprint(data)
        if content != indexed:
            modified = datetime.fromtimestamp(status.st_mtime, self._settings.zone).date()
            note = read_note(decode(data), path, modified)
            if not write.store_note(database, path, *note, signature, content, era):
                self._index_note(database, path, status)
        elif signature:
            write.confirm_note(database, path, signature, content)

    def _follow_journal(self, database: Database) -> str | None:
        """Drop the messages that should not be there, and name the journal to read, if any."""
        source = self._source()
        while write.journal_cursor(database)[0] != source:
            write.leave_journal(database, source)
        return source

    def _source(self) -> str | None:
        wanted = self._settings.search.session_memory
        return f"{self._journal.identity} {self._settings.zone}" if wanted else None  # the zone dates them

    def _index_messages(self, database: Database, source: str, last: int) -> Iterator[int]:
        """Index the journal as far as `last`, yielding the position reached after each batch."""
        while True:
            current, position = write.journal_cursor(database)
            if current != source or position >= last:
                yield last
                return
            yield position
            era = write.era_of(database)
            messages = self._journal.searchable_after(position, _MESSAGES_PER_BATCH)
            reached = messages[-1].position if messages else last
            write.append_messages(database, self._units_of(messages), (source, position), reached, era)

    def _units_of(self, messages: Sequence[Message]) -> list[tuple[str, Unit]]:
        """Each with its thread."""
        zone = self._settings.zone
        return [(thread_of(each), unit) for each in messages for unit in units_of_message(each, zone)]

    def _complain(self, path: str, reason: object) -> None:
        """Once, and not on every turn."""
        complaint = f"{path!r} is not searchable: {reason}"
        if complaint not in self._complaints:
            self._complaints.add(complaint)
            log.warning("%s", complaint)
