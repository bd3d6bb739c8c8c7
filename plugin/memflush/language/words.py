"""Single words: as the flush's checks compare them, and as they stand between the things of a statement."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from memflush.language import any_of, filled, number_forms, word_set
from memflush.language.shape import Dates, Regex
from memflush.language.terms import CHINESE_FUNCTION_WORDS, FUNCTION_WORDS
from memflush.text import CJK

WORD = re.compile(rf"[{CJK}]|\d+|[^\W\d_{CJK}]+(?:['’][a-zA-Z]+)?")
JOINTS_IN_TEXT = re.compile(f"{CHINESE_FUNCTION_WORDS}|{any_of(lambda x: x.glued_joints)}")
"""The joints that are not one word between spaces."""

_JOINTS = FUNCTION_WORDS | word_set(lambda x: x.joints)
_JOINT_FORM = re.compile(any_of(lambda x: x.joint_forms))
_TIMES = word_set(lambda x: x.times)
_EMPTY_WORDS = word_set(lambda x: x.empty_words)
_NEGATIONS = word_set(lambda x: x.negations)
_NUMBERS = {form: str(value) for form, value in number_forms(lambda x: x.values.numerals)}


def _days(dates: Dates) -> Regex:
    stems = "|".join(re.findall(r"(?:^|, )(\w+)", dates.months))
    return filled(dates.days, month=f"(?:{stems})", weekday=f"(?:{dates.weekdays.replace(', ', '|')})")


DATE = re.compile(
    r"(?<!\d)\d{4}-\d\d-\d\d|(?<!\d)\d\d?[./]\d\d?[./]\d{4}|" + any_of(lambda x: _days(x.dates)),
    re.IGNORECASE,
)
"""A day, written out or relative. Models rightly turn one form into the other."""


@lru_cache(maxsize=20_000)
def canonical(word: str) -> str:
    """One spelling for a word: lower case, no apostrophe, and digits for a small number."""
    word = re.sub("['’]", "", unicodedata.normalize("NFKC", word).casefold()).replace("ё", "е")
    return (word.lstrip("0") or "0") if word.isdecimal() else _NUMBERS.get(word, word)


@lru_cache(maxsize=20_000)
def unaccented(word: str) -> str:
    letters = unicodedata.normalize("NFD", word.replace("đ", "d"))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def words(text: str) -> list[str]:
    return [canonical(word) for word in WORD.findall(text)]


def telling(said: Iterable[str]) -> list[str]:
    """The words whose sharing ties two texts together."""
    long_enough = (word for word in said if len(word.encode()) > 2 or word.isdecimal())
    return [word for word in long_enough if unaccented(word) not in _EMPTY_WORDS]


def is_negation(word: str) -> bool:
    return word in _NEGATIONS


def is_time(word: str) -> bool:
    """All sorts of things happen on a Friday, so it ties nothing together."""
    return word.casefold().removesuffix("s") in _TIMES


def is_joint(word: str) -> bool:
    return word.casefold() in _JOINTS or _JOINT_FORM.fullmatch(word) is not None


def lower(text: str) -> str:
    """Lower case that keeps its accents. Each character keeps its offset."""
    return text.replace("İ", "I").lower().replace("ё", "е").replace("’", "'")
