"""The numbers, days and names in a text, by value: "35k", "35,000" and "三万五" are one number."""

import re
from collections.abc import Callable, Iterator, Set
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from memflush.language import LANGUAGES, UNSPACED_LETTERS, any_of, number_forms
from memflush.language.days import datings_in
from memflush.language.phrases import plain
from memflush.language.shape import Regex, Values
from memflush.language.words import WORD, canonical, is_joint, is_negation, is_time, lower

Value = Decimal | date


@dataclass(frozen=True)
class Mention:
    text: str
    readings: Set[Value]
    """All that it may mean: "1.500" is one and a half, or fifteen hundred."""
    is_day: bool = False
    is_exact: bool = True
    """False for a weekday, or for a small number in words, which a writer may infer."""


@dataclass(frozen=True)
class _Token:
    start: int
    end: int
    text: str
    readings: tuple[Decimal, ...]
    is_scale: bool


_NUMERALS = dict(number_forms(lambda x: x.values.numerals))
_SCALES = dict(number_forms(lambda x: x.values.scales))
_HINTS = number_forms(lambda x: x.values.hints)
_AMBIGUOUS = re.compile(any_of(lambda x: x.values.ambiguous))
_LETTER = rf"[^\W\d_{UNSPACED_LETTERS}]"
_DIGITS = r"\d{1,3}(?:[ \u00a0\u202f]\d{3})+(?!\d)|\d+(?:[.,]\d+)*"
_TOKEN = re.compile(rf"{_DIGITS}|[{UNSPACED_LETTERS}〇]|{_LETTER}+")
_WITHIN_A_NUMBER = re.compile(r"[ -]?| a | and ")
_POINT = re.compile(rf"(?<=\d)(?:{any_of(lambda x: x.values.point)})(?=\d)")
_GROUPED = re.compile(r"\d{1,3}(?:\D\d{3})+")
_IN_A_NAME = re.compile(rf"(?<={_LETTER})|(?<={_LETTER}[-_])")
_HOUR_MARK = f" ?(?:{any_of(lambda x: x.values.hour_marks)})"
_TIME = re.compile(
    rf"(?<![\d.,:])(?P<hour>[012]?\d)"
    rf"(?:(?:[:h]|\.(?=\d\d{_HOUR_MARK}))(?P<minute>[0-5]\d)(?::\d\d)?(?!\d)|{_HOUR_MARK})"
)
_UNIT_FACTORS = (7, 12, 24, 60, 100, 1000)
"""A bare number may be given in a smaller unit, or have had its thousands left out."""


def _table(pick: Callable[[Values], Regex]) -> list[re.Pattern[str]]:
    rows = zip(*(pick(language.values).split(", ") for language in LANGUAGES), strict=True)
    return [_whole("|".join(row)) for row in rows]


def _whole(pattern: Regex) -> re.Pattern[str]:
    return re.compile(rf"(?<!{_LETTER})(?:{pattern})(?!{_LETTER})")


_KIN = _table(lambda values: values.kin)
_UNITS = [
    _table(lambda values: values.durations),
    *([_whole(unit) for unit in family.split()] for family in ("kb mb gb tb", "mg g kg", "mm cm km")),
]
_UNCASED_NAME = re.compile(any_of(lambda x: x.values.names))
_OPENER = re.compile(rf"(?:^|[.!?。！？] |\n)\W{{0,4}}({_LETTER}+)")


def mentions_in(text: str, said_on: date) -> list[Mention]:
    """The numbers and days that a text claims."""
    mentions, rest, datings = [], _normalised(text), datings_in(text, said_on)
    for dating in (each for each in datings if not each.may_be_a_number):
        mentions.append(Mention(text[dating.start : dating.end], dating.days, True, dating.is_exact))
        rest = _blanked(rest, dating.start, dating.end)
    for time in _TIME.finditer(rest):
        hour, minute = int(time["hour"]), int(time["minute"] or 0)
        mentions.append(Mention(time[0], frozenset(map(Decimal, {hour, hour % 12, hour % 12 + 12}))))
        mentions += [Mention(time[0], frozenset([Decimal(minute)]))] if minute % 30 else []
        rest = _blanked(rest, *time.span())
    for run in _runs(rest):
        start, end = run[0].start, run[-1].end
        if not (_IN_A_NAME.match(rest, start) or (len(run) == 1 and _AMBIGUOUS.match(rest, start))):
            days = (day for dating in datings if dating.start <= start < dating.end for day in dating.days)
            is_exact = rest[start].isdecimal() or len(run) > 1
            mentions.append(Mention(text[start:end], frozenset([*_readings(run), *days]), is_exact=is_exact))
    return mentions


def values_in(text: str, said_on: date) -> set[Value]:
    """Every number and day that a faithful retelling of the text might give."""
    typed = _normalised(text)
    claimed = {value for mention in mentions_in(text, said_on) for value in mention.readings}
    tokens = set(_TOKEN.findall(typed))
    hinted = {value for form, value in _HINTS if form in tokens or (not form.isascii() and form in typed)}
    bare = {value for run in _runs(typed) if not any(t.is_scale for t in run) for value in _readings(run)}
    converted = {value * factor for value in bare for factor in _UNIT_FACTORS}
    return {*days_in(text, said_on), *claimed, *hinted, *converted, *_all_numbers(typed)}


