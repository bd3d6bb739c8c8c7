"""Turns ranked passages into what holds today: corrections win, and nothing is said twice.

Notes say what replaces what. Between messages the only trace is an afterword: "make it 168, we lose money at
128" shares no word with a question about free shipping, but a rare one with the message that it corrects.
"""

import math
from bisect import insort_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, replace
from datetime import date
from heapq import merge
from itertools import islice

from memflush.language.terms import subject_terms, subject_words
from memflush.message import Role
from memflush.notes.format import was_reworded
from memflush.search import weights
from memflush.search.hit import Score
from memflush.search.query import Query
from memflush.search.ranking.pool import Ranked, Ranking
from memflush.search.units import Candidate, IndexedItem


@dataclass(frozen=True)
class Settled(Ranked):
    matched: Candidate
    """What earned the score: the candidate itself, its source, or what it replaced."""
    is_outdated: bool


class History:
    """What the notes say about the candidates of one search."""

    def __init__(
        self,
        entries: Sequence[IndexedItem],
        item_units: Sequence[Candidate],
        pool: Sequence[Candidate],
        today: date,
        disowned: Set[str],
    ) -> None:
        """`disowned` are the keys of the messages whose items a person has dropped."""
        self._disowned = disowned
        self._today = today
        self._entries = {(entry.item.chat, entry.item.id): entry for entry in entries}
        current_first = sorted(item_units, key=self._is_stale_copy)
        self._units = {(found.chat, found.item): found for found in reversed(current_first)}
        self._sources: dict[int, list[IndexedItem]] = defaultdict(list)
        self._echoes: dict[int, list[IndexedItem]] = defaultdict(list)
        if entries:
            self._trace([candidate for candidate in pool if candidate.is_message])

    def settle(
        self, ranked: Iterable[Ranked], score_of: Callable[[Candidate], Score], query: Query
    ) -> Iterator[Settled]:
        """Best first, with each item once, and never beside the message that it rests on."""
        shown: set[object] = set()
        for offer in self._offers(ranked, score_of, set(query.keywords)):
            found = offer.candidate
            says = (found.chat, found.item) if found.item else found.id
            if says not in shown:
                shown.update([says], ((found.chat, entry.item.id) for entry in self._sources[found.id]))
                yield offer

    def _offers(
        self, ranked: Iterable[Ranked], score_of: Callable[[Candidate], Score], keywords: set[str]
    ) -> Iterator[Settled]:
        """Best first. None scores above the match that it stands for, so later matches need not be read."""
        waiting: list[Settled] = []
        for entry in ranked:
            while waiting and waiting[-1].standing[0] > entry.standing[0]:
                yield waiting.pop()
            for candidate, share in self._stand_ins(entry.candidate, keywords):
                score = entry.score if candidate.id == entry.candidate.id else score_of(candidate)
                if history := share * entry.score.total - score.total:
                    score = replace(score, history=history)
                offer = Settled(candidate, score, entry.candidate, is_outdated=share < 1)
                insort_left(waiting, offer, key=lambda each: each.standing)
        yield from reversed(waiting)

    def _stand_ins(self, candidate: Candidate, keywords: set[str]) -> Iterator[tuple[Candidate, float]]:
        """What to show for a match, each with its share of the match's score."""
        if candidate.item:
            entry = self._entries[candidate.chat, candidate.item]
            stands = entry.holds(self._today) and not self._is_stale_copy(candidate)
            yield from [(candidate, 1)] if stands else self._current(entry)
            return
        sources = self._sources[candidate.id]
        outdated = [entry for entry in sources + self._echoes[candidate.id] if self._overrules(entry)]
        asked = keywords.intersection(candidate.terms)
        noted = [(entry, asked.intersection(subject_terms(entry.item.text))) for entry in sources]
        # A message may say more than was noted. It gives way only if the notes answer as well as it does.
        if sources and asked <= {term for _, terms in noted for term in terms}:
            heirs = [entry for entry, terms in noted if terms or not asked]
        else:
            heirs = outdated
            yield candidate, weights.OUTDATED if outdated or candidate.message in self._disowned else 1
        for entry in heirs:
            yield from self._current(entry)

    def _is_stale_copy(self, found: Candidate) -> bool:
        """Whether it is as we wrote it, while a person has reworded another line of the item."""
        entry = self._entries.get((found.chat, found.item or ""))
        if entry is None or entry.item.text == found.text:
            return False
        return not was_reworded(entry.item.id, entry.item.message, found.text)

    def _overrules(self, entry: IndexedItem) -> bool:
        """Whether the message that an item rests on no longer says what holds."""
        item = entry.item
        return not entry.holds(self._today) or was_reworded(item.id, item.message, item.text)

    def _current(self, entry: IndexedItem) -> list[tuple[Candidate, float]]:
        """The newest item of a chain, if the viewer may see it. Expired or closed, it is history."""
        chat = entry.item.chat
        entry = entry.latest(lambda id_: self._entries.get((chat, id_)))
        found = self._units.get((chat, entry.item.id))
        has_ended = entry.has_expired(self._today) or entry.item.resolved
        return [(found, weights.OUTDATED if has_ended else 1)] if found else []

    def _trace(self, messages: Sequence[Candidate]) -> None:
        """Find the passage that each item came from, and the turns beside it that repeat its words."""
        by_key = defaultdict(list)
        for candidate in messages:
            by_key[candidate.chat, candidate.message].append(candidate)
        by_place = {(candidate.thread, candidate.place): candidate for candidate in messages}
        for key, entry in self._entries.items():
            passages = by_key.get((entry.item.chat, entry.item.message))
            if not passages or key not in self._units:
                continue
            terms = set(subject_terms(entry.item.text))
            source = max(passages, key=lambda passage: len(terms.intersection(passage.terms)))
            self._sources[source.id].append(entry)
            for place in (source.place - 1, source.place + 1):
                other = by_place.get((source.thread, place))
                if other and not terms.isdisjoint(other.terms):
                    self._echoes[other.id].append(entry)


