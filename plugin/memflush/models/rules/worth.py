"""How likely a statement is to matter later, and what kind of item it would be."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from memflush.models.rules.cues import Cue
from memflush.models.rules.sentences import word_count
from memflush.notes.item import Kind

KINDS = {
    Cue.OPEN_QUESTION: Kind.OPEN_QUESTION,
    Cue.CORRECTION: Kind.CORRECTION,
    Cue.DECISION: Kind.DECISION,
    Cue.RULE: Kind.CONSTRAINT,
    Cue.PREFERENCE: Kind.PREFERENCE,
    Cue.REBUKE: Kind.CORRECTION,
    Cue.OUTCOME: Kind.OUTCOME,
}
"""The cues that name a kind. Where a sentence has several, the first wins."""


class Occupation(Enum):
    """What the conversation is doing, which decides how much a statement has to show."""

    PLANNING = auto()
    """Much is being settled, so a plain statement is part of it."""
    UNCLEAR = auto()
    CHATTING = auto()
    """Amid trivia "I've decided" is mostly a joke, so a statement also needs something concrete."""
    WORKING = auto()
    """The agent is busy with tools, and most of what the user says only steers the task in hand."""


_NAMED_KIND = 3
_ENOUGH = {Occupation.PLANNING: 1.5, Occupation.UNCLEAR: 3, Occupation.CHATTING: 3.5, Occupation.WORKING: 3.5}
_WEIGHTS = {
    Cue.STANDING: 2,
    Cue.PROFILE: 1.5,
    Cue.DUTY: 1.5,
    Cue.PLAN: 1,
    Cue.STATE: 1,
    Cue.MODAL: 0.5,
    Cue.PERSONAL: 0.5,
    Cue.REASON: 0.5,
    Cue.LATELY: -1,
    Cue.JEST: -2,
    Cue.PASSING: -2,
}
_HAS_WORD = re.compile(r"[^\W\d]{2}")
_IDLE = {Cue.PASSING, Cue.LATELY}
_OUTLASTS_A_TASK = {Cue.DECISION, Cue.PREFERENCE, Cue.STANDING, Cue.OPEN_QUESTION, Cue.PROFILE}
_SPECIFIC = re.compile(
    r"""\d | ` | \w[/@_\\]\w | [~\s]/\w | [a-z]\.[a-z]{2}    # a number, code, a path, an address
    | [^\W\dA-ZА-Я],?[ ][A-ZА-ЯĐ]\w                          # a capital in mid-sentence
    | [\u4e00-\u9fff][ ]?[A-Za-z]{2}""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Setting:
    """What surrounds a message."""

    activity: Occupation
    answers_question: bool = False
    declines_offer: bool = False
    """After a no come the reason and the alternative."""


def is_specific(text: str, cues: frozenset[Cue] = frozenset()) -> bool:
    """Whether it has a number, a date, a name or a path."""
    return bool(cues & {Cue.DATE, Cue.QUANTITY} or _SPECIFIC.search(text))


def is_concrete(text: str, cues: frozenset[Cue]) -> bool:
    return Cue.JEST not in cues and (Cue.PROFILE in cues or (is_specific(text, cues) and not cues & _IDLE))


def is_worth_keeping(text: str, cues: frozenset[Cue], setting: Setting) -> bool:
    if setting.activity is Occupation.CHATTING and not is_concrete(text, cues):
        return False
    if not _HAS_WORD.search(text):  # a sum
        return False
    words = word_count(text)
    worth = sum(_WEIGHTS.get(cue, 0) for cue in cues)
    worth += -2 if words < 3 else 0 if words < 6 else 0.5 if words < 12 else 1
    worth += _NAMED_KIND * bool(cues & KINDS.keys())
    worth += 1.5 * is_specific(text, cues)
    worth += 0.5 * setting.answers_question
    if Cue.REJECTION in cues and words < 7:
        worth -= 2
    elif setting.declines_offer and words >= 3:
        worth += 1.5
    if setting.activity is Occupation.WORKING and not cues & _OUTLASTS_A_TASK:
        worth -= 2
    return worth >= _ENOUGH[setting.activity]


def kind_of(cues: frozenset[Cue], setting: Setting) -> Kind:
    if cues >= {Cue.STANDING, Cue.REBUKE}:
        return Kind.PREFERENCE
    for cue, kind in KINDS.items():
        if cue in cues:
            return kind
    if Cue.STANDING in cues and not cues & {Cue.STATE, Cue.DATE}:
        return Kind.PREFERENCE
    return Kind.DECISION if setting.declines_offer and Cue.STATE not in cues else Kind.FACT
