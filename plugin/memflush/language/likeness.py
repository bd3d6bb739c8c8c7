"""Words that a reader would take for the same, though they are inflected, spaced or accented otherwise."""

import re
from collections.abc import Callable, Iterable

from memflush.language.needles import as_seen
from memflush.language.terms import fold, stem
from memflush.text import CJK

_LETTER = rf"[^\W\d_{CJK}]"
_PIECE = re.compile(rf"{_LETTER}+|\w")
_SHORTEST_ROOT = 4
_LONGEST_ENDING = 3


def resembling(texts: Iterable[str]) -> Callable[[str], bool]:
    """Tells whether a text has any of these in it: "Иван Петров" in "Ивану Петрову", 0171 in "01 71"."""
    patterns = (r"\W{0,3}".join(map(_forms_of, _PIECE.findall(_bare(text)))) for text in texts)
    sought = re.compile("|".join(filter(None, patterns)))
    return lambda text: bool(sought.pattern and sought.search(_bare(text)))


def _bare(text: str) -> str:
    return fold(as_seen(text))


def _forms_of(piece: str) -> str:
    if not re.match(_LETTER, piece):
        return piece
    if len(piece) < _SHORTEST_ROOT:
        return rf"(?<!{_LETTER}){piece}(?!{_LETTER})"
    root = piece[: max(len(stem(piece)), _SHORTEST_ROOT)]
    longest = len(piece) - len(root) + _LONGEST_ENDING
    return rf"(?<!{_LETTER}){root}{_LETTER}{{0,{longest}}}(?!{_LETTER})"
