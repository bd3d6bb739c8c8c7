"""Which sentences of a conversation say something that no longer holds. Every road to the agent asks here.

It goes by words, so it finds the message that an item rests on, the replies in that turn, and whatever
repeats enough of the item. What a person wrote in a note is theirs, and is left alone.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from functools import cache, cached_property, lru_cache

from memflush.language import stance
from memflush.language.dates import NAMED_SPANS, span_days
from memflush.language.phrases import plain
from memflush.language.terms import subject_words
from memflush.language.values import names_in
from memflush.message import Message, Role
from memflush.notes.format import statement_in
from memflush.notes.item import Item
from memflush.search import weights
from memflush.search.hit import Hit
from memflush.search.units import Unit

_AFTER_A_SENTENCE = re.compile(r"(?<=[.!?;…]\s)|(?<=[。！？；\n])")
_STOPS = " \n.!?;…。！？；"
_CURRENT_SPANS = {cue: span for cue, (span, back) in NAMED_SPANS.items() if span != "day" and not back}
_TEXTS = 50_000


class Withholding(StrEnum):
    DROPPED = "dropped"
    HELD = "held for review"
    EDITED = "edited"
    REPLACED = "replaced"
    EXPIRED = "expired"
    CLOSED = "closed"


@dataclass(frozen=True, eq=False)
class Retraction:
    item: Item
    why: Withholding
    wordings: tuple[str, ...]
    """The item as it was written, and the words that it rests on."""
    ended: date = date.max
    """What a person says after this day is news."""

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset().union(*map(_words, self.wordings))


@dataclass(frozen=True)
class Remainder:
    text: str
    """The sentences that still hold."""
    why: Withholding | None = None
    """Of the first that does not."""


class Register:
    """The items of one day and one state of the notes, by chat and word."""

    def __init__(self, retracted: Iterable[Retraction], live: Sequence[Item]) -> None:
        self._live = live
        self.retracted: dict[tuple[str, str], list[Retraction]] = defaultdict(list)
        for each in retracted:
            for sign in (*each.words, each.item.message):
                self.retracted[each.item.chat, sign].append(each)

    @cached_property
    def live(self) -> dict[tuple[str, str], list[Item]]:
        by_word = defaultdict(list)
        for item in self._live:
            for word in _words(statement_in(item.text)):
                by_word[item.chat, word].append(item)
        return by_word


class Retractions:
    def __init__(self, register: Register, turn_of: Callable[[str], Sequence[Message]]) -> None:
        """`turn_of` gives the message with a key, and what the assistant said just before and after it."""
        self._register = register
        self._turn_of = turn_of
        self._first_said = cache(self._said_in_its_turn)

    def remainder(self, passage: Unit | Hit) -> Remainder:
        if passage.item or not passage.speaker or not self._register.retracted:
            return Remainder(passage.text)
        day = passage.day if isinstance(passage, Unit) else passage.day_said
        label = "" if passage.message else f"{passage.speaker}:"
        sentences = _AFTER_A_SENTENCE.split(passage.text.removeprefix(label))
        reasons = [self._why_not(sentence, passage, day) for sentence in sentences]
        if not any(reasons):
            return Remainder(passage.text)
        left = "".join(each for each, why in zip(sentences, reasons, strict=True) if not why).strip()
        return Remainder(left and f"{label} {left}".strip(), next(filter(None, reasons)))

    def _why_not(self, sentence: str, passage: Unit | Hit, day: date | None) -> Withholding | None:
        words, known = _words(sentence), self._register.retracted
        signs = (*sorted(words), passage.message or "")
        touched = Counter(each for sign in signs if sign for each in known.get((passage.chat, sign), ()))
        for each, shared in touched.items():
            is_near = day is None or -1 <= (day - each.item.day).days <= weights.DAYS_TO_A_DUMP
            if is_near and plain(sentence.strip()) in self._first_said(each):
                return each.why
            is_news = passage.speaker != Role.ASSISTANT and passage.message and day and day > each.ended
            if shared > 1 and not is_news and self._repeats(sentence, each):
                return each.why
        return None

    def _said_in_its_turn(self, retraction: Retraction) -> set[str]:
        return {
            plain(sentence.strip())
            for message in self._turn_of(retraction.item.message)
            for sentence in self._saying(retraction, message)
        }

    def _saying(self, retraction: Retraction, message: Message) -> Iterator[str]:
        """In the source, the quoted sentences. In a reply one word is enough, as in "Celery it is"."""
        item = retraction.item
        sentences = [each for each in _AFTER_A_SENTENCE.split(message.text) if each.strip()]
        if message.key == item.message:
            parts = (part for text in retraction.wordings for part in _AFTER_A_SENTENCE.split(text))
            quoted = {plain(part.strip(_STOPS)) for part in parts}
            best = max((len(_words(each) & retraction.words) for each in sentences), default=0)
            yield from (
                each
                for each in sentences
                if plain(each.strip(_STOPS)) in quoted or len(_words(each) & retraction.words) == best
            )
            return
        for sentence in sentences:
            shared = _words(sentence) & retraction.words
            if shared and not any(live.message == item.message for live in self._holding(item.chat, shared)):
                yield sentence

    def _repeats(self, sentence: str, retraction: Retraction) -> bool:
        """Unless it is as near to an item that holds, such as the one that took over."""
        words = _words(sentence)
        for wording in retraction.wordings:
            shared, particulars = words & _words(wording), _particulars(wording)
            if len(shared) <= 1:
                continue
            share = len(shared) / len(_words(wording))
            least = weights.ECHO_WITH_ITS_NAMES if particulars and particulars <= shared else weights.ECHO
            if share >= least and not any(
                len(words & _words(text)) >= share * len(_words(text))
                and stance.is_negated(text) == stance.is_negated(sentence)
                for text in (statement_in(live.text) for live in self._holding(retraction.item.chat, shared))
            ):
                return True
        return False

    def _holding(self, chat: str, words: frozenset[str]) -> Iterator[Item]:
        """The live items that have all of these words."""
        fewest = min((self._register.live.get((chat, word), []) for word in words), key=len)
        return (item for item in fewest if words <= _words(statement_in(item.text)))


def as_of(text: str, said_on: date | None, today: date) -> str:
    """Says so if its "this week" is over. It is not hidden: "I moved to Lisbon this week" stays true."""
    said = plain(text)
    for cue, span in _CURRENT_SPANS.items():
        if said_on and cue.search(said) and (last := span_days(span, 0, said_on)[-1]) < today:
            return f"{text} [that {span} ended on {last}]"
    return text


@lru_cache(_TEXTS)
def _words(text: str) -> frozenset[str]:
    return frozenset(subject_words(text))


@lru_cache(_TEXTS)
def _particulars(text: str) -> frozenset[str]:
    numbers = (word for word in _words(text) if any(map(str.isdigit, word)))
    return _words(text) & _words(" ".join(names_in(text))) | frozenset(numbers)
