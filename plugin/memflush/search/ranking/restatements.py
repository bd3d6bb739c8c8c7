"""Which texts say one fact in different words. In doubt they are two facts: a lost one costs more."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from functools import cached_property, lru_cache

from memflush.language.stance import is_negated
from memflush.language.terms import subject_words, terms_of
from memflush.language.values import capitalised_in, kin_in, mentions_in, names_in, units_in
from memflush.message import OWNER_SPEAKER, Role
from memflush.search import weights
from memflush.search.hit import Hit

_ONE_VOICE = {OWNER_SPEAKER, Role.USER, Role.ASSISTANT, ""}
"""All of these speak of the owner's world. Anyone else's "I" is another person."""
_FIRST_WORD = re.compile(r"\w+(?= |['’]s )")


@dataclass(frozen=True)
class _Wording:
    text: str
    day: date
    voice: str

    @cached_property
    def words(self) -> list[str]:
        """Those that say what it is about, in order."""
        subject = subject_words(self.text)
        return [term for term in terms_of(self.text)[0] if term in subject]

    @cached_property
    def values(self) -> set[frozenset[object]]:
        return {frozenset(mention.readings) for mention in mentions_in(self.text, self.day)}

    @cached_property
    def claims(self) -> tuple[object, ...]:
        return (
            self.voice,
            self.values,
            is_negated(self.text),
            kin_in(self.text),
            units_in(self.text, self.day),
        )

    @cached_property
    def names(self) -> set[str]:
        return subject_words(" ".join(names_in(self.text)))

    @cached_property
    def may_open_with_a_name(self) -> bool:
        first = _FIRST_WORD.match(self.text)
        return bool(first and capitalised_in(first[0]))


def restatements(hits: Iterable[Hit]) -> list[list[Hit]]:
    """The hits of each fact that is said several times, in the order in which they came."""
    hits = list(hits)
    facts: list[list[_Wording]] = []
    for wording in dict.fromkeys(map(_wording_of, hits)):
        own = [wording]
        for fact in [fact for fact in facts if any(_restates(wording, other) for other in fact)]:
            if not any(_contrast(ours, theirs) for ours in own for theirs in fact):
                facts.remove(fact)
                own += fact
        facts.append(own)
    repeated = (fact for fact in facts if len(fact) >= weights.FEWEST_WORDINGS)
    return [[hit for hit in hits if _wording_of(hit) in fact] for fact in repeated]


def differ_in_substance(one: Hit, other: Hit) -> bool:
    """In a number, a name or a negation, and not only in their wording."""
    return _contrast(_wording_of(one), _wording_of(other))


def _wording_of(hit: Hit) -> _Wording:
    text = hit.passage.replace(f"{hit.speaker}: ", "", 1) if hit.speaker else hit.passage
    return _wording(text, hit.date, "" if hit.speaker in _ONE_VOICE else hit.speaker)


@lru_cache(maxsize=256)
def _wording(text: str, day: str | None, voice: str) -> _Wording:
    return _Wording(text, date.fromisoformat(day) if day else date(2000, 1, 1), voice)


def _restates(one: _Wording, other: _Wording) -> bool:
    ours, theirs = set(one.words), set(other.words)
    shared = len(ours & theirs)
    shorter, longer = sorted([len(ours), len(theirs)])
    if shared < max(2, weights.SHARED_OF_SHORTER * shorter, weights.SHARED_OF_LONGER * longer):
        return False
    # What a statement asserts tends to come last.
    ends_alike = one.words[-1] in theirs or other.words[-1] in ours
    # One word for another is a synonym or a new value. Beside a number, the number is the value.
    return ends_alike and not _contrast(one, other) and bool(_swapped(one, other) is None or one.values)


def _contrast(one: _Wording, other: _Wording) -> bool:
    """Whether they are two facts, even if a third wording is like both."""
    if one.claims != other.claims or not (one.names <= {*other.words} and other.names <= {*one.words}):
        return True
    swapped = _swapped(one, other)
    if swapped is None:
        return False
    before, after = swapped
    return not after or (not before and one.may_open_with_a_name and other.may_open_with_a_name)


def _swapped(one: _Wording, other: _Wording) -> tuple[int, int] | None:
    """If they are one sentence with something else in one place, how many words stand before and after it."""
    before, after = _alike(one.words, other.words), _alike(one.words[::-1], other.words[::-1])
    ours, theirs = ({*each.words[before : len(each.words) - after]} for each in (one, other))
    is_one_sentence = before + after >= max(2, min(len(ours), len(theirs)))
    return (before, after) if is_one_sentence and ours and theirs and not ours & theirs else None


def _alike(ours: list[str], theirs: list[str]) -> int:
    differing = (n for n, (a, b) in enumerate(zip(ours, theirs, strict=False)) if a != b)
    return next(differing, min(len(ours), len(theirs)))
