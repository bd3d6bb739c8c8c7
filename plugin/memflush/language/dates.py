"""Dates as search terms: those that a day is indexed under, and those that a question names.

Date libraries turn a phrase into one instant. A question needs a period, often of no particular year.
"""

import re
from calendar import isleap, monthrange
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import zip_longest

from memflush.language import LANGUAGES, SPACED_LETTERS, UNSPACED_LETTERS, any_of, filled
from memflush.language.shape import Dates, Regex
from memflush.language.terms import fold


@dataclass(frozen=True)
class Period:
    terms: frozenset[str]
    """A day is in the period if it has one of these."""
    wider: str | None = None
    """The month around a single day, as things are often told some days after they happen."""


def day_terms(day: date) -> list[str]:
    year, month = day.year, day.month
    return [
        _term(year, month, day.day),
        _term(0, month, day.day),
        _term(year, month),
        _term(0, month),
        _term(year),
    ]


def _term(year: int, month: int = 0, day: int = 0) -> str:
    """Zero stands for any. No word gives a term that starts with @."""
    return f"@{year}-{month}-{day}"


def _said(pick: Callable[[Dates], Regex]) -> Regex:
    return f"(?:{any_of(lambda x: pick(x.dates))})"


def _table(pick: Callable[[Dates], Sequence[Regex]]) -> list[Regex]:
    """The tables of all languages, joined row by row."""
    return ["|".join(filter(None, row)) for row in zip_longest(*(pick(x.dates) for x in LANGUAGES))]


def _any_row(table: list[Regex]) -> Regex:
    return "|".join(reversed(table))  # eleven before ten, where one starts like the other


def phrase(pattern: Regex) -> re.Pattern[str]:
    """Whole words, and no part of an identifier such as DEC-0054. Chinese needs no space around it."""
    edge, glued = f"[{SPACED_LETTERS}0-9_]", f"[{UNSPACED_LETTERS}]"
    return re.compile(
        rf"(?:(?<!{edge})(?<!{edge}[-/.:])|(?={glued}))(?:{pattern})(?:(?<={glued})|(?![-/.]?{edge}))"
    )


def _span_table(span: str) -> list[Regex]:
    return _table(lambda d: d.spans[span])


DAYS_IN = {"day": 1, "week": 7, "month": 30, "year": 365}
_MONTHS = _table(lambda d: d.months.split(", "))
WEEKDAYS = _table(lambda d: d.weekdays.split(", "))
_NUMBERS = _table(lambda d: d.counts.split(", "))
_SPANS = {span: _span_table(span)[0] for span in DAYS_IN}

_YEAR = r"(?P<year>(?:19|20)\d\d)"
_DAY = rf"(?P<day>[0-3]?\d){_said(lambda d: d.ordinal)}?"
_MONTH = f"(?P<month>{_any_row(_MONTHS)})"
_MONTH_NUMBER = rf"(?P<month>[01]?\d|{_any_row(_NUMBERS)})"
_COUNT = rf"(?P<count>\d{{1,3}}|{_any_row(_NUMBERS)})"
_SPAN = f"(?P<span>{'|'.join(_SPANS.values())})"
_OF = f"(?:{_said(lambda d: d.of)} )?"

CALENDAR = [
    phrase(filled(pattern, year=_YEAR, month=_MONTH_NUMBER, day=_DAY))
    for pattern in (
        rf"{_YEAR}[-/](?P<month>[01]\d)(?:[-/]{_DAY})?",
        rf"{_DAY}[./](?P<month>[01]?\d)[./]{_YEAR}",
        *(x.dates.numbered_date for x in LANGUAGES),
        f"{_DAY} {_OF}{_MONTH}(?:,? ?{_YEAR})?",
        f"{_MONTH} {_DAY}(?:(?:, ?| ){_YEAR})?",
        f"{_MONTH},? {_OF}{_YEAR}",
        f"{_said(lambda d: d.before_month)} {_MONTH}",
        f"{_said(lambda d: d.before_year)} {_YEAR}",
        *(x.dates.numbered_year for x in LANGUAGES),
    )
    if pattern
]
COUNTED_SPAN = phrase(f"{_COUNT} ?{_SPAN}")
AGO = phrase(f"(?:{_COUNT} ?|{_said(lambda d: d.uncounted)}){_SPAN} ?{_said(lambda d: d.ago)}")
_LATEST = phrase(f"{_said(lambda d: d.latest)}{_COUNT} ?{_SPAN}")
_WEEKDAY = phrase(
    f"(?:(?P<week_before>{_said(lambda d: d.before_last_weeks_day)})"
    f"|{_said(lambda d: d.before_weekday)})(?P<name>{_any_row(WEEKDAYS)})"
)
# The furthest first, as "the day before yesterday" holds "yesterday".
NAMED_SPANS = {
    phrase(pattern): (span, back)
    for span in DAYS_IN
    for back, pattern in reversed(list(enumerate(_span_table(span)[1:])))
}


