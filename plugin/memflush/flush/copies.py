"""Keeps promoted lines from saying what no longer holds, since the host loads them without asking us.

Such a line keeps its link and loses its words, so it can get them back. `distill` removes it.
"""

import logging
from datetime import date
from functools import partial
from pathlib import Path

from memflush.errors import MemflushError
from memflush.flush.writer import Writer
from memflush.journal.ledger import Ledger
from memflush.notes.layout import MAIN_FILE, TOPIC_FOLDERS
from memflush.notes.promoted import Sectioned
from memflush.notes.write import read_lines, rewrite
from memflush.search.index import Index
from memflush.search.index.items import paths_of

log = logging.getLogger(__name__)


def follow_notes(workspace: Path, index: Index, ledger: Ledger, writer: Writer, today: date) -> None:
    """What fails is tried again the next time, and holds up nothing."""
    topics = (file for folder in TOPIC_FOLDERS for file in (workspace / folder).rglob("*.md"))

    def change(lines: list[str]) -> list[str]:
        return _as_they_hold(lines, index, ledger, today)

    index.refresh_notes(glance=True)
    for file in [workspace / MAIN_FILE, *topics]:
        try:
            if change(lines := read_lines(file)) != lines:
                with writer.exclusive():
                    index.refresh_notes()
                    rewrite(file, change)
        except (MemflushError, OSError) as error:
            log.warning("%s may still say what no longer holds: %s", file, error)


def _as_they_hold(lines: list[str], index: Index, ledger: Ledger, today: date) -> list[str]:
    """A copy of an item that was never seen here, as when only MEMORY.md was carried over, is left alone."""
    section = found = Sectioned.of(lines)
    for id_ in dict.fromkeys(copy.id for copy in found.copies.values()):
        if (entry := index.item(id_)) and entry.holds(today):
            section = section.following(entry.item)
        elif index.read(partial(paths_of, id_=id_)) or ledger.proposed_as(id_):
            section = section.withdrawing(id_)
    return lines if section == found else section.lines
