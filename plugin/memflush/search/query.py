"""What a question asks for. It is only ever read as text."""

from dataclasses import dataclass
from datetime import date
from itertools import pairwise

from memflush.language.dates import Period, periods_in
from memflush.language.terms import HINT_WEIGHT, WORD_WEIGHT, all_terms, subject_terms, terms_of, tokens_of
from memflush.text import clean

_MAX_CHARACTERS = 4_000
_MAX_PERIODS = 4
_MAX_NAMES = 6


@dataclass(frozen=True)
class Query:
    weights: dict[str, float]
    phrases: frozenset[tuple[str, str]]
    periods: tuple[Period, ...]
    names: tuple[str, ...]
    """Its subject words that start with a capital."""

    @property
    def keywords(self) -> list[str]:
        """The terms of which one is enough for a match."""
        return [term for term, weight in self.weights.items() if weight > HINT_WEIGHT]


def parse_query(text: str, today: date) -> Query:
    if len(text) > _MAX_CHARACTERS:  # the question stands before or after what was pasted
        text = f"{text[: _MAX_CHARACTERS // 2]}\n{text[-_MAX_CHARACTERS // 2 :]}"
    text = clean(text)
    periods = tuple(periods_in(text, today)[:_MAX_PERIODS])
    weights = subject_terms(text) or dict.fromkeys(all_terms(text), WORD_WEIGHT)
    phrases = frozenset(pair for pair in pairwise(terms_of(text)[0]) if weights.keys() >= {*pair})
    names = [word for word in dict.fromkeys(tokens_of(text)) if word.istitle() and subject_terms(word)]
    return Query(weights, phrases, periods, tuple(names[:_MAX_NAMES]))