def periods_in(question: str, today: date) -> list[Period]:
    """The periods that a question names. Each phrase is read once, by the most exact pattern."""
    text = " ".join(fold(question).split())
    periods = []

    def take(pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
        nonlocal text
        yield from pattern.finditer(text)
        text = pattern.sub("|", text)

    for pattern in CALENDAR:
        periods += [_calendar_period(*calendar_fields(match)) for match in take(pattern)]
    for match in take(AGO):
        count, span = counted_span(match)
        periods.append(_span_back(span, count, today))
    for match in take(_LATEST):
        count, span = counted_span(match)
        periods.append(_days(today - timedelta(back) for back in range(min(count * DAYS_IN[span], 365) + 1)))
    for match in take(_WEEKDAY):
        back = today.isoweekday() - _number(match["name"], WEEKDAYS)
        periods.append(_span_back("day", back + 7 if back <= 0 or match["week_before"] else back, today))
    for pattern, (span, back) in NAMED_SPANS.items():
        periods += [_span_back(span, back, today) for _ in take(pattern)]
    return list(dict.fromkeys(periods))


def calendar_fields(match: re.Match[str]) -> tuple[int, int, int]:
    """The year, month and day of a `CALENDAR` phrase. What it leaves out is 0."""
    fields = match.groupdict()
    year, month, day = (
        _number(fields.get(name) or "0", _MONTHS, _NUMBERS) for name in ("year", "month", "day")
    )
    return year, month, day


def counted_span(match: re.Match[str]) -> tuple[int, str]:
    return _number(match["count"] or "1", _NUMBERS), _span(match["span"])


def span_days(span: str, back: int, today: date) -> list[date]:
    """The days of the day, week, month or year that lies so many before this one."""
    if span == "day":
        return [today - timedelta(back)]
    if span == "week":
        first, count = today - timedelta(today.weekday(), weeks=back), 7
    elif span == "month":
        year, month = divmod(today.year * 12 + today.month - 1 - back, 12)
        first, count = date(year, month + 1, 1), monthrange(year, month + 1)[1]
    else:
        first, count = date(today.year - back, 1, 1), 365 + isleap(today.year - back)
    return [first + timedelta(offset) for offset in range(count)]


def _calendar_period(year: int, month: int, day: int) -> Period:
    return Period(frozenset([_term(year, month, day)]), _term(year, month) if day else None)


def _span_back(span: str, back: int, today: date) -> Period:
    if span in ("day", "week"):
        return _days(span_days(span, back, today))
    if span == "month":
        year, month = divmod(today.year * 12 + today.month - 1 - back, 12)
        return Period(frozenset([_term(year, month + 1)]))
    return Period(frozenset([_term(today.year - back)]))


def _days(days: Iterable[date]) -> Period:
    return Period(frozenset(_term(day.year, day.month, day.day) for day in days))


def _span(word: str) -> str:
    return next(span for span, pattern in _SPANS.items() if re.fullmatch(pattern, word))


def _number(word: str, *tables: list[str]) -> int:
    """The value of digits, or the place of a name in its table, from 1."""
    if word.isdecimal():
        return int(word)
    return next(n for table in tables for n, names in enumerate(table, 1) if re.fullmatch(names, word))
