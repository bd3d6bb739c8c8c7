"""Dates as search terms: those that a day is indexed under, and those that a question names.

Date libraries turn a phrase into one instant. A question needs a period, often of no particular year.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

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


# All patterns are matched against folded text, so Vietnamese has no accents here.
_MONTHS = [
    "january|jan|январ[ьяе]",
    "february|feb|феврал[ьяе]",
    "march|mar|март[ае]?",
    "april|apr|апрел[ьяе]",
    "may|ма[йяе]",
    "june|jun|июн[ьяе]",
    "july|jul|июл[ьяе]",
    "august|aug|август[ае]?",
    "september|sept?|сентябр[ьяе]",
    "october|oct|октябр[ьяе]",
    "november|nov|ноябр[ьяе]",
    "december|dec|декабр[ьяе]",
]
_WEEKDAYS = [
    "monday|понедельник|(?:周|星期)一|thu hai",
    "tuesday|вторник|(?:周|星期)二|thu ba",
    "wednesday|среду|(?:周|星期)三|thu tu",
    "thursday|четверг|(?:周|星期)四|thu nam",
    "friday|пятницу|(?:周|星期)五|thu sau",
    "saturday|субботу|(?:周|星期)六|thu bay",
    "sunday|воскресенье|(?:周|星期)[日天]|chu nhat",
]
_NUMBERS = [
    "a|one|один|одну|一|mot",
    "two|дв[ае]|[二两]|hai",
    "three|три|三|ba",
    "four|четыре|四|bon|tu",
    "five|пять|五|nam",
    "six|шесть|六|sau",
    "seven|семь|七|bay",
    "eight|восемь|八|tam",
    "nine|девять|九|chin",
    "ten|десять|十|muoi",
    "eleven|十一|muoi mot",
    "twelve|十二|muoi hai",
]
_SPANS = {
    "day": "days?|день|дня|дней|天|ngay|hom",
    "week": "weeks?|недел[юиь]|个?(?:周|星期)|tuan",
    "month": "months?|месяц(?:а|ев)?|个月|thang",
    "year": "years?|года?|лет|年|nam",
}
_SPANS_BACK = {
    ("day", 2): "day before yesterday|позавчера|前天|hom kia",
    ("day", 1): "yesterday|last night|вчера|昨[天晚日]|(?:hom|toi|dem) qua",
    ("day", 0): "today|tonight|this morning|сегодня|今[天晚日]|(?:hom|sang) nay",
    ("week", 1): "last week|прошл(?:ой|ую) недел[еию]|上个?(?:周|星期)|先週|tuan (?:truoc|roi|qua)",
    ("week", 0): "this week|эт(?:ой|у) недел[еию]|[这本]个?(?:周|星期)|今週|tuan nay",
    ("month", 1): "last month|прошл(?:ом|ый) месяце?|上个?月|先月|thang (?:truoc|roi)",
    ("month", 0): "this month|это[мт] месяце?|[这本]个?月|今月|thang nay",
    ("year", 1): "last year|прошл(?:ом|ый) году?|去年|nam (?:ngoai|truoc)",
    ("year", 0): "this year|это[мт] году?|今年|nam nay",
}


def _any(patterns: list[str]) -> str:
    return "|".join(reversed(patterns))  # eleven before ten, where one starts like the other


def _phrase(pattern: str) -> re.Pattern[str]:
    """Whole words, and no part of an identifier such as DEC-0054. Chinese needs no space around it."""
    edge = "[a-zа-я0-9_]"
    return re.compile(
        rf"(?:(?<!{edge})(?<!{edge}[-/.:])|(?=[一-鿿]))(?:{pattern})(?:(?<=[一-鿿])|(?![-/.]?{edge}))"
    )


_YEAR = r"(?P<year>(?:19|20)\d\d)"
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th|-?го)?"
_MONTH = f"(?P<month>{_any(_MONTHS)})"
_MONTH_NUMBER = rf"(?P<month>[01]?\d|{_any(_NUMBERS)})"
_COUNT = rf"(?P<count>\d{{1,3}}|{_any(_NUMBERS)})"
_SPAN = f"(?P<span>{'|'.join(_SPANS.values())})"

_CALENDAR = [
    _phrase(pattern)
    for pattern in (
        rf"{_YEAR}[-/](?P<month>[01]\d)(?:[-/]{_DAY})?",
        rf"{_DAY}[./](?P<month>[01]?\d)[./]{_YEAR}",
        rf"(?:{_YEAR} ?年 ?)?{_MONTH_NUMBER} ?月(?: ?{_DAY} ?[日号])?",
        rf"(?:{_DAY} )?thang {_MONTH_NUMBER}(?:(?: nam |/|, ){_YEAR})?",
        rf"{_DAY} (?:of )?{_MONTH}(?:,? ?{_YEAR})?",
        rf"{_MONTH} {_DAY}(?:(?:, ?| ){_YEAR})?",
        rf"{_MONTH},? (?:of )?{_YEAR}",
        # Alone, "may" and "march" are verbs.
        rf"(?:in|of|during|since|from|last|this|early|late|mid|в|за|с|начале|конце) {_MONTH}",
        rf"(?:in|of|during|since|spring|summer|autumn|fall|winter|в|за|nam) {_YEAR}",
        rf"{_YEAR} ?年",
    )
]
_AGO = _phrase(rf"(?:{_COUNT} ?|(?=[а-я])){_SPAN} ?(?:ago|назад|以?前|truoc)")
_LATEST = _phrase(rf"(?:(?:last|past|последние) |(?:最近|过去) ?){_COUNT} ?{_SPAN}")
_WEEKDAY = _phrase(
    rf"(?:(?:last|on|во?|прошл\w\w|hom|vao) |(?P<week_before>上个?)|(?=[周星]))(?P<name>{_any(_WEEKDAYS)})"
)
_NAMED = {_phrase(pattern): span_back for span_back, pattern in _SPANS_BACK.items()}
_DAYS_IN = {"day": 1, "week": 7, "month": 30, "year": 365}


def periods_in(question: str, today: date) -> list[Period]:
    """The periods that a question names. Each phrase is read once, by the most exact pattern."""
    text = " ".join(fold(question).split())
    periods = []

    def take(pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
        nonlocal text
        yield from pattern.finditer(text)
        text = pattern.sub("|", text)

    for pattern in _CALENDAR:
        periods += [_calendar_period(match.groupdict()) for match in take(pattern)]
    for match in take(_AGO):
        periods.append(_span_back(_span(match["span"]), _number(match["count"] or "1", _NUMBERS), today))
    for match in take(_LATEST):
        days = min(_number(match["count"], _NUMBERS) * _DAYS_IN[_span(match["span"])], 365)
        periods.append(_days(today - timedelta(days), days + 1))
    for match in take(_WEEKDAY):
        back = today.isoweekday() - _number(match["name"], _WEEKDAYS)
        periods.append(_span_back("day", back + 7 if back <= 0 or match["week_before"] else back, today))
    for pattern, (span, back) in _NAMED.items():
        periods += [_span_back(span, back, today) for _ in take(pattern)]
    return list(dict.fromkeys(periods))


def _calendar_period(fields: dict[str, str | None]) -> Period:
    year, month, day = (
        _number(fields.get(name) or "0", _MONTHS, _NUMBERS) for name in ("year", "month", "day")
    )
    return Period(frozenset([_term(year, month, day)]), _term(year, month) if day else None)


def _span_back(span: str, back: int, today: date) -> Period:
    if span == "day":
        return _days(today - timedelta(back), 1)
    if span == "week":
        return _days(today - timedelta(today.weekday(), weeks=back), 7)
    if span == "month":
        year, month = divmod(today.year * 12 + today.month - 1 - back, 12)
        return Period(frozenset([_term(year, month + 1)]))
    return Period(frozenset([_term(today.year - back)]))


def _days(first: date, count: int) -> Period:
    days = (first + timedelta(offset) for offset in range(count))
    return Period(frozenset(_term(day.year, day.month, day.day) for day in days))


def _span(word: str) -> str:
    return next(span for span, pattern in _SPANS.items() if re.fullmatch(pattern, word))


def _number(word: str, *tables: list[str]) -> int:
    """The value of digits, or the place of a name in its table, from 1."""
    if word.isdecimal():
        return int(word)
    return next(n for table in tables for n, names in enumerate(table, 1) if re.fullmatch(names, word))
