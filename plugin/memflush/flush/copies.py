"""Keeps promoted lines from saying what no longer holds, since the host loads them without asking us.

Such a line keeps its link and loses its words, so it can get them back. `distill` removes it.
"""

import logging
from collections.abc import Callable
from dataclasses import replace
from datetime import date
from pathlib import Path

from memflush.errors import MemflushError
from memflush.flush.writer import Writer
from memflush.notes.layout import MAIN_FILE, TOPIC_FOLDERS
from memflush.notes.promoted import Sectioned
from memflush.notes.write import read_lines, rewrite
from memflush.search.index import Index
from memflush.search.units import IndexedItem

_WITHDRAWN = "(no longer holds)"

log = logging.getLogger(__name__)


def follow_notes(workspace: Path, index: Index, writer: Writer, today: date) -> None:
    """What fails is tried again the next time, and holds up nothing."""
    topics = (file for folder in TOPIC_FOLDERS for file in (workspace / folder).rglob("*.md"))

    def change(lines: list[str]) -> list[str]:
        return _as_they_hold(lines, index.item, today)

    index.refresh_notes(glance=True)
    for file in [workspace / MAIN_FILE, *topics]:
        try:
            if change(lines := read_lines(file)) != lines:
                with writer.exclusive():
                    index.refresh_notes()
                    rewrite(file, change)
        except (MemflushError, OSError) as error:
            log.warning("%s may still say what no longer holds: %s", file, error)


def _as_they_hold(lines: list[str], entry_of: Callable[[str], IndexedItem | None], today: date) -> list[str]:
    for entry in filter(None, map(entry_of, Sectioned.of(lines).ids)):
        item = entry.item if entry.holds(today) else replace(entry.item, text=_WITHDRAWN)
        lines = Sectioned.of(lines).with_item(item)
    return lines
