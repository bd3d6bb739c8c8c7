"""The days that a question asks about. Unlike `days`, it settles on one reading: "Friday" is one day."""

import re
from calendar import monthrange
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from enum import Enum, auto
from operator import attrgetter

from memflush.errors import InputError, require_days
from memflush.language import any_of, any_whole, dates, days, filled
from memflush.language.phrases import plain
from memflush.language.terms import subject_words

_CUES = [
    re.compile(any_whole(attrgetter(f"prompts.{name}")))
    for name in ("due", "late", "backlog", "agenda", "chronicle")
]
_PADDING = re.compile(any_whole(lambda x: x.prompts.padding))
_NEXT_ONE = re.compile(f"(?:{any_whole(lambda x: x.prompts.next_one)}) ?$")
_LAST_ONE = re.compile(f"(?:{any_whole(lambda x: x.prompts.last_one)}) ?$")
_A_DATE = "\N{OBJECT REPLACEMENT CHARACTER}"
_BOUNDS = {
    name: re.compile(filled(any_of(attrgetter(f"prompts.{name}")), when=f"(?<!{_A_DATE}){_A_DATE}+"))
    for name in ("between", "up_to", "after", "since")
}
_ENDS = {
    ("week", 3): dates.phrase(any_of(lambda x: x.prompts.ends.get("week", ""))),
    ("month", 7): dates.phrase(any_of(lambda x: x.prompts.ends["month"])),
}
"""With how many days an end has."""
_A_NAME = re.compile(r"(?<=\w )(?<![Nn]gày )(?<![Nn]gay )Mai\b")
"""In lower case, it is Vietnamese for tomorrow."""
_WEEKS = {days.NEXT_WEEK: 1} | {
    cue: -back for cue, (span, back) in dates.NAMED_SPANS.items() if span == "week"
}
_LONGEST_STRETCH = 366

_Reading = tuple[re.Match[str], list[date]]


class Loops(Enum):
    """Which tasks and questions are asked for, besides those of the days that are named."""

    NONE = auto()
    OVERDUE = auto()
    SOON = auto()
    """What is overdue, or due within a week."""
    ALL = auto()


@dataclass(frozen=True)
class Timeframe:
    days: frozenset[date]
    """Empty if it names none, as in "what is due?"."""
    subject: frozenset[str]
    """The words that are about something else than time."""
    is_relative: bool
    """Whether its words, as "tomorrow" does, meant other days in older messages."""
    asks_for_deadlines: bool
    asks_for_plans: bool
    asks_what_was_said: bool
    loops: Loops

    @property
    def has_cue(self) -> bool:
        return self.asks_for_deadlines or self.asks_for_plans or self.asks_what_was_said


def timeframe_in(prompt: str, today: date) -> Timeframe | None:
    text = _as_matched(prompt)
    due, late, backlog, plans, said = (bool(cue.search(text)) for cue in _CUES)
    recounts = said and not (due or late)
    calendar, weekdays, stretches = _kinds(text, today, said)
    if due or late or plans or said:  # in other company, "the 6th" is as likely a floor
        calendar = calendar or list(_days_of_a_month(text, today, said))
    beside = [reading for reading in stretches if len(reading[1]) == 1]  # "today or Friday"
    readings = _settled([*(calendar or weekdays or stretches), *beside])
    if not (readings or due or late or backlog):
        return None
    phrases = [match for match, _ in [*calendar, *weekdays, *stretches]]
    dateless = _blanked(text, phrases, _A_DATE)
    bounds = {match: name for name, cue in _BOUNDS.items() for match in cue.finditer(dateless)}
    bound = next(iter(bounds.values()), None)
    cues = [match for cue in (*_CUES, _PADDING) for match in cue.finditer(text)]
    named = [day for _, meant in sorted(readings, key=lambda each: each[0].start()) for day in sorted(meant)]
    return Timeframe(
        days=frozenset(_stretched(named, bound, today, recounts) if named else ()),
        subject=frozenset(subject_words(_blanked(prompt, [*phrases, *cues, *bounds], " "))),
        is_relative=bool(named) and not (calendar or weekdays),
        asks_for_deadlines=due or late,
        asks_for_plans=plans or backlog,
        asks_what_was_said=recounts,
        loops=Loops.NONE if recounts else _loops(bool(named), bound, late, backlog),
    )


def _loops(names_days: bool, bound: str | None, late: bool, backlog: bool) -> Loops:
    if late or bound == "up_to":
        return Loops.OVERDUE
    return Loops.NONE if names_days else Loops.ALL if backlog else Loops.SOON


def _stretched(named: list[date], bound: str | None, today: date, looks_back: bool) -> list[date]:
    """`named` are in the order of the text. A stretch with an open end is a month long."""
    first, last, month = named[0], named[-1], timedelta(dates.DAYS_IN["month"])
    if bound is None:
        return named
    start, end = {
        # On a Wednesday, the coming Monday lies behind the coming Friday.
        "between": (first - timedelta(7) if first > last else first, last),
        "up_to": (first - month if looks_back else min(today, first), max(named)),
        "after": (last + timedelta(1), today if looks_back else last + month),
        "since": (first, max(today, last)),
    }[bound]
    return _run(start, min((end - start).days + 1, _LONGEST_STRETCH))


