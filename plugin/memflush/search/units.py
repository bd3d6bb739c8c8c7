"""The unit of search: a passage small enough to show whole, as it is cut, stored and read back."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any, Self
from zoneinfo import ZoneInfo

from memflush.audience import PRIVATE
from memflush.message import Message
from memflush.notes.item import Item, Status
from memflush.text import fingerprint
from memflush.tokens import estimate_tokens

_MAX_TOKENS = 300
_MAX_TOKENS_OF_A_TURN = 160
_TOKENS_OF_AN_EXCERPT = 80
_CHARACTERS_PER_TOKEN = 5  # the estimate is too low for hashes and padding

_DATE_AND_TIME = re.compile(r"\d{4}-\d\d-\d\d|\d\d:\d\d")

# Where to cut, from the best place to the worst: paragraphs, lines, sentences, words, anywhere.
_CUTS = [
    re.compile(pattern)
    for pattern in (r"(?<=\n\n)", r"(?<=\n)", r"(?<=[.!?] )|(?<=[。！？])", r"(?<=[\s，、])", r"(?<=.)")
]


class _Traits:
    """What kind of passage a unit is. A row of the index can tell that without being unpacked."""

    text: str
    speaker: str
    item: str | None
    message: str | None

    @property
    def is_message(self) -> bool:
        return self.message is not None and self.item is None

    @property
    def is_turn(self) -> bool:
        """Whether it is part of a dialogue, where an answer need not repeat the question's words."""
        return bool(self.speaker) and self.item is None

    @property
    def asks(self) -> bool:
        return "?" in self.text or "？" in self.text


@dataclass(frozen=True)
class Unit(_Traits):
    text: str
    path: str
    line: int
    day: date | None = None
    heading: str = ""
    speaker: str = ""
    chat: str = PRIVATE
    agent: str | None = None
    """None for the user's own notes, which belong to the workspace."""
    item: str | None = None
    message: str | None = None
    is_excerpt: bool = False
    """Whether it is one of the pieces of a long message."""

    def answers(self, before: "Unit") -> bool:
        return self.is_turn and before.asks and before.speaker not in ("", self.speaker)

    @property
    def passage(self) -> str:
        """What a model reads: "8265" means little without the heading "Photo app"."""
        return titled(self.text, "" if self.item else self.heading)


def titled(text: str, heading: str) -> str:
    title = _DATE_AND_TIME.sub("", heading).strip(" ›")
    return f"{title}: {text}" if title else text


def units_of_message(message: Message, zone: ZoneInfo) -> list[Unit]:
    """A long turn is cut to excerpts of a few sentences, so that a hit is its match and no more."""
    is_long = _size(message.text) > _MAX_TOKENS_OF_A_TURN
    return [
        Unit(
            text=text,
            path=message.source,
            line=max(message.line, 1),
            day=message.at.astimezone(zone).date(),
            speaker=message.speaker,
            chat=message.chat,
            agent=message.agent,
            message=message.key,
            is_excerpt=is_long,
        )
        for _, text in passages(message.text, _TOKENS_OF_AN_EXCERPT if is_long else _MAX_TOKENS)
    ]


def thread_of(message: Message) -> str:
    """Messages are neighbours if they share this. Those of two chats never are."""
    return "session:" + fingerprint(message.agent, message.chat, message.session)


def passages(text: str, max_tokens: int = _MAX_TOKENS) -> Iterator[tuple[int, str]]:
    """A text in pieces that are small enough, each with the number of line ends before it."""
    lines = 0
    for piece in _pack(text, max_tokens, _CUTS):
        if passage := piece.strip():
            yield lines + piece[: piece.index(passage[0])].count("\n"), passage
        lines += piece.count("\n")


def _pack(text: str, max_tokens: int, cuts: list[re.Pattern[str]]) -> Iterator[str]:
    if not cuts or _size(text) <= max_tokens:
        yield text
        return
    piece, size = "", 0.0
    for part in cuts[0].split(text):
        part_size = _size(part)
        if part_size > max_tokens:  # what leads up to it, often a title, is no passage by itself
            yield from _pack(piece + part, max_tokens, cuts[1:])
            piece, size = "", 0
        elif size + part_size > max_tokens:
            yield piece
            piece, size = part, part_size
        else:
            piece, size = piece + part, size + part_size
    yield piece


def _size(text: str) -> float:
    return max(estimate_tokens(text), len(text) / _CHARACTERS_PER_TOKEN)


@dataclass(eq=False)
class Candidate(_Traits):
    """A row of the index as it is stored. Of the hundreds that a search reads, it unpacks a few.

    Nothing changes it. It is not frozen only because a frozen one is slower to make.
    """

    id: int
    thread: str
    place: int
    length: int
    spaced_terms: str
    spaced_context: str
    day: str | None
    text: str
    path: str
    line: int
    heading: str
    speaker: str
    chat: str
    agent: str | None
    item: str | None
    message: str | None
    is_excerpt: bool

    @classmethod
    def of(
        cls, id_: int, unit: Unit, running: Sequence[str], further: Sequence[str], context: Iterable[str] = ()
    ) -> Self:
        """For a unit from another back end, whose thread is its file."""
        terms = " ".join([*running, *further])
        values: dict[str, Any] = vars(unit) | {"day": unit.day and unit.day.isoformat()}
        return cls(id_, unit.path, unit.line, len(running), terms, " ".join(context), **values)

    @cached_property
    def unit(self) -> Unit:
        day = date.fromisoformat(self.day) if self.day else None
        return Unit(
            self.text,
            self.path,
            self.line,
            day,
            self.heading,
            self.speaker,
            self.chat,
            self.agent,
            self.item,
            self.message,
            bool(self.is_excerpt),
        )

    @cached_property
    def all_terms(self) -> frozenset[str]:
        """Of its text, and of its headings, file name, speaker and day."""
        return frozenset(f"{self.spaced_terms} {self.spaced_context}".split())

    @property
    def terms(self) -> list[str]:
        """Of its text. The first `length` are in reading order, and other forms follow."""
        return self.spaced_terms.split()


@dataclass(frozen=True)
class IndexedItem:
    """An item with its place in the notes, and in its chain of corrections."""

    item: Item
    status: Status
    path: str
    line: int
    successor: str | None = None
    """The id of the item that replaces or answers it."""

    @property
    def unit(self) -> Unit:
        """The whole item, however long."""
        item = self.item
        return Unit(
            item.text, self.path, self.line, item.day, "", item.speaker, item.chat, item.agent, item.id,
            item.message or None,
        )  # fmt: skip

    def latest(self, entry_with: Callable[[str], "IndexedItem | None"]) -> "IndexedItem":
        """The end of its chain of corrections, as far as `entry_with` knows the ids."""
        entry, passed = self, {self.item.id}  # a chain that was edited by hand can be a ring
        while entry.successor and entry.successor not in passed and (later := entry_with(entry.successor)):
            passed.add(entry.successor)
            entry = later
        return entry

    def holds(self, today: date) -> bool:
        return self.successor is None and not self.has_expired(today)

    def has_expired(self, today: date) -> bool:
        return self.item.until is not None and self.item.until < today
