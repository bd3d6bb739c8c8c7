"""Whether a prompt is worth a search, and what to search for. It needs no model and reads no file."""

import re
from dataclasses import dataclass
from datetime import date
from enum import StrEnum

from memflush.language import any_of, any_whole
from memflush.language.phrases import is_chatter, is_small_talk, plain
from memflush.language.terms import subject_words
from memflush.language.timeframes import timeframe_in
from memflush.text import clean, is_question, one_line, shorten
from memflush.transcripts import typed_words

_LONGEST_QUERY = 600
_LONGEST_LOAN = 200
_ANY_DAY = date(2024, 1, 1)

_CONJUNCTION = f"(?:{any_of(lambda x: x.prompts.conjunctions)})"
_PAST = re.compile(any_whole(lambda x: x.prompts.past))
_POINTS_BACK = re.compile(rf"^{_CONJUNCTION}\b|{any_whole(lambda x: x.prompts.pointing_back)}")
_ASKS = re.compile(
    f"^(?:{_CONJUNCTION} )?(?:{any_whole(lambda x: x.prompts.question_openers)})"
    f"|{any_whole(lambda x: x.prompts.question_words)}"
)


class Signal(StrEnum):
    PAST = "it refers to the past"
    TIME = "it asks by time"
    SUBJECT = "it has a subject"
    FOLLOW_UP = "it follows up on the turn before"
    SMALL_TALK = "it is small talk"
    NO_SUBJECT = "it has no subject"
    HOST = "OpenClaw wrote it"
    OFF = "recall is turned off"


@dataclass(frozen=True)
class Gate:
    cue: Signal
    query: str = ""

    @property
    def is_open(self) -> bool:
        return bool(self.query)

    @property
    def asks(self) -> bool:
        return is_question(self.query) or _ASKS.search(plain(self.query)) is not None


def gate(prompt: str, previous_turn: str = "") -> Gate:
    text = _own_words(prompt)
    if text is None:
        return Gate(Signal.HOST)
    if _is_only_about_time(text):
        return Gate(Signal.TIME, text)
    is_past = _PAST.search(plain(text)) is not None
    # "What is my job?" is made of the words of "good job", but asks for something.
    is_idle = is_small_talk(text) or (is_chatter(text) and not _ASKS.search(plain(text)))
    if is_idle and not is_past:
        return Gate(Signal.SMALL_TALK)
    subject = subject_words(text)
    is_short = is_idle or len(subject) <= (4 if _POINTS_BACK.search(plain(text)) else 1)
    if is_short and (loan := _loan(previous_turn)):
        return Gate(Signal.PAST if is_past else Signal.FOLLOW_UP, f"{loan} {text}")
    if is_past:
        return Gate(Signal.PAST, text)
    return Gate(Signal.SUBJECT, text) if subject else Gate(Signal.NO_SUBJECT)


def _is_only_about_time(text: str) -> bool:
    """Not so "when is it due?", whose subject is in the turn before."""
    asked = timeframe_in(text, _ANY_DAY)  # today changes which days are meant, and not whether some are
    if asked is None or asked.subject or (not asked.days and _POINTS_BACK.search(plain(text))):
        return False
    return asked.has_cue or _ASKS.search(plain(text)) is not None


def _own_words(prompt: str) -> str | None:
    """Of a long prompt, both ends: the request stands before or after what was pasted."""
    if (typed := typed_words(prompt)) is None:
        return None
    text = one_line(clean(typed))
    half = _LONGEST_QUERY // 2
    return text if len(text) <= _LONGEST_QUERY else f"{text[:half]} … {text[-half:]}"


def _loan(previous_turn: str) -> str:
    text = _own_words(previous_turn)
    return "" if text is None or is_chatter(text) or is_small_talk(text) else shorten(text, _LONGEST_LOAN)
