"""The items as they stand in the files, with those that are dropped or held, which the index leaves out."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path, PurePath

from memflush.errors import InputError
from memflush.notes.format import parse_day, parse_note
from memflush.notes.item import Item, Mark, Status
from memflush.notes.layout import INBOX, MAIN_FILE, TOPIC_FOLDERS, chat_of_note
from memflush.notes.promoted import Sectioned
from memflush.notes.write import read_lines
from memflush.search.index.note_files import find_notes
from memflush.store import Store
from memflush.text import decode

_HEAD_LINES = 200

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
        return is_held(self.path)


class Shelf:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._workspace = store.settings.workspace
        store.index.refresh_notes()

    def paths(self) -> list[str]:
        return list(note_files(self._store))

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

    def stream(self, path: str) -> Iterator[Placed]:
        """A file's items from the top. The rest of a long file is parsed only for a reader who gets there."""
        yield from self._in(path, lambda number, line: number <= _HEAD_LINES)
        yield from self._in(path, lambda number, line: number > _HEAD_LINES)

    def sections(self) -> dict[str, Sectioned]:
        """MEMORY.md and the topic files, each split around its promoted lines."""
        paths = [MAIN_FILE, *(path for path in self.paths() if path.startswith(TOPIC_FOLDERS))]
        return {path: Sectioned.of(read_lines(self.file(path))) for path in paths}

    def find(self, item_id: str) -> Placed:
        if placed := self.lookup(item_id):
            return placed
        raise InputError(f"There is no item {item_id!r}. `memflush audit` lists the ids.")

    def lookup(self, item_id: str) -> Placed | None:
        item_id = bare_id(item_id)
        entry = self._store.index.item(item_id)
        paths = [entry.path] if entry else (path for path in self.paths() if f"^{item_id}" in self.text(path))
        named = (placed for path in paths for placed in self._in(path, lambda number, line: item_id in line))
        return next((placed for placed in named if placed.item.id == item_id), None)

    def standing(self, placed: Placed) -> tuple[Status, str | None]:
        """An item's status, and the id of what replaced or answered it."""
        if placed.mark is Mark.DROPPED:
            return Status.DROPPED, None
        entry = self._store.index.item(placed.item.id)
        if entry is None:
            return Status.LIVE, None
        return entry.status, None if entry.successor == placed.item.id else entry.successor

    def predecessor(self, placed: Placed) -> str | None:
        """The id of an item that it replaced or answered."""
        entry = self._store.index.item(placed.item.id)
        return (entry.item if entry else placed.item).replaces

    def _in(
        self, path: str, wanted: Callable[[int, str], bool] = lambda number, line: True
    ) -> Iterator[Placed]:
        text = self.text(path)
        if "-->" not in text:
            return
        lines = dict(enumerate(text.split("\n"), 1))
        # Parsing items is the cost of reading a note. The other lines stay, as they are an item's context.
        text = "\n".join(
            line if "--> ^" not in line or wanted(at, line) else "" for at, line in lines.items()
        )
        modified = datetime.fromtimestamp(self.file(path).stat().st_mtime, self._store.settings.zone)
        day = day_of(path) or modified.date()
        note = parse_note(text, day, chat_of_note(PurePath(path)))
        for at, item in sorted((note.items | note.dropped).items()):
            if wanted(at, lines[at]):
                yield Placed(item, path, at, note.marks.get(at))


def note_files(store: Store) -> dict[str, os.stat_result]:
    """Every note that is searched, and the inbox."""
    workspace, patterns = store.settings.workspace, (*store.settings.search.paths, INBOX)
    return find_notes(workspace, patterns, lambda path, why: log.debug("%s: %s", path, why)).notes


def bare_id(item_id: str) -> str:
    """People copy an id from a note with its `^`."""
    return item_id.strip().removeprefix("^")


def is_held(path: str) -> bool:
    return path.startswith(f"{INBOX}/")


def day_of(path: str) -> date | None:
    return parse_day(path.rpartition("/")[2])
