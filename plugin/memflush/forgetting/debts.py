"""A forget is a receipt first. Until each place has followed it, it is owed, and nothing is served."""

import logging
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from memflush.audience import PRIVATE
from memflush.config.settings import Settings
from memflush.errors import MemflushError
from memflush.flush.writer import Writer
from memflush.forgetting import notes
from memflush.journal import Journal
from memflush.journal.erase import Eraser
from memflush.journal.oblivion import Oblivion
from memflush.journal.receipts import Debt, Receipts
from memflush.notes.cues import remove_cues
from memflush.notes.format import ids_in
from memflush.notes.layout import CHAT_NOTES, CUES, INBOX, SET_ASIDE, cue_file
from memflush.notes.revise import revise
from memflush.notes.wrapping import entries_of
from memflush.notes.write import draft_of, read_lines
from memflush.search.backend import Backend
from memflush.search.index import Index
from memflush.search.index.note_files import find_notes
from memflush.text import fingerprint

log = logging.getLogger(__name__)
_pass_over = partial(log.debug, "%s: %s")


@dataclass(frozen=True)
class Debts:
    settings: Settings
    journal: Journal
    receipts: Receipts
    eraser: Eraser
    writer: Writer
    index: Index
    backend: Backend | None
    leftovers: Callable[[], None]
    """Deletes the older copies of the journal."""

    def are_owed(self) -> bool:
        """Also by an index that was restored alone. It is cheap enough to ask before every request."""
        self.receipts.catch_up()
        debts = self.receipts.debts()
        return bool(debts) and (
            not all(debt.is_paid for debt in debts) or not {debt.id for debt in debts} <= self.index.purges()
        )

    def pay(self) -> None:
        """Every step can be repeated, so it does not matter where an earlier try ended."""
        if not self.are_owed():
            return
        try:
            with self.writer.exclusive():
                purged = self.index.purges()
                if owed := [
                    debt for debt in self.receipts.debts() if not (debt.is_paid and debt.id in purged)
                ]:
                    self._pay(owed)
        except (MemflushError, OSError, sqlite3.Error) as error:
            raise MemflushError(
                f"A forget is not finished, so nothing is served. The next command tries again. {error}"
            ) from (error.__cause__ or error)

    def note_paths(self, complain: Callable[[str, object], None] = _pass_over) -> list[str]:
        """Those that are searched, the inbox, and what a restore has set aside."""
        patterns = (*self.settings.search.paths, INBOX, SET_ASIDE)
        return list(find_notes(self.settings.workspace, patterns, complain).notes)

    def cue_files(self) -> list[Path]:
        workspace = self.settings.workspace
        return [cue_file(workspace, PRIVATE), *workspace.glob(f"{CHAT_NOTES}/*/{CUES}")]

    def _pay(self, owed: list[Debt]) -> None:
        keys: set[str] = set()
        for debt in owed:
            oblivion = self.receipts.oblivion(debt.id)
            if not debt.is_paid:
                self._take_from_notes(oblivion, debt.notes_are_done)
                if not debt.notes_are_done:
                    self.receipts.finish_notes(debt.id)
                in_notes = set(self._ids_in_notes())
                with self.journal.transaction():
                    self.receipts.add_keys(debt.id, self.eraser.apply(oblivion, in_notes.__contains__))
            keys |= self.receipts.keys_of(debt.id)
        self.index.purge(sorted(keys), [debt.id for debt in owed])
        self.eraser.scrub()
        self.leftovers()
        if self.backend:
            with suppress(
                MemflushError, OSError
            ):  # it serves nothing that the notes lack, and catches up later
                self.backend.publish()
        self.receipts.mark_paid([debt.id for debt in owed])

    def _take_from_notes(self, oblivion: Oblivion, were_done: bool) -> None:
        """Once the notes are done, a phrase in them has been written again. An id never is."""
        in_notes = replace(oblivion, phrases=(), files=frozenset()) if were_done else oblivion
        for name in self.note_paths():
            path = self.settings.workspace / name
            draft_of(path).unlink(missing_ok=True)
            if fingerprint(name, size=4) in in_notes.files:
                path.unlink()
            elif any(True for _ in notes.changes(entries_of(read_lines(path)), in_notes)):
                revise(path, partial(notes.left_of, in_notes))
        for path in self.cue_files():
            draft_of(path).unlink(missing_ok=True)
            remove_cues(path, lambda id_, cues: id_ in oblivion.items or any(map(in_notes.phrases_in, cues)))

    def _ids_in_notes(self) -> Iterator[str]:
        for name in self.note_paths():
            for entry in entries_of(read_lines(self.settings.workspace / name)):
                yield from ids_in(entry)
