"""How close a text is to each of some items, going by their own texts and by their cues."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache

import numpy as np

from memflush.language.terms import subject_words
from memflush.search import weights


class Situations:
    """Each item is a sequence of texts: its own, and then its cues. Every score is a cosine."""

    def __init__(self, items: Sequence[Sequence[str]]) -> None:
        self._items = items
        self.texts = [text for texts in items for text in texts]
        sizes = np.array([len(texts) for texts in items], int)
        self._own = np.cumsum(sizes) - sizes
        self._has_cues = sizes > 1
        self._matrix: tuple[int, np.ndarray] | None = None

    def by_meaning(
        self, query: np.ndarray, vectors: Mapping[str, np.ndarray], cue_share: float
    ) -> np.ndarray:
        """NaN for an item with a text that has no vector. From call to call, `vectors` may only grow."""
        if self._matrix is None or self._matrix[0] != len(vectors):
            unknown = np.full(len(query), np.nan)
            self._matrix = len(vectors), np.array([vectors.get(t, unknown) for t in self.texts], np.float32)
        return self._blended(np.einsum("ij,j", self._matrix[1], query), cue_share)

    def by_words(self, query: str, cue_share: float) -> np.ndarray:
        postings, lengths = self._postings
        terms = _terms(query)
        products = np.zeros(len(self.texts))
        for term in terms & postings.keys():
            products[postings[term]] += self._rarity(term) ** 2
        return self._blended(products / (lengths * self._length(terms)), cue_share)

    def _blended(self, cosines: np.ndarray, cue_share: float) -> np.ndarray:
        own = cosines[self._own]
        cosines[self._own] = -1
        best_cue = np.maximum.reduceat(cosines, self._own)
        return np.asarray(np.where(self._has_cues, own + cue_share * (best_cue - own), own))

    @cached_property
    def _postings(self) -> tuple[dict[str, list[int]], np.ndarray]:
        postings = defaultdict(list)
        for row, text in enumerate(self.texts):
            for term in _terms(text):
                postings[term].append(row)
        return postings, np.array([self._length(_terms(text)) for text in self.texts])

    @cached_property
    def _frequencies(self) -> Counter[str]:
        return Counter(term for texts in self._items for term in frozenset().union(*map(_terms, texts)))

    def _rarity(self, term: str) -> float:
        return math.log((len(self._items) + weights.COVERAGE_PADDING) / (self._frequencies[term] + 1))

    def _length(self, terms: frozenset[str]) -> float:
        return math.hypot(*map(self._rarity, terms)) or 1


@lru_cache(50_000)
def _terms(text: str) -> frozenset[str]:
    return frozenset(subject_words(text))
