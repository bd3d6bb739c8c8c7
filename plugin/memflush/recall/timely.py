"""The lane for a prompt that asks by time. Dates answer it, and no judge: none can read a calendar."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import lru_cache

from memflush.language.terms import subject_words
from memflush.language.timeframes import Loops, Timeframe, single_days_in
from memflush.notes.format import statement_in
from memflush.notes.item import LOOPS, Item, Kind
from memflush.recall.agenda import WEEK
from memflush.search.hit import Hit, Score
from memflush.search.units import IndexedItem, Unit

_FIRST = (Kind.DECISION, Kind.CONSTRAINT, Kind.TASK)
_RECENT = 2 * WEEK
"""After this, what an item said of "Friday" is over, so only the number of a day can date it."""
_HORIZONS = {Loops.OVERDUE: timedelta(0), Loops.SOON: WEEK + timedelta(1), Loops.ALL: timedelta.max}
_SMALL_NUMBER = re.compile(r"(?<!\d)\d\d?(?!\d)")
_TEXTS = 20_000


@dataclass(frozen=True)
class Timely:
    hits: list[Hit] = field(default_factory=list)
    is_all: bool = False
    """Whether any other match would be wrong, such as an old message with the word "tomorrow"."""


def days_said(asked: Timeframe, today: date) -> list[date]:
    """Those of which it asks what was said, and not only what was planned for them."""
    past = sorted(day for day in asked.days if day <= today)
    is_over = not asked.asks_for_deadlines and today not in past
    return past if asked.asks_what_was_said or is_over else []


def timely(
    asked: Timeframe, is_question: bool, entries: Sequence[IndexedItem], prose: Sequence[Unit], today: date
) -> Timely:
    """`prose` is what the user wrote in the notes of `days_said`."""
    said_on = set(days_said(asked, today))
    planned = [entry for entry in entries if entry.holds(today) and _is_on(entry.item, asked, today)]
    undated = date.min if asked.days else date.max
    planned.sort(key=lambda entry: entry.item.due or undated)
    by_id = {entry.item.id: entry for entry in entries}
    as_they_stand = (entry.latest(by_id.get) for entry in entries if entry.item.day in said_on)
    said = [entry for entry in as_they_stand if entry.holds(today)]
    units = [*(entry.unit for entry in [*sorted(said, key=_by_weight), *planned]), *prose]
    hits = [Hit.of(unit, Score(date=1)) for unit in dict.fromkeys(units)]
    if not asked.subject:
        is_all = bool(hits and asked.days) or (asked.is_relative and not said_on)
        return Timely(hits, is_all) if is_question or asked.has_cue else Timely()
    on_subject = [hit for hit in hits if asked.subject & _words(hit.passage)]
    # "Pending tasks in asyncio" and "overdue library books" have a cue too, and no day.
    is_dated = bool(asked.days) or asked.loops is Loops.SOON
    if on_subject or not (
        hits and is_question and is_dated and (asked.asks_for_deadlines or asked.asks_for_plans)
    ):
        return Timely(on_subject)
    # Words that memory has never heard are likelier a way of asking than a subject.
    is_known = any(asked.subject & _words(entry.item.text) for entry in entries)
    return Timely([] if is_known else hits)


def _is_on(item: Item, asked: Timeframe, today: date) -> bool:
    if item.due:
        return item.due in asked.days or (
            asked.loops in _HORIZONS and item.due - today < _HORIZONS[asked.loops]
        )
    if not asked.days:
        return asked.loops is Loops.ALL and item.kind in LOOPS
    text = statement_in(item.text)
    numbers = map(int, _SMALL_NUMBER.findall(text))  # reading every text for dates would miss the deadline
    may_be_dated = today - item.day <= _RECENT or any(n == day.day for n in numbers for day in asked.days)
    return may_be_dated and not asked.days.isdisjoint(_days(text, item.day))


def _by_weight(entry: IndexedItem) -> int:
    return _FIRST.index(entry.item.kind) if entry.item.kind in _FIRST else len(_FIRST)


_days = lru_cache(_TEXTS)(single_days_in)
_words = lru_cache(_TEXTS)(subject_words)