def numbers_in(text: str) -> set[Decimal]:
    """Without dates, and with each number in its likeliest reading."""
    numbers = (mention for mention in mentions_in(text, date.today()) if not mention.is_day)  # noqa: DTZ011
    return {max(value for value in each.readings if isinstance(value, Decimal)) for each in numbers}


def days_in(text: str, said_on: date) -> set[date]:
    return {day for dating in datings_in(text, said_on) for day in dating.days}


def units_in(text: str, said_on: date) -> list[set[int]]:
    """For each family of units, such as those of time, the ones that the text has outside its dates."""
    rest = plain(text)
    for dating in datings_in(text, said_on):
        rest = rest if dating.may_be_a_number else _blanked(rest, dating.start, dating.end)
    return [{at for at, unit in enumerate(family) if unit.search(rest)} for family in _UNITS]


def kin_in(text: str) -> set[int]:
    """The relatives that it names: "mum" and "mother" are one."""
    return {at for at, relative in enumerate(_KIN) if relative.search(lower(text))}


def capitalised_in(text: str) -> set[str]:
    """The words that may be names."""
    cased = (re.sub("['’]s$", "", word) for word in WORD.findall(text) if word[0].isupper() and len(word) > 1)
    return {word for word in [*cased, *_UNCASED_NAME.findall(text)] if not _is_common(word.lower())}


def names_in(text: str) -> set[str]:
    """Those that surely are: not first in a sentence, unless the writer starts sentences in lower case."""
    openers = set(_OPENER.findall(text))
    is_casual = any(word.islower() for word in openers)
    return capitalised_in(text if is_casual else _OPENER.sub(" ", text))


def _is_common(word: str) -> bool:
    is_a_number = word in _NUMERALS and not _AMBIGUOUS.match(word)
    return is_a_number or is_joint(word) or is_time(word) or is_negation(canonical(word))


def _normalised(text: str) -> str:
    return _POINT.sub(".", lower(text))


def _blanked(text: str, start: int, end: int) -> str:
    return text[:start] + "|" * (end - start) + text[end:]


def _all_numbers(text: str) -> set[Decimal]:
    """Also the parts of what may be a list, a date or a version."""
    runs = list(_runs(text))
    unscaled = (run for run in runs if not any(token.is_scale for token in run))
    parts = (part for run in unscaled for token in run for part in re.findall(r"\d+", token.text))
    return {*(value for run in runs for value in _readings(run)), *map(Decimal, parts)}


def _runs(text: str) -> Iterator[list[_Token]]:
    """The tokens of each number."""
    run: list[_Token] = []
    for match in _TOKEN.finditer(text):
        word = match[0]
        if word[0].isdecimal():
            token = _Token(*match.span(), word, _digit_readings(word), False)
        elif (value := _SCALES.get(word, _NUMERALS.get(word))) is not None:
            token = _Token(*match.span(), word, (value,), word in _SCALES)
        else:
            continue
        if run and _WITHIN_A_NUMBER.fullmatch(text, run[-1].end, token.start) and _continues(run[-1], token):
            run.append(token)
            continue
        if run:
            yield run
        is_abbreviation = token.is_scale and len(word.encode()) < 3
        run = [] if is_abbreviation else [token]
    if run:
        yield run


def _continues(last: _Token, token: _Token) -> bool:
    """As in "two hundred", "2tr5" and "twenty-four", and not in "two 500 ml bottles"."""
    before, value = last.readings[0], token.readings[0]
    if token.is_scale:
        return not last.is_scale or value > before
    if last.is_scale:
        is_glued = last.end == token.start
        return value < before and (is_glued or len(last.text) > 2)
    in_words = not (last.text[0].isdecimal() or token.text[0].isdecimal())
    return in_words and before % 10 == 0 and (before == 0 or value < (100 if before >= 100 else 10))


def _readings(run: list[_Token]) -> set[Decimal]:
    readings = {_total([first, *(token.readings[0] for token in run[1:])], run) for first in run[0].readings}
    last = run[-1]
    if len(run) > 1 and (last.is_scale or run[-2].is_scale) and _AMBIGUOUS.match(last.text):
        readings |= _readings(run[:-1])  # "2m" may be metres, and in "90 thousand one kilo" a price
    if len(run) > 2 and not last.is_scale and run[-2].is_scale and run[-2].readings[0] >= 100:
        # What trails a scale is its next digits: "2tr5" is 2,500,000.
        tail = last.readings[0]
        trailing = tail * run[-2].readings[0] / 10 ** len(str(int(tail)))
        readings |= {head + trailing for head in _readings(run[:-1])}
    return readings


def _total(values: list[Decimal], run: list[_Token]) -> Decimal:
    parts: list[Decimal] = []
    for value, token in zip(values, run, strict=True):
        if not token.is_scale:
            parts.append(value)
            continue
        multiplied = parts.pop() if parts else Decimal(1)
        while parts and parts[-1] < value:
            multiplied += parts.pop()
        parts.append((multiplied or 1) * value)
    return sum(parts, Decimal(0))


def _digit_readings(digits: str) -> tuple[Decimal, ...]:
    """A point or a comma may group thousands or start a fraction, whatever the language."""
    *whole, last = re.split(r"\D", digits)
    joined = Decimal("".join([*whole, last]))
    if not whole or digits[-len(last) - 1].isspace():
        return (joined,)
    fraction = Decimal(f"{''.join(whole)}.{last}")
    if not _GROUPED.fullmatch(digits):
        return (fraction,)
    return (joined, fraction) if int(last) and len(whole) == 1 else (joined,)
