"""The candidates of one search as arrays, a row for each, so that all are scored at once."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import TypeVar

import numpy as np

from memflush.search import weights
from memflush.search.hit import PARTS, Score, is_in_long_reply
from memflush.search.units import Candidate

H = TypeVar("H", bound=Hashable)

_END = "|"
"""Of a candidate's terms. No text gives this term."""


class Pool:
    def __init__(self, candidates: Iterable[Candidate]) -> None:
        self.candidates = all_ = sorted(candidates, key=lambda each: (each.thread, each.place, each.id))
        self.ids = np.array([each.id for each in all_], np.int64)
        self.days = np.array([each.day or "" for each in all_], "S10")
        self.lengths = np.array([each.length for each in all_], np.int64)
        self.is_turn = np.array([each.is_turn for each in all_], bool)
        self.speakers = {each.speaker for each in all_}
        self._contexts, self._context_numbers = _numbered([each.spaced_context for each in all_])
        _, self._threads = _numbered([each.thread for each in all_])
        self._thread_starts = np.flatnonzero(np.diff(self._threads, prepend=-1))
        self._neighbours = self._find_neighbours()
        self.in_long_reply = np.array([is_in_long_reply(each) for each in all_], bool)

    def __len__(self) -> int:
        return len(self.candidates)

    def context_has(self, terms: Sequence[str]) -> np.ndarray:
        """A column for each term: whether it is in the headings, file name, speaker or day."""
        columns = {term: column for column, term in enumerate(terms)}
        has = np.zeros((len(self._contexts), len(terms)), bool)
        for row, context in enumerate(self._contexts):
            for term in filter(columns.__contains__, context.split()):
                has[row, columns[term]] = True
        return has.take(self._context_numbers, axis=0)

    def occurrences(self, terms: Sequence[str]) -> "Occurrences":
        columns = {term: column for column, term in enumerate(terms)} | {_END: -2}
        all_terms = f" {_END} ".join(["", *(each.spaced_terms for each in self.candidates)]).split()
        found = np.fromiter(map(columns.get, all_terms, repeat(-1)), np.int32, len(all_terms))
        starts, at = np.flatnonzero(found == -2), np.flatnonzero(found >= 0)
        rows = np.searchsorted(starts, at) - 1
        return Occurrences(rows, found[at], at - starts[rows] - 1)

    def best_nearby(self, values: np.ndarray) -> np.ndarray:
        """For each column, the most that a neighbour has. One that is under another heading is none."""
        rows, is_there = self._neighbours
        return np.asarray((values[rows] * is_there[..., None]).max(axis=0))

    def best_in_thread(self, values: np.ndarray) -> np.ndarray:
        return np.maximum.reduceat(values, self._thread_starts)[self._threads] if len(self) else values

    def _find_neighbours(self) -> tuple[np.ndarray, np.ndarray]:
        _, headings = _numbered([each.heading for each in self.candidates])
        spots = (self._threads << 32) + np.array([each.place for each in self.candidates], np.int64)
        offsets = [
            offset for offset in range(-weights.NEIGHBOUR_REACH, weights.NEIGHBOUR_REACH + 1) if offset
        ]
        wanted = spots + np.array(offsets)[:, None]
        rows = np.searchsorted(spots, wanted, side="right") - 1
        is_there = (spots[rows] == wanted) & (headings[rows] == headings)
        return rows, is_there


@dataclass(frozen=True)
class Occurrences:
    """Where some terms stand in the texts of a pool, in reading order."""

    rows: np.ndarray
    columns: np.ndarray
    """Which of the terms."""
    positions: np.ndarray
    """Among the terms of that candidate."""


@dataclass(frozen=True)
class Ranked:
    candidate: Candidate
    score: Score

    @property
    def standing(self) -> tuple[float, str, int]:
        """The greater, the better. Age only breaks ties."""
        return round(self.score.total, 6), self.candidate.day or "", self.candidate.id


class Ranking:
    """The scores of a pool. It yields the candidates that have one, best first, as far as it is read."""

    def __init__(self, pool: Pool, parts: Mapping[str, np.ndarray]) -> None:
        """`parts` are named like those of a `Score`."""
        self.pool = pool
        self.parts = parts
        self._table = np.zeros((len(pool), len(PARTS)))
        for name, values in parts.items():
            self._table[:, PARTS.index(name)] = values
        self.totals = self._table.sum(axis=1)
        rows = np.lexsort((pool.ids, pool.days, self.totals.round(6)))[::-1]
        self.order: list[int] = rows[self.totals[rows] > 0].tolist()
        """The rows that have a score, by their `standing`."""

    def __iter__(self) -> Iterator[Ranked]:
        return (Ranked(self.pool.candidates[row], self._score(row)) for row in self.order)

    def score_of(self, candidate: Candidate) -> Score:
        rows = np.flatnonzero(self.pool.ids == candidate.id)
        return self._score(rows[0]) if len(rows) else Score()

    def _score(self, row: int) -> Score:
        return Score(*self._table[row].tolist())


def _numbered(values: Sequence[H]) -> tuple[list[H], np.ndarray]:
    """The distinct values in the order in which they come, and which of them each one is."""
    numbers = {value: number for number, value in enumerate(dict.fromkeys(values))}
    return list(numbers), np.fromiter(map(numbers.__getitem__, values), np.int64, len(values))
