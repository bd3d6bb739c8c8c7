"""Whether a text says roughly what the user typed. It needs no index, which may be the link that broke."""

import re
from dataclasses import dataclass
from functools import cache

from rapidfuzz.distance import OSA

from memflush.language.terms import all_terms, subject_terms
from memflush.search.units import passages
from memflush.text import one_line

_ENOUGH = 0.45
_PASSAGE_TOKENS = 80
_SHORTEST_ROOT = 4
_SHORTEST_MISSPELT = 5
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？\n])")


@dataclass(frozen=True)
class Match:
    share: float
    """Of the fact's words, from 0 to 1."""
    passage: str
    line: int = 1


class Matcher:
    def __init__(self, fact: str) -> None:
        self._weights = subject_terms(fact) or dict.fromkeys(all_terms(fact), 1.0)
        # A journal has millions of words, and few different ones.
        self._terms_in_word = cache(self._terms_like)

    @property
    def is_empty(self) -> bool:
        return not self._weights

    def find(self, text: str) -> Match | None:
        """The best passage. A long text has most words somewhere, so they must stand together."""
        if not self._share_of(text):
            return None
        matches = [
            Match(self._share_of(passage), one_line(passage), lines + 1)
            for lines, passage in passages(text, _PASSAGE_TOKENS)
        ]
        return max((match for match in matches if match.share), key=lambda match: match.share, default=None)

    def find_statement(self, text: str) -> Match | None:
        """Leaves questions out: whoever asks why it is not remembered has often just asked the agent."""
        if not self._share_of(text):
            return None
        return self.find(
            " ".join(s for s in _SENTENCE_END.split(text) if not s.rstrip().endswith(("?", "？")))
        )

    def share_kept(self, passage: str, note: str) -> float:
        """Of the fact's words that a passage has, the share that a note of it has too."""
        said = self._terms_in(passage)
        return len(said & self._terms_in(note)) / max(len(said), 1)

    def _terms_in(self, text: str) -> frozenset[str]:
        return frozenset[str]().union(*map(self._terms_in_word, set(text.split())))

    def _share_of(self, text: str) -> float:
        """0 unless it is enough. One word in common is chance."""
        found = self._terms_in(text)
        share = sum(self._weights[term] for term in found) / sum(self._weights.values())
        return share if share >= _ENOUGH and len(found) >= min(2, len(self._weights)) else 0

    def _terms_like(self, word: str) -> frozenset[str]:
        terms = set(all_terms(word))
        long = [term for term in terms if len(term) >= _SHORTEST_ROOT]
        return frozenset(
            wanted for wanted in self._weights if wanted in terms or any(_alike(wanted, t) for t in long)
        )


def _alike(one: str, other: str) -> bool:
    """One root, as in "backup" and "back up", or a slip of one letter. Numbers must be exact."""
    shorter, longer = sorted((one, other), key=len)
    if len(shorter) < _SHORTEST_ROOT or not (one + other).isalpha():
        return False
    return longer.startswith(shorter) or (
        len(shorter) >= _SHORTEST_MISSPELT and OSA.distance(one, other, score_cutoff=1) <= 1
    )
