"""The items as they stand in the files, with those that are dropped or held, which the index leaves out."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path, PurePath

from memflush.errors import InputError
from memflush.notes.format import parse_day, parse_note
from memflush.notes.item import Item, Mark, Status
from memflush.notes.layout import INBOX, chat_of_note
from memflush.search.note_files import find_notes
from memflush.store import Store
from memflush.text import decode

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Placed:
    item: Item
    path: str
    """From the workspace."""
    line: int
    mark: Mark | None = None

    @property
    def is_held(self) -> bool:
        return self.path.startswith(f"{INBOX}/")


class Shelf:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._workspace = store.settings.workspace
        store.index.refresh_notes()

    def paths(self) -> list[str]:
        """Every note that is searched, and the inbox."""
        patterns = (*self._store.settings.search.paths, INBOX)
        return list(find_notes(self._workspace, patterns, lambda path, why: log.debug("%s: %s", path, why)))

    def file(self, path: str) -> Path:
        return self._workspace / path

    def text(self, path: str) -> str:
        try:
            return decode(self.file(path).read_bytes())
        except FileNotFoundError:
            return ""

    def items(self, paths: Iterable[str] | None = None) -> list[Placed]:
        """Oldest first."""
        found = (placed for path in (self.paths() if paths is None else paths) for placed in self._in(path))
        return sorted(found, key=lambda placed: (placed.item.day, placed.path, placed.line))

    def find(self, item_id: str) -> Placed:
        if placed := self.lookup(item_id):
            return placed
        raise InputError(f"There is no item {item_id!r}. `memflush audit` lists the ids.")

    def lookup(self, item_id: str) -> Placed | None:
        item_id = item_id.strip().removeprefix("^")
        entry = self._store.index.item(item_id)
        paths = [entry.path] if entry else (path for path in self.paths() if f"^{item_id}" in self.text(path))
        return next(
            (placed for path in paths for placed in self._in(path) if placed.item.id == item_id), None
        )

    def standing(self, placed: Placed) -> tuple[Status, str | None]:
        """An item's status, and the id of what replaced or answered it."""
        if placed.mark is Mark.DROPPED:
            return Status.DROPPED, None
        entry = self._store.index.item(placed.item.id)
        if entry is None:
            return Status.LIVE, None
        return entry.status, None if entry.successor == placed.item.id else entry.successor

    def _in(self, path: str) -> Iterator[Placed]:
        text = self.text(path)
        if "-->" not in text:
            return
        modified = datetime.fromtimestamp(self.file(path).stat().st_mtime, self._store.settings.zone)
        day = day_of(path) or modified.date()
        note = parse_note(text, day, chat_of_note(PurePath(path)))
        for line, item in (note.items | note.dropped).items():
            yield Placed(item, path, line, note.marks.get(line))


def day_of(path: str) -> date | None:
    return parse_day(path.rpartition("/")[2])
