"""Which items may stand in the system prompt as instructions, and which of them would be missed most."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from functools import lru_cache

from memflush.language import any_whole
from memflush.language.likeness import resembling
from memflush.language.phrases import plain
from memflush.language.terms import subject_words
from memflush.language.words import words
from memflush.message import OWNER_SPEAKER
from memflush.notes.format import statement_in
from memflush.notes.item import RULES, Item, Kind
from memflush.notes.strikes import standing
from memflush.search.units import IndexedItem
from memflush.text import sentences_of

_EVERY_REPLY = re.compile(any_whole(lambda x: x.rules.every_reply))
_DANGER = re.compile(any_whole(lambda x: x.rules.danger))
_ONE_TASK = re.compile(any_whole(lambda x: x.rules.one_task))
_LASTING = re.compile(any_whole(lambda x: x.rules.lasting))
_LINK = re.compile(r"#\^([a-z0-9]+)\]\]")
_TEXTS = 20_000
"""Every turn ranks every rule, so what a text gives away is worked out once."""


class Precedence(StrEnum):
    """Why a rule has a place, the strongest first."""

    PINNED = "pinned"
    INSISTED = "corrected or repeated"
    EVERY_REPLY = "bears on every reply"
    DANGER = "dangerous to break"
    RECENT = "among the newest"


@dataclass(frozen=True)
class RankedRule:
    item: Item
    precedence: Precedence


def ranked(entries: Sequence[IndexedItem], said_again: Iterable[str], today: date) -> list[RankedRule]:
    """`entries` come oldest first. `said_again` is what the owner said when it was in the notes already."""
    kinds = {entry.item.id: entry.item.kind for entry in entries}
    live = [entry.item for entry in reversed(entries) if entry.holds(today)]
    worthy = [item for item in live if item.pinned or _is_lasting_rule(item, kinds.get(item.replaces or ""))]
    again = set(map(_wording, said_again))
    # The agent may have saved a rule before the flush came to the owner's own words.
    own = [item for item in worthy if is_vouched_for(item) or _wording(item.text) in again]
    again |= {said for said, times in Counter(_wording(item.text) for item in own).items() if times > 1}
    rules = [RankedRule(item, _precedence(item, _wording(item.text) in again)) for item in own]
    order = list(Precedence)
    first: dict[tuple[str, ...], RankedRule] = {}
    for rule in sorted(rules, key=lambda rule: order.index(rule.precedence)):
        first.setdefault(_wording(rule.item.text), rule)
    return list(first.values())


def is_vouched_for(item: Item) -> bool:
    return item.speaker == OWNER_SPEAKER or item.approved or item.pinned


def not_in(files: str, rules: Sequence[RankedRule]) -> list[RankedRule]:
    """Without those that the files link to, or state as a sentence: "never use tabs" has "use tabs"."""
    linked, stated = _contents(files)
    return [
        rule
        for rule in rules
        if rule.item.id not in linked and (rule.item.project or _statement(rule.item.text) not in stated)
    ]


def for_session(rules: Sequence[RankedRule], said: str) -> list[RankedRule]:
    """Without the rules of a project that was not named, where another project has one on the subject."""
    projects = {rule.item.id: name.casefold() for rule in rules if (name := rule.item.project)}
    subjects = {rule.item.id: _subject(rule.item.text) for rule in rules if rule.item.id in projects}
    claimants = defaultdict(set)
    for id_, subject in subjects.items():
        for word in subject:
            claimants[word].add(projects[id_])
    contested = {
        id_ for id_, subject in subjects.items() if any(len(claimants[word]) > 1 for word in subject)
    }
    named = resembling(projects[id_] for id_ in contested)(said)
    waiting = {id_ for id_ in contested if projects[id_] not in named}
    return [rule for rule in rules if rule.item.pinned or rule.item.id not in waiting]


def _is_lasting_rule(item: Item, replaced: Kind | None) -> bool:
    is_rule = item.kind in RULES or (item.kind is Kind.DECISION and replaced in RULES)
    return is_rule and (item.until is not None or _has(_LASTING, item.text) or not _has(_ONE_TASK, item.text))


def _precedence(item: Item, is_repeated: bool) -> Precedence:
    if item.pinned:
        return Precedence.PINNED
    if is_repeated or item.replaces or item.kind is Kind.CORRECTION:
        return Precedence.INSISTED
    if _has(_EVERY_REPLY, item.text):
        return Precedence.EVERY_REPLY
    return Precedence.DANGER if _has(_DANGER, item.text) else Precedence.RECENT


@lru_cache(3 * _TEXTS)
def _has(cue: re.Pattern[str], text: str) -> bool:
    return cue.search(plain(text)) is not None


@lru_cache(2 * _TEXTS)
def _wording(text: str) -> tuple[str, ...]:
    return tuple(words(text))


def _statement(text: str) -> tuple[str, ...]:
    return _wording(statement_in(text))


@lru_cache(_TEXTS)
def _subject(text: str) -> frozenset[str]:
    return frozenset(subject_words(statement_in(text)))


@lru_cache(8)
def _contents(files: str) -> tuple[set[str], set[tuple[str, ...]]]:
    parts = (part for line in map(standing, files.split("\n")) for part in (line, *sentences_of(line)))
    return set(_LINK.findall(files)), {tuple(words(part)) for part in parts}
