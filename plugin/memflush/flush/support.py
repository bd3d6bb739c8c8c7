"""The words said that an item rests on: finding its quote, and whether they say what the item says.

A quote is matched near-exactly, because models mend what they copy. A true quote does not make the text
beside it true.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from rapidfuzz import fuzz, process

from memflush.language import language_of, word_set
from memflush.language.words import DATE, WORD, canonical, is_negation, unaccented, words
from memflush.message import Message
from memflush.notes.format import statement_in
from memflush.notes.relation import Relation
from memflush.text import one_line

_NEAR = 78
"""Similarity, out of 100, from which a passage counts as the one quoted."""
_SHORTEST_NEAR = 8
_LONGEST_NEEDLE = 400
_ELLIPSIS = re.compile(r"\s*(?:\[?\.{3}\]?|…)\s*")
_SENTENCE_END = re.compile(r"[.!?]+(?:\s|$)|[。！？\n]")
_SENTENCE_REACH = 200

_SAME_WORD = 75
_STEM = 4
_TIME_OR_ROUND_NUMBER = re.compile(r"\b\d\d?:\d\d\b|\b(?:19|20)\d\d\b|\b\d[\d,. ]*00\b")
_EMPTY_WORDS = word_set(lambda x: x.empty_words)

_MOST_RELATIONS = 3
_LONGEST_PART = 40
"""The notes are loaded into the agent's context, markers and all."""


@dataclass(frozen=True)
class Support:
    """The passage of a message that a quote stands for."""

    message: Message
    start: int
    end: int
    similarity: float

    @property
    def is_exact(self) -> bool:
        return self.similarity == 100

    def overlaps(self, other: "Support") -> bool:
        return self.message.key == other.message.key and self.start < other.end and other.start < self.end

    @property
    def passage(self) -> str:
        return self.message.text[self.start : self.end]

    @property
    def sentence(self) -> str:
        """The passage, widened to whole sentences if those are of a sensible length."""
        text = self.message.text
        reach = max(self.start - _SENTENCE_REACH, 0)
        ends = [end.end() for end in _SENTENCE_END.finditer(text, reach, self.start)]
        following = _SENTENCE_END.search(text, self.end - 1)
        start = ends[-1] if ends else self.start if reach else 0
        end = following.end() if following else len(text)
        return one_line(text[start : end if end - self.end <= _SENTENCE_REACH else self.end])


class _Letters:
    """A text reduced to its letters and digits, which remembers where they stood."""

    def __init__(self, text: str) -> None:
        self._words = list(WORD.finditer(text))
        spellings = [unaccented(canonical(word[0])) for word in self._words]
        self.squashed = "".join(spellings)
        self._starts = [0, *accumulate(map(len, spellings))]

    def span(self, start: int, end: int) -> tuple[int, int]:
        """From a stretch of the squashed text to the whole words that it touches."""
        first = bisect_right(self._starts, start) - 1
        last = bisect_left(self._starts, end) - 1
        return self._words[first].start(), self._words[last].end()

    def find_words(self, needle: str) -> int:
        """Like `str.find`, but only from the start of a word to the end of one."""
        at = self.squashed.find(needle)
        while at >= 0 and not (self._is_edge(at) and self._is_edge(at + len(needle))):
            at = self.squashed.find(needle, at + 1)
        return at

    def _is_edge(self, at: int) -> bool:
        return self._starts[bisect_left(self._starts, at)] == at


class Quotable:
    def __init__(self, message: Message) -> None:
        self.message = message

    @cached_property
    def _as_written(self) -> _Letters:
        return _Letters(self.message.text)

    @cached_property
    def _without_dates(self) -> _Letters:
        return _Letters(_blank_dates(self.message.text))

    def exact(self, needle: str) -> Support | None:
        at = self._as_written.find_words(needle)
        return Support(self.message, *self._as_written.span(at, at + len(needle)), 100) if at >= 0 else None

    def near(self, needle: str) -> Support | None:
        letters = self._without_dates
        if len(letters.squashed) <= len(needle):
            # A partial match would find a short message, such as "ok", inside any long quote.
            score, start, end = fuzz.ratio(needle, letters.squashed), 0, len(letters.squashed)
        elif found := fuzz.partial_ratio_alignment(needle, letters.squashed, score_cutoff=_NEAR):
            score, start, end = found.score, found.dest_start, found.dest_end
        else:
            return None
        return Support(self.message, *letters.span(start, end), min(score, 99)) if score >= _NEAR else None


def find_quote(quote: str, candidates: Sequence[Quotable]) -> Support | None:
    """The best support for a quote; among equals, that in the first candidate."""
    # A quote may join passages with dots, or run over the end of a message. Then its longest part must do.
    parts = sorted(filter(None, _ELLIPSIS.split(quote.replace("\n", "…"))), key=len, reverse=True)
    for attempt in dict.fromkeys([quote, *parts[:1]]):
        if support := _exact(attempt, candidates) or _near(attempt, candidates):
            return support
    return None


