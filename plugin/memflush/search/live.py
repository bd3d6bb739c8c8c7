"""The passages that hold today, for a back end that keeps a copy.

Nobody tells a back end of a correction, a verdict or `forget`. They all show as a difference from this.
"""

import os
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import date, datetime
from pathlib import PurePosixPath

from memflush.audience import OWNER
from memflush.config.settings import Settings
from memflush.journal import Journal, context
from memflush.search.index import Index
from memflush.search.index.note_files import find_notes, is_fresh, signature_of
from memflush.search.index.retracted import Retracted, held_items
from memflush.search.units import Unit, units_of_message
from memflush.text import fingerprint

_ALL_LINES = 2**31


@dataclass(frozen=True)
class Selection:
    paths: tuple[str, ...] | None = None
    """Files and folders of notes, from the workspace. None is all of them."""
    chats: tuple[str, ...] = ()
    """Those whose messages belong to it."""

    def covers(self, path: str) -> bool:
        return self.paths is None or any(map(PurePosixPath(path).is_relative_to, self.paths))


@dataclass(frozen=True)
class LivePassage:
    unit: Unit
    until: date | None = None


@dataclass(frozen=True)
class Snapshot:
    passages: Mapping[str, LivePassage]
    """By a hash of all there is to each, so a changed passage is another one."""
    digest: str


class Holdings:
    def __init__(
        self,
        settings: Settings,
        index: Index,
        journal: Journal,
        retracted: Retracted,
        clock: Callable[[], float],
    ) -> None:
        self._settings = settings
        self._index = index
        self._journal = journal
        self._clock = clock
        self._retracted = retracted
        self._lock = threading.Lock()
        self._latest: tuple[str, Snapshot] | None = None

    def snapshot(self, scope: Selection) -> Snapshot:
        """While nothing changes, this costs a look at the files' dates."""
        with self._lock:
            stamp = self.stamp(scope)
            if self._latest is None or self._latest[0] != stamp:
                passages = {fingerprint(each, size=12): each for each in self._passages(scope)}
                self._latest = stamp, Snapshot(passages, fingerprint(*sorted(passages)))
            return self._latest[1]

    def stamp(self, scope: Selection) -> str:
        """It differs whenever the snapshot may."""
        notes, now = self._notes(), time.time()
        files = [(path, signature_of(status), is_fresh(status, now)) for path, status in notes.items()]
        messages = scope.chats and context.stamp_of(self._journal, scope.chats)
        return fingerprint(scope, self._today(), files, messages, held_items(self._settings.workspace))

    def paths(self, scope: Selection) -> list[str]:
        return list(filter(scope.covers, self._notes()))

    def _notes(self) -> dict[str, os.stat_result]:
        return find_notes(self._settings.workspace, self._settings.search.paths, _ignore).notes

    def _passages(self, scope: Selection) -> Iterator[LivePassage]:
        """A reader of the copy could not tell that a sentence was overruled, so it is left out."""
        self._index.refresh_notes()
        retractions = self._retracted.on(self._today())
        for passage in self._candidates(scope):
            if text := retractions.remainder(passage.unit).text:
                yield replace(passage, unit=replace(passage.unit, text=text))

    def _candidates(self, scope: Selection) -> Iterator[LivePassage]:
        entries, today = self._index.items(OWNER), self._today()
        live = {(entry.item.chat, entry.item.id): entry.item for entry in entries if entry.holds(today)}
        for path in self.paths(scope):
            for unit in self._index.around(path, _ALL_LINES, _ALL_LINES, OWNER):
                if unit.item is None:
                    yield LivePassage(unit)
                elif item := live.get((unit.chat, unit.item)):
                    yield LivePassage(unit, item.until)

        for message in context.said_in(self._journal, scope.chats) if scope.chats else ():
            yield from map(LivePassage, units_of_message(message, self._settings.zone))

    def _today(self) -> date:
        return datetime.fromtimestamp(self._clock(), self._settings.zone).date()


def _ignore(path: str, reason: object) -> None:
    """The indexer has complained already."""
