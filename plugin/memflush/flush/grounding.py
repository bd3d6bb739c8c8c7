"""Whether an item's text says what its source says. A true quote does not make the text beside it true."""

import re
from collections.abc import Iterable

from rapidfuzz import fuzz, process

from memflush.flush.quotes import Support
from memflush.language import language_of
from memflush.language.words import DATE, WORD, canonical, is_negation, unaccented, word_set, words

_SAME_WORD = 75
_STEM = 4
_TIME_OR_ROUND_NUMBER = re.compile(r"\b\d\d?:\d\d\b|\b(?:19|20)\d\d\b|\b\d[\d,. ]*00\b")
_EMPTY_WORDS = word_set(
    "the and for with that this from are was were will has have had not but all any "
    "its their they you your should must use uses used user users assistant want "
    "wants prefer prefers decided decision always never это что для как при "
    "пользователь решено решили 的 了 是 用 户 在 nguoi dung cua khong"
)


class Vocabulary:
    """The words of everything that the model was shown."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._words = {unaccented(word) for text in texts for word in words(text)}
        self._stems = {word[:_STEM] for word in self._words if not word.isdecimal()}

    def has(self, word: str) -> bool:
        """A number must be there as it is. A word may be inflected, or mistyped."""
        word = unaccented(word)
        if word in self._words or word.isdecimal():
            return word in self._words
        return word[:_STEM] in self._stems or bool(
            process.extractOne(word, self._words, scorer=fuzz.ratio, score_cutoff=_SAME_WORD)
        )


def is_unrelated(text: str, support: Support, nearby: Vocabulary) -> bool:
    """Whether the text has nothing in common with the exchange that its quote comes from."""
    if language_of(text) != language_of(support.message.text):
        return False  # a translation shares no words, and cannot be judged here
    telling = _telling_words(text)
    return len(telling) > 1 and not any(map(nearby.has, telling))


def leans_on(text: str, sources: Iterable[str], *, rather_than: Iterable[str]) -> bool:
    """Whether most of the text's words are in the sources, and not in the other texts."""
    theirs, others = Vocabulary(sources), Vocabulary(rather_than)
    telling = _telling_words(text)
    return 2 * sum(theirs.has(word) and not others.has(word) for word in telling) > len(telling)


def touches(text: str, other: str) -> bool:
    """Whether two texts share a telling word."""
    return not set(_telling_words(text)).isdisjoint(_telling_words(other))


def adds_particulars(text: str, known: str) -> bool:
    """Whether the text has a number or a name that `known` has not."""
    vocabulary = Vocabulary([known])
    particulars = (w for w in WORD.findall(DATE.sub(" ", text))[1:] if w.isdecimal() or w[0].isupper())
    return not all(vocabulary.has(canonical(word)) for word in particulars)


def strays(text: str, quote: str, support: Support, shown: Vocabulary) -> bool:
    """Whether the text has a number, or a misquoted word or negation, that nobody said."""
    plain = DATE.sub(" ", text)
    numbers = [word for word in words(_TIME_OR_ROUND_NUMBER.sub(" ", plain)) if word.isdecimal()]
    if any(len(number) > 2 and not shown.has(number) for number in numbers):
        return True
    if support.is_exact:
        return False
    quoted, said = words(DATE.sub(" ", quote)), words(support.sentence)
    if _negated(quoted) not in (_negated(said), _negated(words(support.passage))):
        return True
    source = Vocabulary([support.message.text])
    has_number = any(word.isdecimal() for word in words(support.passage))
    return any(
        not (source.has(word) if word.isdecimal() else shown.has(word))
        for word in set(_telling_words(plain)).intersection(quoted)
        if has_number or not word.isdecimal()
    )


def _negated(sentence: list[str]) -> bool:
    return any(map(is_negation, sentence))


def _telling_words(text: str) -> list[str]:
    telling = (word for word in words(text) if len(word.encode()) > 2 or word.isdecimal())
    return [word for word in telling if unaccented(word) not in _EMPTY_WORDS]
