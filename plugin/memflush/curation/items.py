"""The items as they stand in the files, with those that are dropped or held, which the index leaves out."""

import logging
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import cached_property, partial
from pathlib import Path, PurePath

from memflush.errors import InputError
from memflush.notes.format import foremost, parse_day, parse_note
from memflush.notes.item import Item, Mark, Status, status_of
from memflush.notes.layout import INBOX, MAIN_FILE, TOPIC_FOLDERS, chat_of_note, distance_from_home
from memflush.notes.line import ItemLine
from memflush.notes.promoted import Sectioned
from memflush.notes.wrapping import entries_by_line
from memflush.notes.write import read_lines
from memflush.search.index.items import copied_ids, paths_of, successor_of
from memflush.search.index.note_files import find_notes
from memflush.search.index.retracted import held_items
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
    entry: str = ""
    """Its line, or the lines over which that is wrapped."""
    twins: tuple["Placed", ...] = ()
    """If it stands in several places: each line as it is by itself, the original first."""

    @property
    def copies(self) -> tuple["Placed", ...]:
        return self.twins or (self,)

    @property
    def parts(self) -> ItemLine:
        parts = ItemLine.of(self.entry)
        assert parts
        return parts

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

    def entries(self, path: str) -> dict[int, str]:
        return entries_by_line(self.text(path).split("\n"))

    def items(self, paths: Iterable[str] | None = None) -> list[Placed]:
        """Oldest first, and each once."""
        found = (placed for path in (self.paths() if paths is None else paths) for placed in self._in(path))
        once = {placed.item.id: self._whole(placed) for placed in found}
        return sorted(once.values(), key=lambda placed: (placed.item.day, placed.path, placed.line))

    def stream(self, path: str) -> Iterator[Placed]:
        """A file's items from the top. The rest of a long file is parsed only for a reader who gets there."""
        yield from map(self._whole, self._in(path, lambda number, entry: number <= _HEAD_LINES))
        yield from map(self._whole, self._in(path, lambda number, entry: number > _HEAD_LINES))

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
        paths = self._store.index.read(partial(paths_of, id_=item_id))
        inbox = (file.relative_to(self._workspace).as_posix() for file in self.file(INBOX).glob("*/*.md"))
        copies = [
            placed
            for path in dict.fromkeys([*paths, *inbox] if paths else self.paths())
            if f"^{item_id}" in self.text(path)
            for placed in self._in(path, lambda number, entry: item_id in entry)
            if placed.item.id == item_id
        ]
        return _as_one(copies) if len(copies) > 1 else next(iter(copies), None)

    def standing(self, placed: Placed) -> tuple[Status, str | None]:
        """An item's status, and the id of what replaced or answered it."""
        item = placed.item
        if placed.mark is Mark.DROPPED:
            return Status.DROPPED, None
        if entry := self._store.index.item(item.id):
            return entry.status, None if entry.successor == item.id else entry.successor
        held = (
            each.id
            for each in reversed(self._held)
            if (each.replaces, each.chat) == (item.id, item.chat) and each.id not in item.despite
        )
        successor = next(held, None) or self._store.index.read(partial(successor_of, item=item))
        return status_of(item.kind, has_successor=bool(successor) or item.resolved), successor

    def predecessor(self, placed: Placed) -> str | None:
        """The id of an item that it replaced or answered."""
        entry = self._store.index.item(placed.item.id)
        return (entry.item if entry else placed.item).replaces

    @cached_property
    def _held(self) -> list[Item]:
        return held_items(self._workspace)

    @cached_property
    def _copied(self) -> set[str]:
        index, held = self._store.index, Counter(item.id for item in self._held)
        return index.read(copied_ids) | {id_ for id_, lines in held.items() if lines > 1 or index.item(id_)}

    def _whole(self, placed: Placed) -> Placed:
        return (self.lookup(placed.item.id) if placed.item.id in self._copied else None) or placed

    def _in(self, path: str, wanted: Callable[[int, str], bool] | None = None) -> Iterator[Placed]:
        text = self.text(path)
        if "-->" not in text:
            return
        modified = datetime.fromtimestamp(self.file(path).stat().st_mtime, self._store.settings.zone)
        note = parse_note(text, day_of(path) or modified.date(), chat_of_note(PurePath(path)), wanted)
        for at, item in sorted((note.items | note.dropped).items()):
            yield Placed(item, path, at, note.marks.get(at), note.entries[at])


def _as_one(copies: list[Placed]) -> Placed:
    """What a person has struck out or closed in one place is so in all."""
    copies.sort(key=lambda copy: (copy.is_held, distance_from_home(copy.path, copy.item.day)))
    ended = [copy for mark in (Mark.DROPPED, Mark.RESOLVED) for copy in copies if copy.mark is mark]
    if ended:
        return replace(ended[0], item=replace(ended[0].item, day=copies[0].item.day), twins=tuple(copies))
    speaking = [copy for copy in copies if copy.is_held == copies[0].is_held]
    chosen, item = foremost([(copy.path, copy.item) for copy in speaking])
    return replace(speaking[chosen], item=item, twins=tuple(copies))


def note_files(store: Store) -> dict[str, os.stat_result]:
    """Every note that is searched, and the inbox."""
    workspace, patterns = store.settings.workspace, (*store.settings.search.paths, INBOX)
    return find_notes(workspace, patterns, lambda path, why: log.debug("%s: %s", path, why)).notes


def bare_id(item_id: str) -> str:
    """People copy an id from a note with its `^`, and a phone may capitalise it."""
    return item_id.strip().removeprefix("^").lower()


def is_held(path: str) -> bool:
    return path.startswith(f"{INBOX}/")


def day_of(path: str) -> date | None:
    return parse_day(path.rpartition("/")[2])
