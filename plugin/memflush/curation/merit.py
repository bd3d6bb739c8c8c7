"""Which items deserve MEMORY.md or a topic file, and which file. Pure."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from memflush.audience import PRIVATE
from memflush.message import OWNER_SPEAKER
from memflush.notes.item import Item, Kind
from memflush.notes.layout import PRIVATE_NOTES
from memflush.text import CJK

MAIN_FILE = "MEMORY.md"
MAIN_FILE_LINES = 99
TOPIC_FOLDERS = tuple(f"{PRIVATE_NOTES}/{name}/" for name in ("people", "projects", "topics", "decisions"))

_ALWAYS_NEEDED = {Kind.CONSTRAINT: 3, Kind.PREFERENCE: 3, Kind.CORRECTION: 2}
"""The host loads MEMORY.md into every private session, so it is for what the agent must know unasked."""
_RECALLS_THAT_COUNT = 2


@dataclass(frozen=True)
class Candidate:
    item: Item
    recurred: int = 0
    recalled: int = 0
    approved: bool = False
    """Whether a person has kept or edited it."""
    pinned: bool = False
    """Whether a person has promoted it."""

    @property
    def reasons(self) -> list[str]:
        reasons = {
            "you promoted it": self.pinned,
            f"a standing {self.item.kind}": self.item.kind in (*_ALWAYS_NEEDED, Kind.DECISION),
            f"said {self.recurred + 1} times": self.recurred,
            f"recalled {self.recalled} times": self.recalled >= _RECALLS_THAT_COUNT,
            "you reviewed it": self.approved,
        }
        return [reason for reason, holds in reasons.items() if holds]

    @property
    def has_proved_useful(self) -> bool:
        return self.pinned or self.recurred > 0 or self.recalled >= _RECALLS_THAT_COUNT

    @property
    def is_eligible(self) -> bool:
        """Other people's words, and what a tool said, need a person."""
        item = self.item
        is_owners = item.chat == PRIVATE and item.speaker in (OWNER_SPEAKER, "assistant")
        lasts = item.until is None and item.kind is not Kind.OPEN_QUESTION
        stands = item.kind in (*_ALWAYS_NEEDED, Kind.DECISION)
        return self.pinned or (is_owners and lasts and (stands or self.has_proved_useful))

    @property
    def merit(self) -> int:
        return _ALWAYS_NEEDED.get(self.item.kind, 0) + 2 * self.recurred + self.recalled + self.approved


def place(candidates: Iterable[Candidate], topic_files: Sequence[str], room: int) -> dict[str, str]:
    """The file for each item that deserves one, by id. MEMORY.md takes the best `room` of its share."""
    eligible = (candidate for candidate in candidates if candidate.is_eligible)
    homes: dict[str, str] = {}
    for candidate in sorted(eligible, key=lambda c: (c.pinned, c.merit, c.item.day), reverse=True):
        item = candidate.item
        if item.kind not in _ALWAYS_NEEDED and (topic := _topic_of(item, topic_files)):
            homes[item.id] = topic
        elif room > 0:
            homes[item.id], room = MAIN_FILE, room - 1
        elif candidate.has_proved_useful:
            name = f"decisions/{item.day.year}" if item.kind is Kind.DECISION else f"topics/{item.kind}s"
            homes[item.id] = f"{PRIVATE_NOTES}/{name}.md"
    return homes


def _topic_of(item: Item, topic_files: Sequence[str]) -> str | None:
    """The user's file that is named after something in the item; of several, that with the longest name."""
    edge = rf"[^\W{CJK}]"
    for path in sorted(topic_files, key=lambda path: -len(PurePosixPath(path).stem)):
        name = PurePosixPath(path).stem
        pattern = r"[\s_-]+".join(map(re.escape, re.split(r"[\s_-]+", name)))
        if not name.isdecimal() and re.search(rf"(?<!{edge}){pattern}(?!{edge})", item.text, re.IGNORECASE):
            return path
    return None
