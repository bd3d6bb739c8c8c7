"""The days that a statement names. A phrase such as "Friday" gives every day that it could mean."""

import re
from calendar import monthrange
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import zip_longest

from memflush.language import LANGUAGES, any_of, filled
from memflush.language.dates import (
    CALENDAR,
    COUNTED_SPAN,
    DAYS_IN,
    NAMED_SPANS,
    WEEKDAYS,
    calendar_fields,
    counted_span,
    phrase,
    span_days,
)
from memflush.language.phrases import plain


@dataclass(frozen=True)
class Dating:
    start: int
    end: int
    days: frozenset[date]
    is_exact: bool = False
    """Whether it names a day of the calendar, and no weekday or stretch of time."""
    may_be_a_number: bool = False
    """As "the 4th", "3.10" and "10 days" may."""


_SLASHED = phrase(r"(?P<day>[0-3]?\d)(?:/|\.(?=\d\d\b))(?P<month>[0-3]?\d)(?:/\d\d)?")
DAY_ALONE = [phrase(filled(x.values.day_of_month, day=r"(?P<day>[0-3]?\d)")) for x in LANGUAGES]
WEEKDAY_NAMES = [
    phrase("|".join(filter(None, row)))
    for row in zip_longest(WEEKDAYS, *(x.values.short_weekdays.split(", ") for x in LANGUAGES))
]
AHEAD = [
    phrase("|".join(filter(None, row)))
    for row in zip_longest(*(x.values.days_ahead.split(", ") for x in LANGUAGES))
]
NEXT_WEEK = phrase(any_of(lambda x: x.values.spans_ahead["week"]))
NEXT_MONTH = phrase(any_of(lambda x: x.values.spans_ahead["month"]))
WEEKEND = phrase(any_of(lambda x: x.values.weekend))
_MONTH_END = phrase(any_of(lambda x: x.values.month_end))
_NEXT = re.compile(any_of(lambda x: x.values.next))
_LAST = re.compile(any_of(lambda x: x.values.last))
_BESIDE = 14


def datings_in(text: str, said_on: date) -> list[Dating]:
    """Each stretch of the text is read once, by the longest phrase that covers it.

    A sure day comes first: in Vietnamese, "Monday next week" holds the words for "two weeks".
    """
    found: list[Dating] = []
    taken: set[int] = set()
    readings = _readings(plain(text), said_on)
    for dating in sorted(readings, key=lambda each: (each.may_be_a_number, each.start - each.end)):
        if dating.days and taken.isdisjoint(range(dating.start, dating.end)):
            found.append(dating)
            taken.update(range(dating.start, dating.end))
    return found


def _readings(text: str, today: date) -> Iterator[Dating]:
    months = [divmod(today.year * 12 + today.month - 1 + ahead, 12) for ahead in range(-1, 3)]
    nearby = [(year, month + 1) for year, month in months]
    years = range(today.year - 1, today.year + 2)
    for match in (match for pattern in CALENDAR for match in pattern.finditer(text)):
        year, month, day = calendar_fields(match)
        # Of a month alone, the ends: "from April" and "by June" are rightly written as days.
        days = [
            (y, month, d) for y in ([year] if year else years) for d in ([day] if day else _ends(y, month))
        ]
        yield Dating(*match.span(), _valid(days), is_exact=bool(day))
    for match in _SLASHED.finditer(text):
        first, second = int(match["day"]), int(match["month"])
        either = [(year, *order) for year in years for order in ((second, first), (first, second))]
        yield Dating(*match.span(), _valid(either), "/" in match[0], "/" not in match[0])
    for number, pattern in enumerate(WEEKDAY_NAMES):
        for match in pattern.finditer(text):
            beside = text[max(match.start() - _BESIDE, 0) : match.end() + _BESIDE]
            coming = (number - today.weekday() - 1) % 7 + 1
            weeks = [
                -1,
                0,
                *([1] if number > today.weekday() and _NEXT.search(beside) else []),
                *([-2] if _LAST.search(beside) else []),
            ]
            yield Dating(*match.span(), _after(today, (coming + 7 * week for week in weeks)))
    for match in (match for pattern in DAY_ALONE for match in pattern.finditer(text)):
        yield Dating(
            *match.span(), _valid((*month, int(match["day"])) for month in nearby), may_be_a_number=True
        )
    for match in COUNTED_SPAN.finditer(text):
        count, span = counted_span(match)
        length = count * DAYS_IN[span]
        slack = range(1) if span in ("day", "week") else range(-count - 1, count + 2)
        yield Dating(
            *match.span(),
            _after(today, (side * length + by for side in (-1, 1) for by in slack)),
            may_be_a_number=True,
        )
    monday = -today.weekday()
    stretches = {
        **{pattern: _after(today, [ahead]) for ahead, pattern in enumerate(AHEAD, 1)},
        **{pattern: frozenset(span_days(*span, today)) for pattern, span in NAMED_SPANS.items()},
        NEXT_WEEK: _after(today, range(monday + 7, monday + 21)),
        NEXT_MONTH: frozenset(span_days("month", -1, today)),
        WEEKEND: _after(today, (monday + week + day for week in (-7, 0, 7) for day in (5, 6))),
        _MONTH_END: _valid((*month, monthrange(*month)[1]) for month in nearby),
    }
    for pattern, days_meant in stretches.items():
        yield from (Dating(*match.span(), days_meant) for match in pattern.finditer(text))


def _ends(year: int, month: int) -> list[int]:
    return [1, monthrange(year, month)[1]] if 1 <= month <= 12 else []


def _after(today: date, offsets: Iterable[int]) -> frozenset[date]:
    return frozenset(today + timedelta(offset) for offset in offsets if abs(offset) < 40_000)


def _valid(days: Iterable[tuple[int, int, int]]) -> frozenset[date]:
    valid = set()
    for day in days:
        with suppress(ValueError):
            valid.add(date(*day))
    return frozenset(valid)
