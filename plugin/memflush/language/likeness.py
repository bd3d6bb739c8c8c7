"""Words that a reader would take for the same, though they are inflected, spaced or accented otherwise."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from memflush.language.needles import as_seen
from memflush.language.terms import fold, stem
from memflush.text import CJK

_PIECE = re.compile(rf"[^\W\d_{CJK}]+|\w")
"""A word, a digit or a Chinese character."""
_SHORTEST_ROOT = 4
_LONGEST_ENDING = 3
_OPENING = 3
"""So many pieces pick the texts that are compared whole."""


def resembling(texts: Iterable[str]) -> Callable[[str], set[str]]:
    """Tells which of these a text has in it: "Иван Петров" in "Ивану Петрову", 0171 in "01 71"."""
    by_opening = defaultdict(list)
    for text in set(texts):
        if pieces := _pieces(text):
            by_opening[_roots(pieces[:_OPENING])].append((text, pieces))
    firsts = {opening[0] for opening in by_opening}

    def among(text: str) -> set[str]:
        said = _pieces(text) if by_opening else []
        return {
            sought
            for at, first in enumerate(said)
            if first[:_SHORTEST_ROOT] in firsts
            for length in range(1, _OPENING + 1)
            for sought, pieces in by_opening.get(_roots(said[at : at + length]), ())
            if at + len(pieces) <= len(said) and all(map(_is_a_form, said[at : at + len(pieces)], pieces))
        }

    return among


def _pieces(text: str) -> list[str]:
    return _PIECE.findall(fold(as_seen(text)))


def _roots(pieces: Sequence[str]) -> tuple[str, ...]:
    return tuple(piece[:_SHORTEST_ROOT] for piece in pieces)


def _is_a_form(word: str, of: str) -> bool:
    if word == of or len(of) < _SHORTEST_ROOT:
        return word == of
    root = of[: max(len(stem(of)), _SHORTEST_ROOT)]
    return word.startswith(root) and len(word) <= len(of) + _LONGEST_ENDING
