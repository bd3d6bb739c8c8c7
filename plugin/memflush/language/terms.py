"""Text to the terms that are indexed and searched for. No step needs to know the text's language."""

import re
import threading
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

import Stemmer

from memflush.language import LANGUAGES, any_of, word_set
from memflush.language.english import ENGLISH
from memflush.text import CJK

FUNCTION_WORDS = word_set(lambda x: x.function_words)
"""They say nothing of a query's subject. They are indexed, for queries that hold nothing else."""

CHINESE_FUNCTION_WORDS = any_of(lambda x: x.glued_function_words)
"""The same where there are no spaces, as a pattern."""

_BASE_FORMS = {
    form: base
    for base, _, forms in (entry.partition(":") for entry in word_set(lambda x: x.irregular))
    for form in forms.split(",")
}
"""What a stemmer cannot know. "What did she buy?" is answered with "bought"."""

_LONGEST_TERM = 128
# Thai, Lao, Burmese and Khmer, without their digits and punctuation. They have no spaces either.
_SOUTHEAST_ASIAN = (
    "\u0e01-\u0e3a\u0e40-\u0e4e\u0e81-\u0ece\u0edc-\u0edf\u1000-\u103f\u1050-\u108f\u1780-\u17d3"
)
# Python's \w leaves out combining marks: stress accents, and the vowels of Indic scripts.
_LETTER = rf"(?:[^\W_{CJK}{_SOUTHEAST_ASIAN}]|[\u0300-\u036f\u0900-\u0963\u0971-\u0dff])"
_TOKEN = re.compile(
    rf"(?:(?=\w)[{CJK}])+|[{_SOUTHEAST_ASIAN}]+|{_LETTER}+(?:[-_./:@]{{1,3}}{_LETTER}+)*(?:\+\+|#)?"
)
_UNSPACED = re.compile(f"[{CJK}]")
_UNSPACED_SOUNDS = re.compile(f"[{_SOUTHEAST_ASIAN}]")
_CHARACTER = re.compile(r".\W*")
"""Of such a run: a letter with the vowel signs and tone marks that sit on it."""
_WORD = re.compile(f"{_LETTER}+")
_HUMP = re.compile(
    r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=[A-Za-z]{2})(?=\d)|(?<=\d)(?=[A-Za-z]{2})"
)
_ACCENT = re.compile(r"(?<!и)[\u0300-\u036f]|\u0301")  # й is a letter of its own

_DEFAULT_STEMMER = Stemmer.Stemmer(ENGLISH.stemmer, 0)
_STEMMERS_BY_LETTER = {
    re.compile(f"[{x.alphabet}]"): Stemmer.Stemmer(x.stemmer, 0)
    for x in LANGUAGES
    if x.stemmer and x is not ENGLISH
}
_STEMMER_LOCK = threading.Lock()

WORD_WEIGHT = 1.0
_IDENTIFIER_WEIGHT = 2.0
HINT_WEIGHT = 0.5
"""One Chinese character of a word, or a word's accents: it adds to a match, and is none alone."""


def tokens_of(text: str) -> list[str]:
    """Words, whole identifiers, and runs of a script that has no spaces."""
    return _TOKEN.findall(unicodedata.normalize("NFKC", text))


def is_unspaced(token: str) -> bool:
    """Whether it is a run of characters that each mean something. A Thai letter is only a sound."""
    return bool(_UNSPACED.match(token))


def terms_of(text: str) -> tuple[list[str], list[str]]:
    """The terms of a text in reading order, and the further forms by which it can be found."""
    running: list[str] = []
    further: list[str] = []
    for token in tokens_of(text):
        parts, forms = analyse(token)
        running += parts
        further += forms
    return running, further


def all_terms(text: str) -> list[str]:
    running, further = terms_of(text)
    return running + further


@lru_cache(maxsize=20_000)
def analyse(token: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The parts of a token, and its other forms: whole, with accents, or as single characters."""
    if is_unspaced(token):
        return _in_pairs(token)
    if _UNSPACED_SOUNDS.match(token):
        pairs, letters = _in_pairs(token)
        return pairs, (token[:_LONGEST_TERM], *letters) if len(pairs) > 1 else letters
    parts = tuple(stem(part) for word in _WORD.findall(token) for part in _HUMP.split(word))
    forms = dict.fromkeys(form[:_LONGEST_TERM] for form in _exact_forms(token))
    return parts, tuple(form for form in forms if form not in parts)


def _in_pairs(run: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    characters = tuple(_CHARACTER.findall(run))
    pairs = tuple(first + second for first, second in pairwise(characters))
    return (pairs, characters) if pairs else ((run,), ())


def _exact_forms(token: str) -> Iterator[str]:
    if not _WORD.fullmatch(token):
        yield fold(token)
        # A file in a path, a host before its port.
        yield from (fold(piece) for piece in re.split("[/:@]+", token) if not _WORD.fullmatch(piece))
    for word in _WORD.findall(token):
        yield stem(word)
        lower = word.casefold()
        if fold(word) != lower and _stemmer_for(lower) is _DEFAULT_STEMMER:
            yield lower  # bán and bàn are two words to someone who types the accents


def fold(text: str) -> str:
    """Without case or accents."""
    bare = _ACCENT.sub("", unicodedata.normalize("NFD", text.casefold()))
    return unicodedata.normalize("NFC", bare).replace("đ", "d")


def stem(word: str) -> str:
    folded = fold(word)[:_LONGEST_TERM]
    with _STEMMER_LOCK:
        stemmer = _stemmer_for(folded)
        root = stemmer.stemWord(_BASE_FORMS.get(folded, folded))
        # The Russian one takes the end of "Петров" for an ending, and stops at that in "Петрову".
        return str(root if stemmer is _DEFAULT_STEMMER else stemmer.stemWord(root))


def _stemmer_for(word: str) -> Stemmer.Stemmer:
    return next((own for letter, own in _STEMMERS_BY_LETTER.items() if letter.search(word)), _DEFAULT_STEMMER)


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
    is_run = is_unspaced(token) or _UNSPACED_SOUNDS.match(token)
    is_identifier = not is_run and (len(parts) > 1 or token[-1] in "+#")
    for part in parts:
        yield (
            part,
            HINT_WEIGHT if is_identifier and (part in FUNCTION_WORDS or len(part) == 1) else WORD_WEIGHT,
        )
    for form in forms:
        yield form, _IDENTIFIER_WEIGHT if is_identifier else HINT_WEIGHT
