"""Bringing transcripts into the journal, and the journal and the notes into the index."""

import logging
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from memflush.errors import InputError, MemflushError
from memflush.progress import Progress, unreported
from memflush.search.index import Counts
from memflush.store import Store
from memflush.transcripts.source import Problem, Reach, Source

_NAMED_PROBLEMS = 20

log = logging.getLogger(__name__)


@dataclass
class Tally:
    """What reading some transcripts came to."""

    new_messages: int = 0
    broken_lines: int = 0
    over_limit: Problem | None = field(default=None, repr=False)

    def add(self, new_messages: int, problems: Iterable[Problem]) -> None:
        self.new_messages += new_messages
        for problem in problems:
            self.broken_lines += 1
            if problem.over_limit:
                self.over_limit = self.over_limit or problem
            if self.broken_lines <= _NAMED_PROBLEMS:
                log.warning("%s. It is left out, and the rest is read.", problem)

    def refuse_excess(self) -> None:
        if self.over_limit:
            raise InputError(f"{self.over_limit}.")


@dataclass(frozen=True)
class Indexed:
    new_messages: int
    broken_lines: int
    searchable: Counts


def index(store: Store, transcripts: Sequence[Path], progress: Progress) -> Indexed:
    named = sources_in(store, transcripts)
    tally = Tally()
    read(store, named, tally, progress)
    read_host(store, tally, progress)
    store.index.refresh(partial(progress, "Indexing"))
    tally.refuse_excess()
    return Indexed(tally.new_messages, tally.broken_lines, store.index.counts())


def catch_up(store: Store) -> None:
    """Before a question is answered. A host that cannot be read does not keep the notes from answering."""
    try:
        read_news(store)
    except MemflushError as error:
        log.warning("%s", error)
    store.index.refresh()


def sources_in(store: Store, paths: Sequence[Path]) -> list[Source]:
    """All of them up front, so that a wrong file is refused before any work is done."""
    return [source for path in paths for source in store.transcripts.in_file(path)]


def read(store: Store, sources: Sequence[Source], tally: Tally, progress: Progress = unreported) -> None:
    for source in sources:
        for step in store.watcher.follow(source):
            tally.add(step.new_messages, step.problems)
            progress(f"Reading {source.short_name}", step.done, step.total)


def read_host(
    store: Store, tally: Tally, progress: Progress = unreported, *, changed_only: bool = False
) -> None:
    """Looks at every session of the host.

    It opens only those with news, and unless `changed_only`, those in which a flush may have come due.
    """
    store.receipts.catch_up()
    waiting = set() if changed_only else set(store.ledger.sessions_with_pending())
    _read_within(Reach.EVERYTHING, store, tally, progress, waiting)


def read_news(store: Store, *, audit: bool = False) -> None:
    """Looks only where the host has written since the last look; with `audit`, at a few old sessions too."""
    store.receipts.catch_up()
    _read_within(Reach.AUDIT if audit else Reach.NEWS, store, Tally(), unreported, ())


def read_session(store: Store, agent: str, session_id: str, window: int | None = None) -> None:
    tally = Tally()
    for source in store.transcripts.of_host(agent, session_id):
        for step in store.watcher.follow(source, window=window):
            tally.add(step.new_messages, step.problems)


def _read_within(
    reach: Reach, store: Store, tally: Tally, progress: Progress, waiting: Collection[str]
) -> None:
    with store.transcripts.look(reach, store.clock()) as seen:
        sources = [s for s in seen.sources if s.session.id in waiting or not store.watcher.has_read(s)]
        for done, source in enumerate(sources, 1):
            try:
                read(store, [source], tally)
            except (InputError, FileNotFoundError) as error:
                # One bad archive, or one that the host has just removed, must not hide the other sessions.
                tally.add(0, [Problem(source.name, 0, str(error).rstrip("."))])
                seen.unread.add(source)
            progress("Reading OpenClaw's sessions", done, len(sources))
