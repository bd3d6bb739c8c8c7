"""Finding a model's quote in the messages. Near-exactly, because models mend what they copy."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from rapidfuzz import fuzz

from memflush.language.words import DATE, WORD, canonical, unaccented
from memflush.message import Message
from memflush.text import one_line

NEAR = 78
"""Similarity, out of 100, from which a passage counts as the one quoted."""
_SHORTEST_NEAR = 8
_LONGEST_NEEDLE = 400
_ELLIPSIS = re.compile(r"\s*(?:\[?\.{3}\]?|…)\s*")
_SENTENCE_END = re.compile(r"[.!?]+(?:\s|$)|[。！？\n]")
_SENTENCE_REACH = 200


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


class Letters:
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
    def _as_written(self) -> Letters:
        return Letters(self.message.text)

    @cached_property
    def _without_dates(self) -> Letters:
        return Letters(_blank_dates(self.message.text))

    def exact(self, needle: str) -> Support | None:
        at = self._as_written.find_words(needle)
        return Support(self.message, *self._as_written.span(at, at + len(needle)), 100) if at >= 0 else None

    def near(self, needle: str) -> Support | None:
        letters = self._without_dates
        if len(letters.squashed) <= len(needle):
            # A partial match would find a short message, such as "ok", inside any long quote.
            score, start, end = fuzz.ratio(needle, letters.squashed), 0, len(letters.squashed)
        elif found := fuzz.partial_ratio_alignment(needle, letters.squashed, score_cutoff=NEAR):
            score, start, end = found.score, found.dest_start, found.dest_end
        else:
            return None
        return Support(self.message, *letters.span(start, end), min(score, 99)) if score >= NEAR else None


def find_quote(quote: str, candidates: Sequence[Quotable]) -> Support | None:
    """The best support for a quote; among equals, that in the first candidate."""
    # A quote may join passages with dots, or run over the end of a message. Then its longest part must do.
    parts = sorted(filter(None, _ELLIPSIS.split(quote.replace("\n", "…"))), key=len, reverse=True)
    for attempt in dict.fromkeys([quote, *parts[:1]]):
        if support := _exact(attempt, candidates) or _near(attempt, candidates):
            return support
    return None


def _exact(quote: str, candidates: Sequence[Quotable]) -> Support | None:
    needle = Letters(quote).squashed
    return next(filter(None, (candidate.exact(needle) for candidate in candidates)), None) if needle else None


def _near(quote: str, candidates: Sequence[Quotable]) -> Support | None:
    needle = Letters(_blank_dates(quote)).squashed[:_LONGEST_NEEDLE]
    # One Chinese character says as much as several letters, and UTF-8 weighs it so.
    if len(needle.encode()) < _SHORTEST_NEAR:
        return None
    found = filter(None, (candidate.near(needle) for candidate in candidates))
    return max(found, key=lambda support: support.similarity, default=None)


def _blank_dates(text: str) -> str:
    return DATE.sub(lambda day: " " * len(day[0]), text)
