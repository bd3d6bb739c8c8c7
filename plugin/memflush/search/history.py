"""Turns ranked passages into what holds today: corrections win, and nothing is said twice."""

from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, replace
from datetime import date

from memflush.notes.format import was_reworded
from memflush.search.hit import Score
from memflush.search.items import Entry
from memflush.search.query import Query, subject_terms
from memflush.search.ranking import Candidate, Ranked, best_first

_NOTHING = Score()
_OUTDATED = 0.5
"""What is left of the score of a message once an item from it no longer holds, or is edited or dropped."""


@dataclass(frozen=True)
class Settled(Ranked):
    matched: Candidate
    """What earned the score: the candidate itself, its source, or what it replaced."""
    is_outdated: bool


class History:
    """What the notes say about the candidates of one search."""

    def __init__(
        self,
        entries: Sequence[Entry],
        item_units: Sequence[Candidate],
        pool: Sequence[Candidate],
        today: date,
        disowned: Set[str],
    ) -> None:
        """`disowned` are the keys of the messages whose items a person has dropped."""
        self._disowned = disowned
        self._today = today
        self._entries = {(entry.item.chat, entry.item.id): entry for entry in entries}
        self._units = {(found.unit.chat, found.unit.item): found for found in reversed(item_units)}
        self._sources: dict[int, list[Entry]] = defaultdict(list)
        self._echoes: dict[int, list[Entry]] = defaultdict(list)
        self._trace([candidate for candidate in pool if candidate.unit.is_message])

    def settle(self, ranked: Sequence[Ranked], query: Query) -> list[Settled]:
        """Best first, with each item once, and never beside the message that it rests on."""
        keywords = set(query.keywords)
        own = {entry.candidate.id: entry.score for entry in ranked}
        offers = []
        for entry in ranked:
            for candidate, share in self._stand_ins(entry.candidate, keywords):
                score = own.get(candidate.id, _NOTHING)
                if history := share * entry.score.total - score.total:
                    score = replace(score, history=history)
                offers.append(Settled(candidate, score, entry.candidate, is_outdated=share < 1))

        settled = []
        shown: set[object] = set()
        for offer in best_first(offers):
            unit = offer.candidate.unit
            says: set[object] = {(unit.chat, unit.item) if unit.item else offer.candidate.id}
            noted = {(unit.chat, entry.item.id) for entry in self._sources[offer.candidate.id]}
            if shown.isdisjoint(says):
                settled.append(offer)
                shown |= says | noted
        return settled

    def _stand_ins(self, candidate: Candidate, keywords: set[str]) -> Iterator[tuple[Candidate, float]]:
        """What to show for a match, each with its share of the match's score."""
        unit = candidate.unit
        if unit.item:
            entry = self._entries[unit.chat, unit.item]
            for current in [candidate] if entry.holds(self._today) else self._current(entry):
                yield current, 1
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
            yield candidate, _OUTDATED if outdated or unit.message in self._disowned else 1
        for entry in heirs:
            for current in self._current(entry):
                yield current, 1

    def _overrules(self, entry: Entry) -> bool:
        """Whether the message that an item rests on no longer says what holds."""
        item = entry.item
        return not entry.holds(self._today) or was_reworded(item.id, item.message, item.text)

    def _current(self, entry: Entry) -> list[Candidate]:
        """The newest item of a chain, unless it has expired, is closed, or is hidden from the viewer."""
        passed = set()
        while entry.successor and entry.successor not in passed:  # edits can make a circle
            passed.add(entry.successor)
            entry = self._entries[entry.item.chat, entry.successor]
        found = self._units.get((entry.item.chat, entry.item.id))
        return [found] if found and not (entry.has_expired(self._today) or entry.item.resolved) else []

    def _trace(self, messages: Sequence[Candidate]) -> None:
        """Find the passage that each item came from, and the turns beside it that repeat its words."""
        by_key = defaultdict(list)
        for candidate in messages:
            by_key[candidate.unit.chat, candidate.unit.message].append(candidate)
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
