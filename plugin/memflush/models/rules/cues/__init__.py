"""The wording that tells what a sentence does. Each language has one file of it, and no logic."""

import re
from functools import cache

from memflush.language import language_of
from memflush.language.phrases import plain
from memflush.models.rules.cues import chinese, english, russian, vietnamese
from memflush.models.rules.cues.cue import Cue, compile_phrases

__all__ = ["Cue", "Lexicon", "lexicon_for"]

_PHRASES = {"en": english.CUES, "zh": chinese.CUES, "ru": russian.CUES, "vi": vietnamese.CUES}
_UNACCENTED_VIETNAMESE = frozenset(vietnamese.COMMON_WORDS.split())
_SPACE_AS_COMMA = re.compile(r"(?<=[\u4e00-\u9fff]) (?=[\u4e00-\u9fff])")
_SAME_LETTER = str.maketrans("ё’İ", "е'I")


class Lexicon:
    """The cues of one language."""

    def __init__(self, language: str, *, accents: bool = True) -> None:
        self._accents = accents
        phrases = {cue: self._fold(listed) for cue, listed in _PHRASES[language].items()}
        self._patterns = {
            cue: compile_phrases(listed, fillers=phrases[Cue.FILLER], spaced=language != "zh")
            for cue, listed in phrases.items()
        }

    def cues(self, text: str) -> frozenset[Cue]:
        folded = self._fold(text)
        return frozenset(cue for cue, pattern in self._patterns.items() if pattern.search(folded))

    def has(self, cue: Cue, text: str) -> bool:
        return bool(self._patterns[cue].search(self._fold(text)))

    def precedes(self, first: Cue, second: Cue, text: str) -> bool:
        folded = self._fold(text)
        later = self._patterns[second].search(folded)
        return bool(later and self._patterns[first].search(folded, 0, later.start()))

    def without(self, cue: Cue, text: str) -> str:
        return self._patterns[cue].sub(" ", self._fold(text))

    def _fold(self, text: str) -> str:
        text = _SPACE_AS_COMMA.sub("，", text)
        return text.translate(_SAME_LETTER).lower() if self._accents else plain(text)


def lexicon_for(text: str) -> Lexicon:
    sample = text[:2_000]
    language = language_of(sample)
    if language != "en" and language in _PHRASES:
        return _lexicon(language, accents=True)
    # Accents tell đừng (don't) from dùng (use), so they are ignored only where the writer left them out.
    words = re.findall(r"\w+", plain(sample))
    if sum(word in _UNACCENTED_VIETNAMESE for word in words) * 5 > len(words):
        return _lexicon("vi", accents=len(re.findall("[À-ỹ]", sample)) * 4 > len(words))
    return _lexicon("en", accents=True)


@cache
def _lexicon(language: str, *, accents: bool) -> Lexicon:
    return Lexicon(language, accents=accents)
