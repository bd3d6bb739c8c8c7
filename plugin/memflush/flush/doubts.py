"""Whether an item says what its source says. A true quote does not make the text beside it true.

These rules compare words, and each speaks only on evidence: an item that is retold in other words passes.
"""

from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass
from datetime import date
from itertools import permutations, product

from memflush.flush.support import Support, Vocabulary
from memflush.language import stance, tongue_of, tongues_in
from memflush.language.stance import Clause, clauses_of
from memflush.language.values import (
    Mention,
    Value,
    capitalised_in,
    kin_in,
    mentions_in,
    names_in,
    numbers_in,
    units_in,
    values_in,
)
from memflush.language.words import DATE, telling, words
from memflush.models.proposal import Proposal
from memflush.notes.item import Kind

SUPPOSED = "it was only supposed, and the model stated it"

_MOSTLY = 2 / 3
_STEM = 4


@dataclass(frozen=True)
class Grounds:
    """What an item rests on, and what else the model may have drawn from."""

    support: Support
    day: date
    exchange: Sequence[str]
    """The quote's message, and those around it."""
    answered: str
    """The assistant's last, if the words are the user's."""
    reply: str
    """The user's, if the words are the assistant's."""
    shown: Vocabulary
    shown_names: Callable[[], Set[str]]
    shown_values: Callable[[], Set[Value]]


def doubt_about(proposal: Proposal, grounds: Grounds) -> str | None:
    """Why the item may not be what was said."""
    support, text = grounds.support, proposal.text
    if words(text) == words(support.sentence) and not proposal.why:
        return None
    if support.is_loose and tongues_in(support.passage) - {tongue_of(text), tongue_of(proposal.quote)}:
        return "the quote was translated"
    if unsaid := _unsaid_value(f"{text} | {proposal.why}", grounds):
        return f"the source does not give {unsaid.text}"
    if _changes_unit(text, grounds):
        return "the source gives this in another unit"
    if not support.is_exact and _misquotes(text, proposal.quote, grounds):
        return "the quote has words that nobody said"
    if proposal.kind is Kind.OPEN_QUESTION:
        return None  # it asserts nothing
    if _drops_negation(text, support):
        return "the source denies this"
    if _adds_negation(text, grounds):
        return "the source does not deny this"
    if _swaps_names(text, grounds) or _borrows_a_person(text, grounds):
        return "the source says this of someone else"
    if stance.supposes(support.sentence, before=support.end_in_sentence) and not stance.hedges(text):
        return SUPPOSED
    return None


def _unsaid_value(text: str, grounds: Grounds) -> Mention | None:
    """A number or day that nobody gave, or that stands in the place of the one in the quote."""
    support, day = grounds.support, grounds.day
    claims = mentions_in(text, day)
    if not claims:
        return None
    at_hand = values_in(support.surroundings, day)
    quoted, claimed = mentions_in(support.passage, day), {value for each in claims for value in each.readings}
    # A number that points into the assistant's message, as "take 2" does, is no value of its own.
    quoted = [said for said in quoted if said.is_day or not said.readings & values_in(grounds.answered, day)]
    for claim in (claim for claim in claims if not claim.readings & at_hand):
        alike = [said for said in quoted if said.is_day == claim.is_day]
        if alike and not any(said.readings & claimed for said in alike):
            return claim
        if claim.is_exact and not claim.readings & grounds.shown_values():
            return claim
    return None


def _changes_unit(text: str, grounds: Grounds) -> bool:
    """The same numbers, and a week for a night or GB for MB."""
    support, day = grounds.support, grounds.day
    ours, quoted, around = (units_in(said, day) for said in (text, support.passage, support.surroundings))
    is_changed = any(new - near and old - new for new, old, near in zip(ours, quoted, around, strict=True))
    return is_changed and bool(numbers_in(text)) and numbers_in(text) == numbers_in(support.passage)


def is_overruled(text: str, support: Support, later: str, *, is_next: bool = False) -> bool:
    """Whether later words take back the item's number, and give another of its size.

    They must name the subject again, unless they are the very next, and open as "wait no, 340" does.
    """
    if not stance.corrects(later):
        return False
    claimed = numbers_in(text)
    old, new = claimed & numbers_in(support.passage), numbers_in(later) - claimed
    subject = [
        word for clause in clauses_of(support.passage) for word in clause.words if not word.isdecimal()
    ]
    is_prompt = is_next and any(stance.corrects(clause.text) for clause in clauses_of(later)[:1])
    is_on_subject = is_prompt or Vocabulary([later]).share_of(subject) > 0
    return is_on_subject and any(before / 4 < after < before * 4 for before, after in product(old, new))


def _misquotes(text: str, quote: str, grounds: Grounds) -> bool:
    """Whether the item is built on the very words in which its quote departs from the source."""
    said = [word for word in telling(words(DATE.sub(" ", text))) if not word.isdecimal()]
    unheard = [word for word in said if not grounds.shown.has(word)]
    quoted = words(quote)
    return any(word in quoted for word in unheard) or (
        grounds.support.is_loose and 2 * len(unheard) > len(said)
    )


