"""Whether the user agreed to what the assistant proposed. To speak of a proposal is not to accept it."""

from collections.abc import Sequence

from memflush.flush.support import Support, Vocabulary
from memflush.language import stance
from memflush.language.stance import Clause, Reaction
from memflush.language.words import telling, words
from memflush.models.proposal import Proposal
from memflush.notes.item import Kind
from memflush.text import is_question, sentences_of

_NEEDS_ACCEPTANCE = (Kind.DECISION, Kind.CONSTRAINT, Kind.PREFERENCE)
_BRIEF_ANSWER = 80
_BRIEF_REPLY = 18


def needs_acceptance(proposal: Proposal, said: Support) -> bool:
    """An offer does too, if the item states it as a fact."""
    if proposal.kind is Kind.TASK:
        return stance.offers(said.sentence)
    if proposal.kind is Kind.FACT:
        return is_question(said.sentence) and not stance.hedges(proposal.text)
    return proposal.kind in _NEEDS_ACCEPTANCE


def reaction_to(text: str, said: Support, reply: str) -> Reaction:
    """What a reply makes of an item that rests on the assistant's words. A refusal bears out a denial."""
    quoted = Vocabulary([said.passage])
    reaction = _reaction_to([word for word in telling(words(text)) if quoted.has(word)], reply)
    if reaction is Reaction.NEITHER:
        return Reaction.ACCEPTS if _answers(text, said, reply) else reaction
    is_denial = stance.is_negated(text) or stance.denies_softly(text, unlike=said.sentence)
    return Reaction.ACCEPTS if is_denial else reaction


def says_the_same(text: str, message: str) -> bool:
    return not is_question(message) and Vocabulary([message]).share_of(telling(words(text))) >= 1 / 2


def may_accept(reply: str) -> bool:
    """People say yes in more ways than any list has, and briefly."""
    is_brief = len(reply.encode()) <= _BRIEF_REPLY and not is_question(reply)
    return is_brief and stance.reaction_in(reply) is Reaction.NEITHER


def _answers(text: str, said: Support, reply: str) -> bool:
    """A question that the reply answers with what the item says: "Who drives?" "Noor." """
    answer = [word for clause in stance.clauses_of(reply[:_BRIEF_ANSWER]) for word in clause.words]
    return is_question(said.sentence) and Vocabulary([text]).share_of(answer) >= 1 / 2


def _reaction_to(proposed: Sequence[str], reply: str) -> Reaction:
    """A clause that takes up the proposal's words, as "Square then" does, says more than the opening."""
    opening = stance.reaction_in(reply)
    for clauses in map(stance.clauses_of, sentences_of(reply)):
        for at, clause in enumerate(clauses):
            if not (share := Vocabulary(clause.words).share_of(proposed)):
                continue
            if clause.negations:
                return Reaction.REFUSES
            if _holds_back(clause, clauses[at + 1 :]):
                return Reaction.WAVERS
            # One shared word in a long clause may be chance.
            is_a_choice = max(share, Vocabulary(proposed).share_of(clause.words)) >= 1 / 2
            if share > 1 / 2 or (is_a_choice and opening is not Reaction.REFUSES):
                return Reaction.ACCEPTS
    return opening


def _holds_back(mention: Clause, rest: Sequence[Clause]) -> bool:
    """As "a raffle, hm, ask me later" does. In "Square, not Stripe", what follows is about something else."""
    if stance.reaction_in(mention.text) is Reaction.ACCEPTS:
        return False
    return any(stance.puts_off(clause.text) or stance.is_bare_no(clause) for clause in [mention, *rest])
