"""The words said that an item rests on. A quote is matched near-exactly, as models mend what they copy."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import accumulate

from rapidfuzz import fuzz, process

from memflush.language import tongue_of, tongues_in
from memflush.language.values import capitalised_in, mentions_in, values_in
from memflush.language.words import DATE, WORD, canonical, is_negation, telling, unaccented, words
from memflush.message import Message
from memflush.notes.format import statement_in
from memflush.notes.relation import Relation
from memflush.text import one_line, sentences_of

_NEAR = 78
"""Similarity, out of 100, from which a passage counts as the one quoted."""
_SHORTEST_NEAR = 8
_LONGEST_NEEDLE = 400
_ELLIPSIS = re.compile(r"\s*(?:\[?\.{3}\]?|…)\s*")
_SENTENCE_END = re.compile(r"[.!?]+(?:\s|$)|[。！？\n]")
_SENTENCE_REACH = 200
_SURROUNDINGS = 400
_LOOSE = 0.5
"""The share of a text's words from which a sentence counts as the one that it retells."""

_SAME_WORD = 75
_STEM = 4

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

    @property
    def is_loose(self) -> bool:
        """Whether it was found by its words or its language, and the quote was not."""
        return self.similarity < _NEAR

    def overlaps(self, other: "Support") -> bool:
        """By half of this one, or of the other. A near match may take in a neighbour's last word."""
        shared = min(self.end, other.end) - max(self.start, other.start)
        shorter = min(self.end - self.start, other.end - other.start)
        return self.message.key == other.message.key and 2 * shared > shorter

    @property
    def passage(self) -> str:
        return self.message.text[self.start : self.end]

    @property
    def sentence(self) -> str:
        """The passage, widened to whole sentences if those are of a sensible length."""
        start, end = self._sentence_span()
        return one_line(self.message.text[start:end])

    @property
    def end_in_sentence(self) -> int:
        return len(one_line(self.message.text[self._sentence_span()[0] : self.end]))

    @property
    def sequels(self) -> list[str]:
        """The rest of its sentence, and the next one."""
        return sentences_of(self.message.text[self.end : self.end + _SENTENCE_REACH])[:2]

    @property
    def surroundings(self) -> str:
        """The whole message, unless it is long."""
        return self.message.text[max(self.start - _SURROUNDINGS, 0) : self.end + _SURROUNDINGS]

    def _sentence_span(self) -> tuple[int, int]:
        text = self.message.text
        reach = max(self.start - _SENTENCE_REACH, 0)
        ends = [end.end() for end in _SENTENCE_END.finditer(text, reach, self.start)]
        following = _SENTENCE_END.search(text, self.end - 1)
        start = ends[-1] if ends else self.start if reach else 0
        end = following.end() if following else len(text)
        return start, end if end - self.end <= _SENTENCE_REACH else self.end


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

    @cached_property
    def sentences(self) -> list[tuple[Support, "Vocabulary"]]:
        text = self.message.text
        starts = [0, *(end.end() for end in _SENTENCE_END.finditer(text))]
        spans = zip(starts, [*starts[1:], len(text)], strict=True)
        found = (Support(self.message, start, min(end, start + _LONGEST_NEEDLE), 0) for start, end in spans)
        return [(each, Vocabulary([each.passage])) for each in found if each.passage.strip()]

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


def find_retold(texts: Sequence[str], candidates: Sequence[Quotable]) -> Support | None:
    """The sentence that shares the most words with one of the texts, if it shares enough.

    It is helped by the sentence after it, since people type one thought as two messages.
    """
    sentences = [sentence for candidate in candidates for sentence in candidate.sentences]
    best, found = (0.0, 0), None
    for text in texts:
        said = list(dict.fromkeys(_telling_words(DATE.sub(" ", text))))
        shared = [{word for word in said if vocabulary.has(word)} for _, vocabulary in sentences]
        for (sentence, _), own, after in zip(sentences, shared, [*shared[1:], set()], strict=False):
            likeness = (len(own | after) / max(len(said), 1), len(own))
            if len(own) > 1 and likeness[0] >= _LOOSE and likeness > best:
                best, found = likeness, sentence
    return found


def find_by_signs(
    text: str, quote: str, day: date, candidates: Sequence[Quotable], taken: Sequence[Support]
) -> Support | None:
    """The one sentence, of those that no other item rests on, that a translated or free quote may stand for.

    In the quote's own language it must have a name of the quote's, or a value of the text's and a word too.
    """
    sentences = [sentence for candidate in candidates for sentence in candidate.sentences]
    claims, said = mentions_in(text, day), _telling_words(text)
    names = words(" ".join(capitalised_in(quote) & capitalised_in(text)))
    signs: dict[Support, int] = {}
    for sentence, vocabulary in sentences:
        given = values_in(sentence.passage, day) if claims else set()
        values, shared = sum(bool(claim.readings & given) for claim in claims), sum(map(vocabulary.has, said))
        is_possible = (
            (values and shared > values) or vocabulary.share_of(names) or _is_foreign(sentence, quote)
        )
        if is_possible and not any(map(sentence.overlaps, taken)):
            signs[sentence] = values + shared
    most = max(signs.values(), default=0)
    likeliest = [sentence for sentence, count in signs.items() if count == most]
    # With no sign at all, only a sentence that stands out by its language will do.
    stands_out = 2 * sum(_is_foreign(each, quote) for each, _ in sentences) <= len(sentences)
    return likeliest[0] if len(likeliest) == 1 and (most or stands_out) else None


def _is_foreign(sentence: Support, text: str) -> bool:
    """Whether it is in another language than the text, or has a whole clause that is."""
    return bool(tongues_in(sentence.passage) - {tongue_of(text)})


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
            len(word) > _STEM
            and process.extractOne(word, self._words, scorer=fuzz.ratio, score_cutoff=_SAME_WORD)
        )

    def share_of(self, said: Sequence[str]) -> float:
        return sum(map(self.has, said)) / max(len(said), 1)


def is_unrelated(text: str, support: Support, nearby: Vocabulary) -> bool:
    """Whether the text has nothing in common with the exchange that its quote comes from."""
    if _is_foreign(support, text):
        return False  # a translation shares no words, and cannot be judged here
    said = _telling_words(text)
    return len(said) > 1 and not any(map(nearby.has, said))


def leans_on(text: str, sources: Iterable[str], *, rather_than: Iterable[str]) -> bool:
    """Whether most of the text's words are in the sources, and not in the other texts."""
    theirs, others = Vocabulary(sources), Vocabulary(rather_than)
    said = _telling_words(text)
    return 2 * sum(theirs.has(word) and not others.has(word) for word in said) > len(said)


def touches(text: str, other: str) -> bool:
    """Whether two texts share a telling word."""
    return not set(_telling_words(text)).isdisjoint(_telling_words(other))


def adds_particulars(text: str, known: str) -> bool:
    """Whether the text has a number or a name that `known` has not."""
    vocabulary = Vocabulary([known])
    particulars = (w for w in WORD.findall(DATE.sub(" ", text))[1:] if w.isdecimal() or w[0].isupper())
    return not all(vocabulary.has(canonical(word)) for word in particulars)


def _telling_words(text: str) -> list[str]:
    return telling(words(text))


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