def _blanked(text: str, matches: Iterable[re.Match[str]], filler: str) -> str:
    letters = list(text)
    for match in matches:
        letters[match.start() : match.end()] = filler * len(match[0])
    return "".join(letters)


def single_days_in(statement: str, said_on: date) -> frozenset[date]:
    """Those on which something is to happen. "Monday's notes" may well be last Monday's."""
    text = _as_matched(statement)
    readings = _readings(text, said_on, looks_back=False)
    return frozenset(
        meant[0] for at, meant in readings if len(meant) == 1 and not text.startswith("'s", at.end())
    )


def deadline_in(statement: str, said_on: date) -> date | None:
    """The one coming day that it names."""
    named = [day for day in single_days_in(statement, said_on) if day >= said_on]
    return named[0] if len(named) == 1 else None


def first_day_of(when: date | str | None, today: date) -> date | None:
    """Of a time gone by, such as "monday" or "2 weeks"."""
    if not isinstance(when, str):
        require_days(since=when)
        return when
    if named := [day for _, meant in _readings(plain(when), today, looks_back=True) for day in meant]:
        return min(named)
    raise InputError(f'`since` must be a day, such as YYYY-MM-DD, monday or "last week", and not {when!r}.')


def _as_matched(text: str) -> str:
    return plain(_A_NAME.sub("___", text))


def _readings(text: str, today: date, *, looks_back: bool) -> list[_Reading]:
    return _settled(next(filter(None, _kinds(text, today, looks_back)), []))


def _kinds(text: str, today: date, looks_back: bool) -> list[list[_Reading]]:
    """The most exact first, since that wins: in "Friday next week", the week only says which Friday."""
    return [list(read(text, today, looks_back)) for read in (_calendar, _weekdays, _stretches)]


def _settled(readings: list[_Reading]) -> list[_Reading]:
    """Of those that overlap, the longest."""
    meant: list[_Reading] = []
    for match, some in sorted(readings, key=lambda reading: -len(reading[0][0])):
        if not any(other.start() < match.end() and match.start() < other.end() for other, _ in meant):
            meant.append((match, some))
    return meant


def _days_of_a_month(text: str, today: date, looks_back: bool) -> Iterator[_Reading]:
    for match in (match for pattern in days.DAY_ALONE for match in pattern.finditer(text)):
        nearby = (today + timedelta(-offset if looks_back else offset) for offset in range(62))
        if meant := [day for day in nearby if day.day == int(match["day"])]:
            yield match, meant[:1]


def _calendar(text: str, today: date, looks_back: bool) -> Iterator[_Reading]:
    for match in (match for pattern in dates.CALENDAR for match in pattern.finditer(text)):
        year, month, day = dates.calendar_fields(match)
        options = []
        for each in [year] if year else range(today.year - 1, today.year + 2):
            with suppress(ValueError):
                length = 1 if day else monthrange(each, month)[1]
                options.append(_run(date(each, month, day or 1), length))
        options = [option for option in options if option[0] <= today or not looks_back] or options
        if options:
            yield match, min(options, key=lambda option: abs(option[0] - today))


def _weekdays(text: str, today: date, looks_back: bool) -> Iterator[_Reading]:
    weeks = [ahead for cue, ahead in _WEEKS.items() if cue.search(text)]
    for number, pattern in enumerate(days.WEEKDAY_NAMES):
        for match in pattern.finditer(text):
            offset, before = number - today.weekday(), text[: match.start()]
            if weeks:
                offsets = {offset + 7 * ahead for ahead in weeks}
            elif _NEXT_ONE.search(before):  # some mean the coming one, and some that of next week
                offsets = {offset % 7 or 7, offset + 7}
            elif looks_back or _LAST_ONE.search(before):
                offsets = {offset % 7 - 7}
            else:
                offsets = {offset % 7}
            yield match, [today + timedelta(each) for each in offsets]


def _stretches(text: str, today: date, looks_back: bool) -> Iterator[_Reading]:
    saturday = today + timedelta(5 - today.weekday())
    spans = dates.NAMED_SPANS | {days.NEXT_WEEK: ("week", -1), days.NEXT_MONTH: ("month", -1)}
    spans |= {cue: ("day", -ahead) for ahead, cue in enumerate(days.AHEAD, 1)}
    for cue, (span, back) in spans.items():
        yield from ((match, dates.span_days(span, back, today)) for match in cue.finditer(text))
    for (span, length), cue in _ENDS.items():
        yield from ((match, dates.span_days(span, 0, today)[-length:]) for match in cue.finditer(text))
    for match in days.WEEKEND.finditer(text):
        yield match, _run(saturday - timedelta(7 * (looks_back and saturday > today)), 2)
    for match in dates.AGO.finditer(text):
        count, unit = dates.counted_span(match)
        yield match, dates.span_days(unit, count, today)
    for match in dates.COUNTED_SPAN.finditer(text):
        count, unit = dates.counted_span(match)
        length = min(count * dates.DAYS_IN[unit], _LONGEST_STRETCH)
        is_past = looks_back or _LAST_ONE.search(text[: match.start()])
        yield match, _run(today - timedelta(length if is_past else 0), length + 1)


def _run(first: date, length: int) -> list[date]:
    return [first + timedelta(offset) for offset in range(length)]
