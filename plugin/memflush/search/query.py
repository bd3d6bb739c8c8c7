"""What a question asks for. It is only ever read as text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from itertools import pairwise

from memflush.search.dates import Period, periods_in
from memflush.search.terms import all_terms, analyse, is_unspaced, terms_of, tokens_of
from memflush.search.words import CHINESE_FUNCTION_WORDS, FUNCTION_WORDS
from memflush.text import clean

MAX_CHARACTERS = 4_000
_MAX_PERIODS = 4

_WORD = 1.0
_IDENTIFIER = 2.0
_HINT = 0.5
"""One Chinese character of a word, or a word's accents: it adds to a match, and is none alone."""


@dataclass(frozen=True)
class Query:
    weights: dict[str, float]
    phrases: frozenset[tuple[str, str]]
    periods: tuple[Period, ...]

    @property
    def keywords(self) -> list[str]:
        """The terms of which one is enough for a match."""
        return [term for term, weight in self.weights.items() if weight > _HINT]


def parse_query(text: str, today: date) -> Query:
    if len(text) > MAX_CHARACTERS:  # the question stands before or after what was pasted
        text = f"{text[: MAX_CHARACTERS // 2]}\n{text[-MAX_CHARACTERS // 2 :]}"
    text = clean(text)
    periods = tuple(periods_in(text, today)[:_MAX_PERIODS])
    weights = subject_terms(text) or dict.fromkeys(all_terms(text), _WORD)
    phrases = frozenset(pair for pair in pairwise(terms_of(text)[0]) if weights.keys() >= {*pair})
    return Query(weights, phrases, periods)


def subject_terms(text: str) -> dict[str, float]:
    """The terms that say what a text is about, with their weights."""
    weights: dict[str, float] = {}
    for token in dict.fromkeys(tokens_of(re.sub(CHINESE_FUNCTION_WORDS, " ", text))):
        for term, weight in _weighted(token):
            weights[term] = max(weight, weights.get(term, 0))
    return weights


def subject_words(text: str) -> set[str]:
    """The same, without the further forms of a word."""
    tokens = tokens_of(re.sub(CHINESE_FUNCTION_WORDS, " ", text))
    return {part for token in tokens if any(_weighted(token)) for part in analyse(token)[0]}


def _weighted(token: str) -> Iterator[tuple[str, float]]:
    is_acronym = len(token) > 1 and token.isupper()  # IT, US, WHO
    if token.casefold() in FUNCTION_WORDS and not is_acronym:
        return
    parts, forms = analyse(token)
    is_identifier = not is_unspaced(token) and (len(parts) > 1 or token[-1] in "+#")
    for part in parts:
        yield part, _HINT if is_identifier and (part in FUNCTION_WORDS or len(part) == 1) else _WORD
    for form in forms:
        yield form, _IDENTIFIER if is_identifier else _HINT
