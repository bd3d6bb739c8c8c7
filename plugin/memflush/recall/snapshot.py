"""Which lines a session's system prompt holds. A change to it costs the provider's whole cache.

A snapshot holds no text: a line that the user edits or removes does not live on in it.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date

import orjson

from memflush.audience import Viewer
from memflush.journal import Journal
from memflush.journal.context import Cycle
from memflush.text import fingerprint


@dataclass(frozen=True)
class PromptLine:
    """One line that memory adds to a prompt."""

    mark: str
    """Names it without its words: the id, if it is an item."""
    text: str
    reason: str


class PromptSnapshot:
    """Kept in the journal, so that it outlasts a restart. A later boundary makes it void."""

    def __init__(self, journal: Journal, part: str, cycle: Cycle, viewer: Viewer) -> None:
        who = fingerprint(viewer.chats is None or sorted(viewer.chats), viewer.agent)
        self._journal, self._name, self._boundary = journal, f"{part} {cycle.session} {who}", cycle.boundary
        saved = orjson.loads(journal.recall(self._name) or "{}")
        self.marks: list[str] | None = saved["marks"] if saved.get("boundary") == cycle.boundary else None
        self.day = date.fromisoformat(saved["day"]) if saved else date.min
        self.unfitted: list[str] = saved.get("unfitted", [])
        """The marks of the lines that there was no room for."""
        self.more: int = saved.get("more", 0)
        """How many lines the text says that it lacks."""

    def take(
        self, lines: Iterable[PromptLine], day: date, unfitted: Iterable[str] = (), more: int = 0
    ) -> None:
        saved = {"boundary": self._boundary, "day": day, "marks": [line.mark for line in lines]}
        saved |= {"unfitted": list(unfitted), "more": more}
        self._journal.note(self._name, orjson.dumps(saved).decode())
