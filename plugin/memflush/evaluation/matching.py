"""When a written item counts as a labelled one. The rule compares words, and understands nothing."""

from dataclasses import dataclass

from memflush.language.terms import FUNCTION_WORDS, fold, terms_of, tokens_of

_SHARE_AT_SOURCE = 1 / 3
_SHARE_ELSEWHERE = 2 / 3
_FEWEST_ELSEWHERE = 3


@dataclass(frozen=True)
class Written:
    text: str
    line: int
    """Where in the transcript its quote stands."""


@dataclass(frozen=True)
class Needle:
    """A label that names what any right item must hold."""

    kind: str
    text: str
    spellings: tuple[str, ...]

    def is_met_by(self, item: Written) -> bool:
        return any(letters(spelling) in letters(item.text) for spelling in self.spellings)


@dataclass(frozen=True)
class Summary:
    """A label in an annotator's own words, with the lines that it sums up."""

    kind: str
    text: str
    lines: frozenset[int]

    def is_met_by(self, item: Written) -> bool:
        wanted = _subject_of(self.text)
        shared = len(wanted & _subject_of(item.text))
        # The line alone is too little: one turn of a meeting may settle several things.
        if item.line in self.lines:
            return shared >= max(_SHARE_AT_SOURCE * len(wanted), 1)
        return shared >= max(_SHARE_ELSEWHERE * len(wanted), _FEWEST_ELSEWHERE)


Label = Needle | Summary


def letters(text: str) -> str:
    return "".join(filter(str.isalnum, fold(text)))


def _subject_of(text: str) -> set[str]:
    # AMI's transcripts spell LCD as L_C_D_, and its summaries do not.
    tokens = tokens_of(text.replace("_", "").casefold())
    return set(terms_of(" ".join(token for token in tokens if token not in FUNCTION_WORDS))[0])