def anchors_in(ranking: Ranking) -> list[Ranked]:
    return [entry for entry in islice(ranking, weights.AFTERWORD_ANCHORS) if entry.candidate.is_message]


def with_afterwords(
    ranking: Ranking, anchors: Sequence[Ranked], read: Sequence[Candidate]
) -> Iterator[Ranked]:
    """For each of the best messages, the later one that is most like it moves up behind it."""
    subjects = [subject_words(anchor.candidate.text) for anchor in anchors]
    wanted = {word for words in subjects for word in words}
    held = {candidate: wanted.intersection(candidate.terms) for candidate in read}
    moved: dict[int, Ranked] = {}
    for anchor, words in zip(anchors, subjects, strict=True):
        if later := _afterword(anchor.candidate, {each: words & theirs for each, theirs in held.items()}):
            score = moved[later.id].score if later.id in moved else ranking.score_of(later)
            if (gain := weights.AFTERWORD_SHARE * anchor.score.total - score.total) > 0:
                moved[later.id] = Ranked(later, replace(score, afterword=score.afterword + gain))
    others = (entry for entry in ranking if entry.candidate.id not in moved)
    return merge(others, *([entry] for entry in moved.values()), key=lambda e: e.standing, reverse=True)


def _afterword(anchor: Candidate, shared: dict[Candidate, set[str]]) -> Candidate | None:
    """`shared` has the anchor's words that each candidate holds.

    Only a person changes their mind, and the next turns are neighbours already.
    """
    counts = Counter(word for words in shared.values() for word in words)
    rare = {
        word: math.log(len(shared) / count)
        for word, count in counts.items()
        if count <= weights.AFTERWORD_RAREST
    }
    ties = [
        (math.fsum(rare[word] for word in telling), candidate.place, candidate)
        for candidate, words in shared.items()
        if candidate.thread == anchor.thread and candidate.place > anchor.place + 2
        if candidate.speaker != Role.ASSISTANT and (telling := rare.keys() & words)
    ]
    return max(ties, key=lambda tie: tie[:2])[2] if ties else None
