"""Each language is one file of data. To add one, write a `Language` and list it here."""

import re
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal

from memflush.language.chinese import CHINESE
from memflush.language.english import ENGLISH
from memflush.language.russian import RUSSIAN
from memflush.language.shape import Language, Regex, Words
from memflush.language.vietnamese import VIETNAMESE

LANGUAGES = (ENGLISH, CHINESE, RUSSIAN, VIETNAMESE)

SPACED_LETTERS = "".join(language.alphabet for language in LANGUAGES if language.is_spaced)
UNSPACED_LETTERS = "".join(language.alphabet for language in LANGUAGES if not language.is_spaced)
_NEIGHBOURS = frozenset(ENGLISH.neighbours.split())
_CLAUSE_END = re.compile("[,，]| [—–-] ")
_OWN_LETTERS = {
    language.code: re.compile(language.own_letter) for language in LANGUAGES if language.own_letter
}


def language_of(text: str) -> str:
    """The code of the language that a text is in. Code and names in Latin letters do not sway it."""
    counts = {code: len(letter.findall(text)) for code, letter in _OWN_LETTERS.items()}
    likeliest = max(counts, key=lambda code: counts[code])
    return likeliest if counts[likeliest] * 25 > len(text) else ENGLISH.code


def tongue_of(text: str) -> str:
    """Like `language_of`, but empty if a clause is in a language that is none of ours."""
    code = language_of(text)
    return "" if code == ENGLISH.code and "" in _tongues_of_latin_clauses(text) else code


def tongues_in(text: str) -> set[str]:
    """Also that of one clause, which may have been meant for someone else."""
    return {tongue_of(text), *_tongues_of_latin_clauses(text)}


def _tongues_of_latin_clauses(text: str) -> Iterator[str]:
    """Their commonest words give them away. Names and code have none."""
    for clause in _CLAUSE_END.split(text.lower()):
        said = re.findall(r"\w+", clause) if language_of(clause) == ENGLISH.code else []
        english = sum(bool(re.fullmatch(ENGLISH.commonest, word)) for word in said)
        others = sum(word in _NEIGHBOURS for word in said)
        if max(english, others) > 1:
            yield "" if others > english else ENGLISH.code


def word_set(pick: Callable[[Language], Words]) -> frozenset[str]:
    """One field's words in all languages."""
    return frozenset(word for language in LANGUAGES for word in pick(language).split())


def number_forms(pick: Callable[[Language], Words]) -> list[tuple[str, Decimal]]:
    """One table of `value=form|form` in all languages."""
    rows = (row.split("=") for row in sorted(word_set(pick)))
    return [(form, Decimal(value)) for value, forms in rows for form in forms.split("|")]


def any_of(pick: Callable[[Language], Regex], languages: Iterable[Language] = LANGUAGES) -> Regex:
    """One field's alternatives in all languages, with no brackets around them."""
    return "|".join(filter(None, map(pick, languages)))


def any_whole(pick: Callable[[Language], Regex]) -> Regex:
    """The same, as whole words in the languages that have spaces."""
    return any_of(lambda x: rf"\b(?:{pick(x)})\b" if x.is_spaced and pick(x) else pick(x))


def filled(pattern: Regex, **parts: Regex) -> Regex:
    """With each `<name>` replaced by the part of that name."""
    return re.sub(r"(?<!\?P)<(\w+)>", lambda slot: parts[slot[1]], pattern)
