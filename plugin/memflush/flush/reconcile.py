"""Whether an item only repeats a note. In doubt it does not: a duplicate is cheaper than a loss."""

import re

from memflush.language import any_of, word_set
from memflush.language.words import WORD, canonical, is_negation

# Signs carry meaning where they touch a word or compare: C++ is not C#, and -5 is not 5.
_TOKEN = re.compile(rf"(?<![\w-])-(?=\d)|\d+(?:[.,:]\d+)*|{WORD.pattern}|[<>≤≥%$€£¥₽₫]|(?<=[\w+])[+#]")
_CLAUSE_END = re.compile(r"[.!?;:](?:\s+|$)|[。！？；：\n]| [—–-] ")
_FILLER = word_set(lambda x: x.filler)
_CONDITIONS = word_set(lambda x: x.conditions)
_DETAILS = re.compile(any_of(lambda x: f"{x.wording.why}|{x.wording.owner}"))


def repeats(text: str, known: str) -> bool:
    """Whether `known`, or a run of its clauses, has the same words in the same order.

    Case, punctuation, articles and plural endings may differ. A number, a name or a negation cannot.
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
    """A looser test, for two items that rest on the same message: `known` has every word of the text."""
    new, old = signature(text), signature(statement_of(known))
    return set(new) <= set(old) and sum(map(is_negation, new)) == sum(map(is_negation, old))


def statement_of(text: str) -> str:
    """An item's text without its reason and owner."""
    return _DETAILS.split(text)[0]


def _turns_what_follows(clause: list[str]) -> bool:
    """As the label does in "Never: deploy on Fridays"."""
    return len(clause) <= 3 and any(is_negation(word) or word in _CONDITIONS for word in clause)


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
