"""What is still open, by when it is due, and the part of it that is brought up unasked."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from datetime import date, timedelta

from memflush.audience import PRIVATE, Viewer
from memflush.journal import Journal
from memflush.notes.format import statement_in
from memflush.notes.item import LOOPS, Item, Kind
from memflush.recall.brief import fits
from memflush.recall.instructions import Section
from memflush.recall.snapshot import PromptLine
from memflush.search.units import IndexedItem
from memflush.text import shorten

WEEK = timedelta(7)

_LEAD = "From memory. Remind the user briefly of what is due:"
_DAY = timedelta(1)
_LENGTHS = (120, 60, 30)


@dataclass(frozen=True)
class Loop:
    id: str
    text: str
    due: date | None
    kind: Kind
    day: date
    """When it was said."""
    project: str


@dataclass(frozen=True)
class Agenda:
    overdue: list[Loop]
    due: list[Loop]
    """From today to a week from now."""
    open: list[Loop]
    """With no date."""


def still_open(entries: Iterable[IndexedItem], today: date) -> list[Item]:
    """The soonest first, and those with no date last."""
    items = (entry.item for entry in entries if entry.item.kind in LOOPS and entry.holds(today))
    return sorted(items, key=lambda item: item.due or date.max)


def agenda_of(entries: Iterable[IndexedItem], today: date) -> Agenda:
    loops = [Loop(i.id, i.text, i.due, i.kind, i.day, i.project) for i in still_open(entries, today)]
    return Agenda(
        overdue=[loop for loop in loops if loop.due and loop.due < today],
        due=[loop for loop in loops if loop.due and today <= loop.due <= today + WEEK],
        open=[loop for loop in loops if not loop.due],
    )


def pressing(entries: Iterable[IndexedItem], today: date, last_told: date) -> list[Item]:
    """What is due by tomorrow, then what has become 1, 2, 4, 8… days overdue since the user was last told."""

    def is_worth_telling(item: Item, due: date) -> bool:
        then, now = (max((day - due).days, 0).bit_length() for day in (last_told, today))
        return due <= today + _DAY and (due >= today or now > then or item.day >= last_told)

    own = [item for item in still_open(entries, today) if item.chat == PRIVATE]
    worth = [(item.due, item) for item in own if item.due and is_worth_telling(item, item.due)]
    return [item for due, item in sorted(worth, key=lambda each: (each[0] < today, abs(each[0] - today)))]


def reminder(items: list[Item], today: date, max_tokens: int) -> Section:
    """Shorter lines before fewer, and what has no room is counted."""
    for shown in range(len(items[:max_tokens]), 0, -1):
        more = [PromptLine("", f"- and {len(items) - shown} more", "no room")] * (shown < len(items))
        for length in _LENGTHS if shown == 1 else _LENGTHS[:-1]:
            lines = [*(_line(item, today, length) for item in items[:shown]), *more]
            if fits(_LEAD, (line.text for line in lines), max_tokens):
                return Section(_LEAD, lines)
    return Section()


@dataclass(frozen=True)
class Reminders:
    journal: Journal
    max_tokens: int

    def for_turn(
        self,
        entries_for: Callable[[Viewer], Iterable[IndexedItem]],
        viewer: Viewer,
        today: date,
        turn: str | None,
        besides: Collection[str],
    ) -> Section:
        """Once a day, and again if the host tries that `turn` again. With no turn, nothing is recorded."""
        if not (self.max_tokens and viewer.sees(PRIVATE, None)):
            return Section()
        name, last_told, is_first = f"reminded {viewer.agent}", today - _DAY, False
        if turn is not None:
            day, before, its_turn = (self.journal.recall(name) or f"{date.min}  ").split(" ", 2)
            is_first = day != str(today)
            if not (is_first or (turn and turn == its_turn)):
                return Section()
            last_told = date.fromisoformat(day if is_first else before)
        items = [item for item in pressing(entries_for(viewer), today, last_told) if item.id not in besides]
        if is_first:
            self.journal.note(name, f"{today} {last_told} {turn}")
        return reminder(items, today, self.max_tokens)


def _line(item: Item, today: date, length: int) -> PromptLine:
    when = "today" if item.due == today else "tomorrow" if item.due == today + _DAY else f"was due {item.due}"
    return PromptLine(
        item.id, f"- {shorten(statement_in(item.text), length)} ({when}, {item.id})", "it is due"
    )
