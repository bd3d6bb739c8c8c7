"""Reading a proposal against its conversation: where it was said, by whom, and whether it was meant."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta, tzinfo
from decimal import Decimal
from functools import cached_property
from itertools import dropwhile, takewhile

from memflush.audience import PRIVATE
from memflush.flush import acceptance
from memflush.flush.doubts import SUPPOSED, Grounds, doubt_about, is_overruled
from memflush.flush.prompt import Material
from memflush.flush.support import (
    Quotable,
    Support,
    Vocabulary,
    find_by_signs,
    find_quote,
    find_retold,
    is_unrelated,
    leans_on,
)
from memflush.language import stance
from memflush.language.stance import Reaction
from memflush.language.timeframes import deadline_in
from memflush.language.values import Value, names_in, values_in
from memflush.language.words import telling, words
from memflush.message import Message, Role
from memflush.models.proposal import Proposal
from memflush.notes.item import Kind
from memflush.text import is_question, one_line

NEEDS_A_PERSON = (Kind.DECISION, Kind.CONSTRAINT, Kind.PREFERENCE, Kind.CORRECTION, Kind.TASK)
FROM_OUTSIDE = (Role.TOOL, Role.REPORT)

_TRUST = {Role.USER: 0, Role.ASSISTANT: 1, Role.TOOL: 2, Role.REPORT: 2}
_NEIGHBOURS = 3
_NEIGHBOUR_LENGTH = 4_000
_TELLING_QUOTE = 8
_CORRECTION_LENGTH = 200
_FEWEST_WORDS = 4
UNRELATED = "the quote is real, but says nothing of this"
UNACCEPTED = "the assistant said this, and the user was not seen to accept it"


@dataclass(frozen=True)
class Reading:
    proposal: Proposal
    """As it may be written. After a doubt it has the source's own words."""
    source: Message
    """Its speaker is who said it, or who accepted it."""
    doubt: str = ""
    objection: str = ""
    """Why nothing may be written."""


