"""Whether the English models will do for a text, or for a body of notes."""

import re
from collections.abc import Sequence

from memflush.language import english
from memflush.models.encoders.catalog import ENGLISH, MULTILINGUAL

_LETTERS = re.compile(r"[^\W\d_]")
_PROSE = re.compile(r"(?:\b[^\W\d_]+,? ){8}")
_ENGLISH_WORD = re.compile(rf"\b(?:{english.ENGLISH.commonest})\b", re.IGNORECASE)

_FOREIGN_LETTERS = 0.12
"""Vietnamese has twice this share of letters outside ASCII, and English with a café in it has less."""
_FOREIGN_PASSAGES = 0.05
_UNENGLISH_PROSE = 0.4


def is_foreign_script(text: str) -> bool:
    letters = _LETTERS.findall(text)
    return sum(not letter.isascii() for letter in letters) > max(_FOREIGN_LETTERS * len(letters), 1)


def model_set_for(passages: Sequence[str]) -> str:
    """The multilingual models read English too, less well, so a small share of another language decides."""
    prose = [passage for passage in passages if _PROSE.search(passage)]
    in_other_script = sum(map(is_foreign_script, passages)) > _FOREIGN_PASSAGES * len(passages)
    in_other_words = sum(not _ENGLISH_WORD.search(text) for text in prose) > _UNENGLISH_PROSE * len(prose)
    return MULTILINGUAL if in_other_script or in_other_words else ENGLISH
