"""Which earlier item a sentence replaces. Only one case is safe by rule: a thing is moved to another date.

A wrong match hides a real decision, so both sentences must say nothing but the same thing and its date.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from memflush.message import Message
from memflush.models.rules.cues import moving
from memflush.models.rules.sentences import sentences
from memflush.notes.item import Item, Kind
from memflush.text import CJK

_WORD = re.compile(rf"[{CJK}]|[^\W{CJK}]+|[?？+#\"“«]")
_ACCUSATIVE = re.compile(r"(?<=[а-я]{3})(?:ую|[ую])$")
_NOMINATIVE = str.maketrans("ую", "ая")
_SAME_LETTER = str.maketrans("ё’", "е'")

MonthAndDay = tuple[int, int]


@dataclass(frozen=True)
class _Dated:
    subject: tuple[str, ...]
    on: MonthAndDay
    former: MonthAndDay | None
    has_time: bool
    is_move: bool


def replaced_by(text: str, said: Message, known: Sequence[Item], before: Iterable[str]) -> str:
    """The id of the known item that `text` moves, or "". `before` is what this flush has found so far."""
    new = _read(text)
    if new is None or not new.is_move or not _stands_alone(text, said):
        return ""
    alike = [(item, old) for item in known if (old := _read(item.text)) and old.subject == new.subject]
    if len(alike) != 1 or any((other := _read(each)) and other.subject == new.subject for each in before):
        return ""
    item, old = alike[0]
    is_moved = (
        item.kind not in (Kind.OPEN_QUESTION, Kind.OUTCOME)
        and item.speaker == said.speaker
        and new.on != old.on
        and new.former in (None, old.on)
        and new.has_time >= old.has_time
        # A day of grace, as the message's time is not in the user's zone.
        and _is_ahead(old.on, item.day, said.at.date() - timedelta(days=1))
    )
    return item.id if is_moved else ""


def _stands_alone(text: str, said: Message) -> bool:
    """Another sentence could make it a quotation, a joke or a question."""
    return said.text.strip() == text and not moving.INVERTED.search(text.lower())


def _read(text: str) -> _Dated | None:
    if len(sentences(text)) != 1:
        return None
    rest = moving.REASON.sub(" ", text.lower().translate(_SAME_LETTER))
    if (time := moving.CLOCK.search(rest)) and moving.MOVED.search(rest, time.end()):
        return None  # in "the 5pm train is moved", the time says which
    rest, times = moving.CLOCK.subn(" ", rest)
    dates: list[MonthAndDay] = []
    former: list[MonthAndDay] = []
    is_towards = False
    for form in moving.DATES:
        for match in form.finditer(rest):
            (former if match["former"] else dates).append((_month(match["month"]), int(match["day"])))
            is_towards |= bool(moving.TOWARDS.search(rest, 0, match.start()))
        rest = form.sub(" ", rest)
    # "Change of plan" goes first: in Vietnamese it has the verb for "move".
    rest, moves = moving.MOVED.subn(" ", moving.NEUTRAL.sub(" ", rest))
    subject = tuple(map(_uninflected, _WORD.findall(rest)))
    if moving.PRONOUNS.issuperset(subject) or len(dates) != 1 or len(former) > moves:
        return None
    return _Dated(subject, dates[0], next(iter(former), None), bool(times), bool(moves) and is_towards)


def _uninflected(word: str) -> str:
    """Russian has "встреча" for what is planned, and "встречу" for what somebody moves."""
    return _ACCUSATIVE.sub(lambda ending: ending[0].translate(_NOMINATIVE), word)


def _month(name: str) -> int:
    if name.isdecimal():
        return int(name)
    return next(names.index(name[:3]) + 1 for names in moving.MONTHS if name[:3] in names)


def _is_ahead(on: MonthAndDay, noted: date, today: date) -> bool:
    """What has taken place is not moved: "the meeting" is then another one."""
    year = noted.year + (on < (noted.month, noted.day))
    return (year, *on) >= (today.year, today.month, today.day)
