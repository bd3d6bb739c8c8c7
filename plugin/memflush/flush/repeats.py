"""Whether an item only repeats a note. In doubt it does not: a duplicate is cheaper than a loss."""

import re

from memflush.language import any_of, word_set
from memflush.language.words import WORD, canonical, is_negation

# Signs carry meaning where they touch a word or compare: C++ is not C#, and -5 is not 5.
_TOKEN = re.compile(rf"(?<![\w-])-(?=\d)|\d+(?:[.,:]\d+)*|{WORD.pattern}|[<>≤≥%$€£¥₽₫?？]|(?<=[\w+])[+#]")
_CLAUSE_END = re.compile(r"[.!;:](?:\s+|$)|[。！；：\n]| [—–-] |(?<=\?)\s+|(?<=？)")
_FILLER = word_set(lambda x: x.filler)
_CONDITIONS = word_set(lambda x: x.conditions)
_DETAILS = re.compile(any_of(lambda x: f"{x.wording.why}|{x.wording.owner}"))


def repeats(text: str, known: str) -> bool:
    """Whether `known`, or a run of its clauses, has the same words in the same order.

    Case, punctuation, articles and plural endings may differ. A number, a name, a negation or a
    question mark cannot.
    """
    wanted = signature(text)
    clauses = [signature(clause) for clause in _CLAUSE_END.split(known)]
    for first in range(len(clauses)):
        run: list[str] = []
        for clause in clauses[first:]:
            run += clause
            if run == wanted:
                return not (first and _turns_what_follows(clauses[first - 1]))
            if run != wanted[: len(run)]:
                break
    return False


def rewords(text: str, known: str) -> bool:
    """A looser test, for two items that rest on the same message: `known` has the text's words, in order."""
    new, old = signature(text), signature(statement_of(known))
    remaining = iter(old)
    return all(word in remaining for word in new) and _turns(new) == _turns(old)


def statement_of(text: str) -> str:
    """An item's text without its reason and owner."""
    return _DETAILS.split(text)[0]


def _turns(said: list[str]) -> int:
    return sum(is_negation(word) or word == "?" or word in _CONDITIONS for word in said)


def _turns_what_follows(clause: list[str]) -> bool:
    """As the label does in "Never: deploy on Fridays"."""
    return (len(clause) <= 3 and any(map(is_negation, clause))) or not _CONDITIONS.isdisjoint(clause)


def signature(text: str) -> list[str]:
    """The words that carry a text's meaning, in order, each in one spelling."""
    tokens = _TOKEN.findall(text[:1].lower() + text[1:])
    # "A" in the middle of a sentence is a name, as in "plan A".
    kept = [t for at, t in enumerate(tokens) if canonical(t) not in _FILLER or (at and t[0].isupper())]
    return [canonical(_singular(token)) for token in kept]


def _singular(token: str) -> str:
    return (
        token[:-1] if token.isascii() and token.islower() and len(token) > 3 and token[-1] == "s" else token
    )