def _drops_negation(text: str, support: Support) -> bool:
    negations = sum(claim.negations for claim in clauses_of(text))
    clauses, quoted, item = clauses_of(support.sentence), Vocabulary([support.passage]), Vocabulary([text])
    affirmed = Vocabulary(clause.text for clause in clauses if not clause.negations)
    return any(
        item.share_of(clause.denied) >= _MOSTLY
        and any(item.has(word) and quoted.has(word) and not affirmed.has(word) for word in clause.denied)
        and not stance.denies_softly(text, unlike=clause.text)
        for clause in clauses
        if clause.negations > negations
    )


def _adds_negation(text: str, grounds: Grounds) -> bool:
    clauses = clauses_of(grounds.support.sentence)
    others = [clause for said in grounds.exchange for clause in clauses_of(said) if clause.negations]
    denied = Vocabulary(word for clause in others for word in clause.denied)
    # "Sundays? Never again" denies with a clause that names nothing.
    if stance.is_negated(grounds.reply) or any(
        (clause.negations or stance.denies_softly(clause.text)) and len(clause.words) < 2
        for clause in clauses_of(grounds.support.surroundings.partition(grounds.support.passage)[2])
    ):
        return False
    return any(
        Vocabulary([said.text]).share_of(claim.denied) >= _MOSTLY
        and denied.share_of(claim.denied) < _MOSTLY
        and not stance.denies_softly(said.text, unlike=text)
        for at, claim in enumerate(clauses_of(text))
        for said in clauses
        if claim.negations == 1 and not said.negations and not stance.sets_a_limit(claim.text)
        if not (at and claim.denied[:1] == claim.words[:1])  # as in "tea, not coffee"
    )


def _borrows_a_person(text: str, grounds: Grounds) -> bool:
    """The quote's people are all gone, and the item has someone whom the sentence does not name."""
    support, known = grounds.support, grounds.shown_names()
    names, kin = (
        capitalised_in(support.passage) & (known | names_in(support.sentence)),
        kin_in(support.passage),
    )
    if tongue_of(text) != tongue_of(support.sentence):
        return False  # a name is spelt anew
    if any(_is_in(name, text) for name in names) or not (names or (kin and not kin & kin_in(text))):
        return False
    borrowed = [name for name in capitalised_in(text) & known if not _is_in(name, support.sentence)]
    # "My brother" may be the Callum of "my brother Callum".
    clauses = [clause.text for said in grounds.exchange for clause in clauses_of(said)]
    introductions = " ".join(c for c in clauses if kin & kin_in(c) or any(_is_in(name, c) for name in names))
    return bool(kin_in(text) - kin_in(introductions)) or any(
        not _is_in(name, introductions) for name in borrowed
    )


def _swaps_names(text: str, grounds: Grounds) -> bool:
    """A name in a clause whose like, in the source, has another name."""
    sentence = grounds.support.sentence
    clauses, surely = clauses_of(sentence), {name for said in grounds.exchange for name in names_in(said)}
    in_both = capitalised_in(text) & capitalised_in(sentence)
    for one, other in permutations(sorted(in_both), 2):
        now, then = ([_word_after(name, said) for name in (one, other)] for said in (text, sentence))
        if all(now) and now != then and now == then[::-1]:
            return True
    openers = {name for clause in clauses for name in capitalised_in(clause.text) if _opens(name, clause)}
    for claim in clauses_of(text):
        ours = sorted(capitalised_in(claim.text) & (surely | names_in(text) | in_both))
        like = _likest(claim, clauses, besides={*ours, *surely})
        if like is None or any(_is_in(name, like.text) for name in ours):
            continue
        for name, other in product(ours, capitalised_in(like.text)):
            is_a_name = other in surely or {name, other} <= openers
            if is_a_name and not _is_in(other, claim.text if name in in_both else text):
                return True
    return False


def _word_after(name: str, text: str) -> str:
    """The start of the next word that says something, so that its ending does not count."""
    following = [
        word for clause in clauses_of(text.partition(name)[2].removeprefix("'s")) for word in clause.words
    ]
    return following[0][:_STEM] if following else ""


def _opens(name: str, clause: Clause) -> bool:
    first = words(name)[0]
    return clause.words[:1] in [(first,), (f"{first}s",)]  # "Noor's building it"


def _likest(claim: Clause, clauses: Sequence[Clause], besides: Set[str]) -> Clause | None:
    """The one clause that shares the most words with the claim, names aside."""
    names = {word for name in besides for word in words(name)}
    said = [word for word in claim.words if word not in names]
    shares = [Vocabulary([clause.text]).share_of(said) for clause in clauses]
    best = max(shares, default=0)
    return clauses[shares.index(best)] if best >= 1 / 3 and shares.count(best) == 1 else None


def _is_in(name: str, text: str) -> bool:
    return Vocabulary([text]).share_of(words(name)) == 1