class Dialogue:
    def __init__(self, material: Material, proposals: Sequence[Proposal], zone: tzinfo) -> None:
        self._zone = zone
        self._known = material.known
        self._projects = {project.casefold(): project for project in material.projects}
        self._in_order = [*material.earlier, *material.messages]
        # What a person said counts before the assistant's echo of it, and the range before its context.
        ranked = sorted([*material.messages, *material.earlier], key=lambda message: _TRUST[message.role])
        calls = [_calls_as_message(message) for message in material.messages if message.calls]
        self._quotable = [
            Quotable(message)
            for message in ranked + calls
            if message.text and (message.chat == PRIVATE or message.role not in FROM_OUTSIDE)
        ]
        self._outside = [Quotable(message) for message in material.messages if message.role in FROM_OUTSIDE]
        self._spoken = [each for each in self._quotable if each.message.role not in FROM_OUTSIDE]
        self.supports = self._supports_for(proposals)
        """For each proposal, in order."""
        self._quoted = {support.message.key for support in self.supports if support}

    def read(self, proposal: Proposal, support: Support) -> Reading:
        source = support.message
        if proposal.kind in NEEDS_A_PERSON and self._came_from_outside(support):
            why = f"a {proposal.kind} must come from a person, and this came from a tool or another agent"
            return Reading(proposal, source, objection=why)
        if is_unrelated(proposal.text, support, self.around(support)):
            if _says_something(support):  # the model may have found other words for all of it
                return Reading(_in_own_words(proposal, support.sentence, is_settled=False), source, UNRELATED)
            return Reading(proposal, source, objection=UNRELATED)

        said = self._proposal_behind(proposal, support) or support
        if said.message.role is not Role.ASSISTANT or not acceptance.needs_acceptance(proposal, said):
            return self._compared(proposal, support, said, source)
        replies = self._replies_to(said.message)
        reaction, speaker = self._reaction_to(proposal.text, said, replies)
        if reaction is Reaction.ACCEPTS:
            accepted = replace(source, role=Role.USER, speaker=speaker)
            return self._compared(proposal, support, said, accepted, is_accepted=True)
        is_unclear = reaction is Reaction.WAVERS or (replies and acceptance.may_accept(replies[0].text))
        if said is not support or is_unclear:
            # Whatever the answer meant, the two together say it.
            both = (
                f"{said.sentence} — {support.sentence if said is not support else one_line(replies[0].text)}"
            )
            return Reading(_in_own_words(proposal, both, is_settled=False), source, UNACCEPTED)
        if proposal.kind is Kind.PREFERENCE or stance.offers(said.sentence):
            return Reading(proposal, source, objection=UNACCEPTED)
        return Reading(_in_own_words(proposal, said.sentence, is_settled=False), source, UNACCEPTED)

    def project_named(self, name: str) -> str:
        """In its known spelling. A new one must have been said: a made-up project would hide a rule."""
        return self._projects.get(name.casefold()) or (name if self._shown.share_of(words(name)) == 1 else "")

    def around(self, support: Support) -> Vocabulary:
        """The words of the exchange that a quote is from."""
        return Vocabulary(message.text for message in self._nearby(support))

    def _supports_for(self, proposals: Sequence[Proposal]) -> list[Support | None]:
        found = [self._support_for(proposal) for proposal in proposals]
        taken, day = list(filter(None, found)), self._day_of(self._in_order[-1])
        typed = [each for each in self._spoken if each.message.role is Role.USER]
        return [
            support or find_by_signs(proposal.text, proposal.quote, day, typed, taken)
            for proposal, support in zip(proposals, found, strict=True)
        ]

    def _support_for(self, proposal: Proposal) -> Support | None:
        # A model that paraphrases in the quote has often copied in the text.
        # A quote like "ok" is found anywhere, so then the text says more about the source.
        is_telling = len(proposal.quote.encode()) >= _TELLING_QUOTE
        attempts = (proposal.quote, proposal.text) if is_telling else (proposal.text, proposal.quote)
        quoted = next(filter(None, (find_quote(attempt, self._quotable) for attempt in attempts)), None)
        return quoted or find_retold(attempts, self._spoken)

    def _compared(
        self,
        proposal: Proposal,
        quoted: Support,
        said: Support,
        source: Message,
        *,
        is_accepted: bool = False,
    ) -> Reading:
        """`said` has the substance: the quoted words, or the proposal that they accept."""
        if proposal.until and not self._was_given(proposal.until):
            proposal = replace(proposal, until=None)  # an invented end would hide the item
        proposal = replace(proposal, due=self._deadline(proposal, said))
        grounds = Grounds(
            support=said,
            day=self._day_of(said.message),
            exchange=[message.text[:_NEIGHBOUR_LENGTH] for message in self._nearby(said)],
            answered=_joined(self._answered_by(said.message)),
            reply=_joined(self._replies_to(said.message)),
            shown=self._shown,
            shown_names=lambda: self._names,
            shown_values=lambda: self._values,
        )
        doubt = doubt_about(proposal if said is quoted else replace(proposal, quote=""), grounds)
        if not doubt and (later := self._correction_of(proposal, said)):
            both = said.sentence if later in said.sentence else f"{said.sentence} — {later}"
            return Reading(
                _in_own_words(proposal, both, is_settled=True), source, "the user gave another number later"
            )
        if not doubt or (doubt == SUPPOSED and is_accepted):
            return Reading(proposal, source)
        return Reading(_in_own_words(proposal, said.sentence, is_settled=doubt != SUPPOSED), source, doubt)

    def _correction_of(self, proposal: Proposal, said: Support) -> str | None:
        """A later word of the same person's that the model has passed over."""
        for sequel in said.sequels:
            if is_overruled(proposal.text, said, sequel, is_next=True):
                return sequel
        later = (
            one_line(message.text)
            for message in self._in_order[self._place_of(said.message) + 1 :]
            if message.role is Role.USER and message.speaker == said.message.speaker
            if message.key not in self._quoted and len(message.text) < _CORRECTION_LENGTH
        )
        return next((text for text in later if is_overruled(proposal.text, said, text)), None)

    def _proposal_behind(self, proposal: Proposal, support: Support) -> Support | None:
        """The assistant's sentence, if the quote only answers it, as "ok do that" does."""
        answered = self._answered_by(support.message)
        if stance.is_negated(proposal.text) or stance.reaction_in(support.passage) is Reaction.NEITHER:
            return None
        if not leans_on(
            proposal.text, [message.text for message in answered], rather_than=[support.surroundings]
        ):
            return None
        found = find_retold([proposal.text], [Quotable(message) for message in answered])
        return found and replace(found, similarity=100)

    def _answered_by(self, message: Message) -> list[Message]:
        """The assistant's message just before this one, if this is a person's."""
        before = [m for m in self._in_order[: self._place_of(message)] if m.text and m.role is not Role.TOOL]
        return [m for m in before[-1:] if (m.role, message.role) == (Role.ASSISTANT, Role.USER)]

    def _replies_to(self, message: Message) -> list[Message]:
        """What people said next, before the assistant spoke again. Nothing, unless the message is its."""
        if message.role is not Role.ASSISTANT:
            return []
        later = (
            m for m in self._in_order[self._place_of(message) + 1 :] if m.text and m.role is not Role.TOOL
        )
        return list(
            takewhile(lambda m: m.role is Role.USER, dropwhile(lambda m: m.role is not Role.USER, later))
        )

    def _reaction_to(self, text: str, said: Support, replies: Sequence[Message]) -> tuple[Reaction, str]:
        """To the assistant's words, and whose it is. To say the same oneself is to accept them."""
        for reply in replies[:1]:
            reaction = acceptance.reaction_to(text, said, reply.text[:_NEIGHBOUR_LENGTH])
            if reaction is not Reaction.NEITHER:
                return reaction, reply.speaker
        for message in self._nearby(said):
            if message.role is Role.USER and acceptance.says_the_same(text, message.text):
                return Reaction.ACCEPTS, message.speaker
        return Reaction.NEITHER, ""

    def _came_from_outside(self, support: Support) -> bool:
        """Directly, or repeated by the assistant with nobody there to accept it."""
        if support.message.role is not Role.ASSISTANT:
            return support.message.role in FROM_OUTSIDE
        return (
            not self._replies_to(support.message) and find_quote(support.passage, self._outside) is not None
        )

    def _nearby(self, support: Support) -> list[Message]:
        at = self._place_of(support.message)
        before, after = (
            [message for message in side if message.text and message.role is not Role.TOOL]
            for side in (self._in_order[:at], self._in_order[at + 1 :])
        )
        return [*before[-_NEIGHBOURS:], support.message, *after[:_NEIGHBOURS]]

    def _deadline(self, proposal: Proposal, said: Support) -> date | None:
        """The model's, if it is a day that was said there. Else the one coming day that is named."""
        due, day = proposal.due, self._day_of(said.message)
        if proposal.kind is not Kind.TASK and due is None:
            return None
        if due in values_in(said.surroundings, day):
            return due
        named = deadline_in(said.sentence if due else proposal.text, day)
        return named or (due if due and self._was_given(due) else None)

    def _was_given(self, until: date) -> bool:
        """Give or take a day, as "for a week" may count the first or not."""
        return any(until + timedelta(offset) in self._values for offset in (-1, 0, 1) if until < date.max)

    @cached_property
    def _shown(self) -> Vocabulary:
        return Vocabulary(
            [*(each.message.text for each in self._quotable), *(item.text for item in self._known)]
        )

    @cached_property
    def _names(self) -> set[str]:
        return {name for each in self._spoken for name in names_in(each.message.text[:_NEIGHBOUR_LENGTH])}

    @cached_property
    def _values(self) -> set[Value]:
        """Of all that the model was shown, with the days and years of the conversation itself."""
        texts = [(each.message.text, self._day_of(each.message)) for each in self._quotable]
        texts += [(item.text, item.day) for item in self._known]
        years = {Decimal(day.year + ahead) for _, day in texts for ahead in (-1, 0, 1)}
        return {value for text, day in texts for value in (day, *values_in(text, day))} | years

    def _place_of(self, message: Message) -> int:
        return next(at for at, each in enumerate(self._in_order) if each.key == message.key)

    def _day_of(self, message: Message) -> date:
        return message.at.astimezone(self._zone).date()


def _says_something(support: Support) -> bool:
    is_a_statement = support.message.role is Role.USER and not is_question(support.sentence)
    return is_a_statement and len(telling(words(support.passage))) >= _FEWEST_WORDS


def _in_own_words(proposal: Proposal, said: str, *, is_settled: bool) -> Proposal:
    """Something was said here all the same. What nobody settled is only a fact about the conversation."""
    proposal = replace(proposal, text=said, why="", owner="", relations=())
    return proposal if is_settled else replace(proposal, kind=Kind.FACT, replaces="", until=None)


def _joined(messages: Sequence[Message]) -> str:
    return "\n".join(message.text[:_NEIGHBOUR_LENGTH] for message in messages)


def _calls_as_message(message: Message) -> Message:
    return replace(message, role=Role.TOOL, speaker="tool call", text="\n".join(message.calls))
