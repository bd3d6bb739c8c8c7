"""Finding words as a reader would see them, by their hash, since forgotten words cannot be kept."""

import hashlib
import html
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from memflush.text import CJK

Span = tuple[int, int]

SHORT_PHRASE = 4

_OPENING = 16
"""So many letters of a needle pick the places at which the whole is compared."""
_LETTER = re.compile(rf"[^\W_{CJK}]")
_LOOKALIKES = str.maketrans("‘’ʼ′“”„«»‐‑‒–—−ё", '\'\'\'\'"""""------е', "*_~`\\[]")
_PIECE = re.compile(r"(?P<plain>[A-Za-z0-9а-яА-Я一-鿿]+(?: [A-Za-z0-9а-яА-Я]+)*)|&#\d{1,7};|.", re.DOTALL)
_REFERENCE = re.compile(r"&#\d{1,7};")
_SPACES = re.compile(" {2,}")
_QUOTED_BREAK = re.compile(r"\n[ \t]*>[ \t>]*")
_ESCAPED_BREAK = re.compile(r"\\[nrt]")
_WIDE_BREAK = re.compile(rf"(?<=[{CJK}，、])\r?\n[ \t]*(?=[{CJK}])")


class _Folds(dict[int, str]):
    def __missing__(self, code: int) -> str:
        letter = chr(code)
        is_unseen = unicodedata.category(letter) == "Cf"
        plain = "" if is_unseen else unicodedata.normalize("NFKC", letter).casefold().translate(_LOOKALIKES)
        return self.setdefault(code, " " if letter.isspace() else plain)


_FOLDS = _Folds()


def as_seen(text: str) -> str:
    """Without case, emphasis and escapes, and with one kind of space, dash and quotation mark."""
    return _SPACES.sub(" ", _REFERENCE.sub(lambda match: html.unescape(match[0]), text).translate(_FOLDS))


def readings(text: str) -> set[str]:
    """Also as if it were not wrapped. All are as long.

    A quote's `>` and a line break that is escaped, as in JSON, are no part of a word. Chinese has no space.
    """
    flowing = _QUOTED_BREAK.sub(lambda part: part[0].replace(">", " "), text)
    flowing = _ESCAPED_BREAK.sub("  ", flowing)
    return {text, _WIDE_BREAK.sub(lambda part: "\N{WORD JOINER}" * len(part[0]), flowing)}


class Needle(NamedTuple):
    length: int
    opening: int
    """Sixteen bits, which say little of the words."""
    digest: str

    @classmethod
    def of(cls, words: str, salt: str) -> "Needle":
        seen = as_seen(words).strip()
        width = min(len(seen), _OPENING)
        return cls(len(seen), int(_openings(_codes(seen[:width]), width)[0]), _digest(seen, salt))


def find(needles: Sequence[Needle], salt: str, text: str) -> list[Span]:
    """Where in the text they stand. The time is linear in its length."""
    if not (needles and text):
        return []
    seen = as_seen(text)
    codes, found = _codes(seen), []
    for width in {min(needle.length, _OPENING) for needle in needles if needle.length <= len(seen)}:
        alike = [needle for needle in needles if min(needle.length, _OPENING) == width]
        openings = _openings(codes, width)
        for at in np.flatnonzero(np.isin(openings, [needle.opening for needle in alike])).tolist():
            found += [
                (at, at + needle.length)
                for needle in alike
                if needle.opening == openings[at]
                and needle.digest == _digest(seen[at : at + needle.length], salt)
            ]
    places = list(_places(text)) if found else []
    return sorted((places[start][0], places[end - 1][1]) for start, end in found)


def is_distinct(text: str, span: Span, short: int = SHORT_PHRASE) -> bool:
    """A phrase of up to `short` letters must be a whole word, and one of several words must begin with one.

    "Ann" is not in "planning", nor "Ann Lee" in "Joann Leeds". The end is free, for "Петров" in "Петрову".
    """
    start, end = span
    edges = [text[start - 1 : start + 1] if start else "", text[end - 1 : end + 1]]
    starts_within, ends_within = (len(edge) == 2 and all(map(_LETTER.match, edge)) for edge in edges)
    if end - start <= short:
        return not (starts_within or ends_within)
    return not (starts_within and len(text[start:end].split()) > 1)


def replaced(text: str, spans: Iterable[Span], gap: str) -> str:
    """Spans that overlap make one gap. The lines stay as many."""
    pieces, done = [], 0
    for start, end in sorted(spans):
        if start >= done:
            pieces += [text[done:start], gap]
        pieces.append("\n" * text.count("\n", max(start, done), end))
        done = max(done, end)
    return "".join([*pieces, text[done:]])


def _places(text: str) -> Iterator[Span]:
    """For each letter of `as_seen(text)`, where it comes from."""
    previous = ""
    for piece in _PIECE.finditer(text):
        if piece["plain"]:  # most of any text, and letter for letter as it is seen
            yield from pairwise(range(piece.start(), piece.end() + 1))
            previous = ""
            continue
        for letter in html.unescape(piece[0]).translate(_FOLDS):
            if letter != " " or previous != " ":
                yield piece.span()
            previous = letter


def _codes(seen: str) -> np.ndarray:
    return np.frombuffer(seen.encode("utf-32-le", "surrogatepass"), "<u4")


def _openings(codes: np.ndarray, width: int) -> np.ndarray:
    """A hash of each run of `width` letters. Receipts hold these, so the arithmetic can never change."""
    hashes = np.zeros(len(codes) - width + 1, np.uint32)
    for offset in range(width):
        hashes = (hashes + codes[offset : offset + len(hashes)]) * np.uint32(2_654_435_761)
    return hashes >> 16


def _digest(seen: str, salt: str) -> str:
    return hashlib.blake2b(f"{salt}{seen}".encode("utf-8", "surrogatepass"), digest_size=6).hexdigest()
