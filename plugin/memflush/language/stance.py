"""How a thing is said: denied, supposed, offered, accepted or refused."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto

from memflush.language import UNSPACED_LETTERS, any_of, word_set
from memflush.language.phrases import is_chatter, is_small_talk, plain
from memflush.language.shape import Regex, Stances
from memflush.language.terms import FUNCTION_WORDS
from memflush.language.words import is_negation, lower, telling, words
from memflush.text import is_question


def _cue(pick: Callable[[Stances], Regex]) -> re.Pattern[str]:
    """Whole words. `\\b` would not do: it sees no edge between a Latin word and a Chinese one."""
    letter = rf"[^\W_{UNSPACED_LETTERS}]"
    spaced = any_of(lambda x: pick(x.stances) if x.is_spaced else "")
    unspaced = any_of(lambda x: "" if x.is_spaced else pick(x.stances))
    whole = rf"(?:(?<!{letter})|(?='))(?:{spaced})(?!{letter})"
    return re.compile("|".join(filter(None, [whole, unspaced])))


_CLAUSE_OPENER = _cue(lambda s: s.clause_openers)
_CLAUSE_END = re.compile(
    rf"[.,:;!?]+(?:\s|$)|[，。；：！？、\n()]| [—–-] |(?<=[{UNSPACED_LETTERS}]) (?=[{UNSPACED_LETTERS}])"
)
_NO_DENIAL = _cue(lambda s: s.no_denials)
_SOFT_DENIAL = _cue(lambda s: s.soft_denials)
_SUPPOSITION = _cue(lambda s: s.suppositions)
_HEDGE = _cue(lambda s: s.hedges)
_OFFER = _cue(lambda s: s.offers)
_ACCEPTANCE = _cue(lambda s: s.acceptances)
_REFUSAL = _cue(lambda s: s.refusals)
_LIMIT = _cue(lambda s: s.limits)
_DEFERRAL = _cue(lambda s: s.deferrals)
_CORRECTION = _cue(lambda s: s.corrections)
_CHANGE = _cue(lambda s: s.changes)
_RETURN = _cue(lambda s: s.returns)
_ASIDE = _cue(lambda s: s.asides)
_AUXILIARIES = FUNCTION_WORDS | word_set(lambda x: x.stances.auxiliaries)
_DENIED_WORDS = 3


@dataclass(frozen=True)
class Clause:
    text: str
    words: tuple[str, ...]
    """Those that say what it is about."""
    negations: int
    denied: tuple[str, ...]
    """The first of them after a negation, or else the last before it."""


class Reaction(Enum):
    ACCEPTS = auto()
    REFUSES = auto()
    WAVERS = auto()
    """It speaks of the proposal, and holds back."""
    NEITHER = auto()


def clauses_of(text: str) -> list[Clause]:
    parts = (part for stretch in _CLAUSE_END.split(text) for part in _split_at_openers(stretch))
    return [_clause(part) for part in parts if words(part)]


def is_negated(text: str) -> bool:
    return any(map(is_negation, _words_that_count(text)))


def denies_softly(text: str, unlike: str = "") -> bool:
    """Whether it has a word that can retell a negation, as "at most" does, and the other text has not."""
    theirs = _stems(unlike)
    return any(not _stems(cue[0]) <= theirs for cue in _SOFT_DENIAL.finditer(lower(text)))


def supposes(text: str, before: int) -> bool:
    """Whether a supposition opens before that place in the text."""
    found = _SUPPOSITION.search(lower(text))
    return found is not None and found.start() < before


def hedges(text: str) -> bool:
    return _HEDGE.search(lower(text)) is not None or supposes(text, len(text))


def offers(text: str) -> bool:
    return is_question(text) or _OFFER.search(lower(text)) is not None


def sets_a_limit(text: str) -> bool:
    return _LIMIT.search(lower(text)) is not None


def puts_off(text: str) -> bool:
    """For good, or for now."""
    return any(cue.search(lower(text)) for cue in (_REFUSAL, _DEFERRAL))


def is_bare_no(clause: Clause) -> bool:
    """It names nothing, so it denies what came before it: "absolutely not"."""
    return bool(clause.negations) and (not clause.words or is_chatter(clause.text))


def corrects(text: str) -> bool:
    return _CORRECTION.search(lower(text)) is not None


def goes_back(text: str) -> bool:
    return _RETURN.search(lower(text)) is not None


def tells_of_change(text: str) -> bool:
    return _CHANGE.search(lower(text)) is not None


def reaction_in(reply: str) -> Reaction:
    """What the opening of a reply makes of a proposal. "Ok, but no" refuses, and "ok so, about…" moves on."""
    if _ASIDE.match(lower(reply).lstrip()):
        return Reaction.NEITHER
    reaction = Reaction.NEITHER if words(reply) else Reaction.ACCEPTS
    for at, clause in enumerate(clauses_of(reply)):
        text = lower(clause.text).strip()
        is_bare = is_small_talk(text) or is_chatter(text)
        if (is_bare or not at) and (clause.negations or _REFUSAL.match(text)):
            # "Ok no rush" and "好别发太多" accept, and add a wish.
            return Reaction.ACCEPTS if _ACCEPTANCE.match(text) and not is_bare else Reaction.REFUSES
        if _ACCEPTANCE.match(text) or (is_bare and _ACCEPTANCE.search(text)):
            reaction = Reaction.ACCEPTS
        if not is_bare:
            break
    return reaction


def _stems(text: str) -> set[str]:
    return {word[:4] for word in words(plain(text))}


def _split_at_openers(text: str) -> list[str]:
    starts = [0, *(match.start() for match in _CLAUSE_OPENER.finditer(lower(text)))]
    return [text[start:end] for start, end in zip(starts, [*starts[1:], len(text)], strict=True)]


def _clause(text: str) -> Clause:
    said = _words_that_count(text)
    negations = [at for at, word in enumerate(said) if is_negation(word)]
    denied: tuple[str, ...] = ()
    if negations:
        denied = _subject(said[negations[0] :])[:_DENIED_WORDS] or _subject(said)[-_DENIED_WORDS:]
    return Clause(text, _subject(said), len(negations), denied)


def _subject(said: list[str]) -> tuple[str, ...]:
    return tuple(word for word in telling(said) if not (word in _AUXILIARIES or is_negation(word)))


def _words_that_count(text: str) -> list[str]:
    return words(_NO_DENIAL.sub(" ", lower(text)))