def _exact(quote: str, candidates: Sequence[Quotable]) -> Support | None:
    needle = _Letters(quote).squashed
    return next(filter(None, (candidate.exact(needle) for candidate in candidates)), None) if needle else None


def _near(quote: str, candidates: Sequence[Quotable]) -> Support | None:
    needle = _Letters(_blank_dates(quote)).squashed[:_LONGEST_NEEDLE]
    # One Chinese character says as much as several letters, and UTF-8 weighs it so.
    if len(needle.encode()) < _SHORTEST_NEAR:
        return None
    found = filter(None, (candidate.near(needle) for candidate in candidates))
    return max(found, key=lambda support: support.similarity, default=None)


def _blank_dates(text: str) -> str:
    return DATE.sub(lambda day: " " * len(day[0]), text)


class Vocabulary:
    """The words of everything that the model was shown."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._words = {unaccented(word) for text in texts for word in words(text)}
        self._stems = {word[:_STEM] for word in self._words if not word.isdecimal()}

    def has(self, word: str) -> bool:
        """A number must be there as it is. A word may be inflected, or mistyped."""
        word = unaccented(word)
        if word in self._words or word.isdecimal():
            return word in self._words
        return word[:_STEM] in self._stems or bool(
            process.extractOne(word, self._words, scorer=fuzz.ratio, score_cutoff=_SAME_WORD)
        )


def is_unrelated(text: str, support: Support, nearby: Vocabulary) -> bool:
    """Whether the text has nothing in common with the exchange that its quote comes from."""
    if language_of(text) != language_of(support.message.text):
        return False  # a translation shares no words, and cannot be judged here
    telling = _telling_words(text)
    return len(telling) > 1 and not any(map(nearby.has, telling))


def leans_on(text: str, sources: Iterable[str], *, rather_than: Iterable[str]) -> bool:
    """Whether most of the text's words are in the sources, and not in the other texts."""
    theirs, others = Vocabulary(sources), Vocabulary(rather_than)
    telling = _telling_words(text)
    return 2 * sum(theirs.has(word) and not others.has(word) for word in telling) > len(telling)


def touches(text: str, other: str) -> bool:
    """Whether two texts share a telling word."""
    return not set(_telling_words(text)).isdisjoint(_telling_words(other))


def adds_particulars(text: str, known: str) -> bool:
    """Whether the text has a number or a name that `known` has not."""
    vocabulary = Vocabulary([known])
    particulars = (w for w in WORD.findall(DATE.sub(" ", text))[1:] if w.isdecimal() or w[0].isupper())
    return not all(vocabulary.has(canonical(word)) for word in particulars)


def strays(text: str, quote: str, support: Support, shown: Vocabulary) -> bool:
    """Whether the text has a number, or a misquoted word or negation, that nobody said."""
    plain = DATE.sub(" ", text)
    numbers = [word for word in words(_TIME_OR_ROUND_NUMBER.sub(" ", plain)) if word.isdecimal()]
    if any(len(number) > 2 and not shown.has(number) for number in numbers):
        return True
    if support.is_exact:
        return False
    quoted, said = words(DATE.sub(" ", quote)), words(support.sentence)
    if _negated(quoted) not in (_negated(said), _negated(words(support.passage))):
        return True
    source = Vocabulary([support.message.text])
    has_number = any(word.isdecimal() for word in words(support.passage))
    return any(
        not (source.has(word) if word.isdecimal() else shown.has(word))
        for word in set(_telling_words(plain)).intersection(quoted)
        if has_number or not word.isdecimal()
    )


def _negated(sentence: list[str]) -> bool:
    return any(map(is_negation, sentence))


def _telling_words(text: str) -> list[str]:
    telling = (word for word in words(text) if len(word.encode()) > 2 or word.isdecimal())
    return [word for word in telling if unaccented(word) not in _EMPTY_WORDS]


def supported_relations(relations: Iterable[Relation], text: str, source: Vocabulary) -> tuple[Relation, ...]:
    """Those between things that both the item and its source name. A verb that nobody used is blanked."""
    item = Vocabulary([text])
    is_denial = any(map(is_negation, words(statement_in(text))))

    def is_named(thing: str) -> bool:
        said = words(thing)
        return bool(said) and all(item.has(word) and source.has(word) for word in said)

    def checked(relation: Relation) -> Relation:
        is_said = all(item.has(word) or source.has(word) for word in words(relation.verb))
        return relation if is_said else relation._replace(verb="")

    kept = (
        checked(relation)
        for relation in relations
        if max(map(len, relation)) <= _LONGEST_PART and words(relation.subject) != words(relation.object)
        if is_named(relation.subject) and is_named(relation.object)
        if any(map(is_negation, words(relation.verb))) == is_denial
    )
    return tuple(dict.fromkeys(kept))[:_MOST_RELATIONS]
