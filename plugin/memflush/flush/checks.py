"""The model proposes and this decides: each proposal becomes an item, a repeat or a rejection."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import tzinfo

from memflush.audience import PRIVATE
from memflush.flush.prompt import Material
from memflush.flush.reconcile import repeats, rewords
from memflush.flush.reply import Reply
from memflush.flush.support import (
    Quotable,
    Support,
    Vocabulary,
    adds_particulars,
    find_quote,
    is_unrelated,
    leans_on,
    strays,
    supported_relations,
    touches,
)
from memflush.journal.records import Disposition, Finding
from memflush.message import OWNER_SPEAKER, Message, Role
from memflush.models.proposal import Proposal
from memflush.notes.format import compose, item_id
from memflush.notes.item import Item, Kind
from memflush.notes.relation import Relation
from memflush.redaction import redact
from memflush.text import fingerprint, one_line

NEEDS_A_PERSON = (Kind.DECISION, Kind.CONSTRAINT, Kind.PREFERENCE, Kind.CORRECTION)
FROM_OUTSIDE = (Role.TOOL, Role.REPORT)
_TRUST = {Role.USER: 0, Role.ASSISTANT: 1, Role.TOOL: 2, Role.REPORT: 2}
_NEIGHBOURS = 3
_TELLING_QUOTE = 8


@dataclass(frozen=True)
class Precedents:
    """What is remembered already."""

    similar_notes: Callable[[str], Sequence[str]]
    """The texts of the notes that are closest to a text."""
    written_from: Callable[[Message], Sequence[Finding]]
    """What was written from a message, even if a person has since changed it."""


@dataclass(frozen=True)
class Checked:
    findings: tuple[Finding, ...] = ()
    items: tuple[Item, ...] = ()
    relations: Mapping[str, tuple[Relation, ...]] = field(default_factory=dict)
    """By the item's id."""


def check(reply: Reply, material: Material, precedents: Precedents, zone: tzinfo) -> Checked:
    findings = [
        Finding(
            Disposition.REJECTED, "", redact(bad.text), "", reason=f"breaks the schema: {redact(bad.problem)}"
        )
        for bad in reply.malformed
    ]
    items: list[Item] = []
    relations: dict[str, tuple[Relation, ...]] = {}
    evidence = _Evidence(material)
    supports = [evidence.support_for(proposal) for proposal in reply.proposals]
    for proposal, support in zip(reply.proposals, supports, strict=True):
        if _only_copies_known(proposal, support, material.known):
            findings.append(replace(_rejected(proposal, ""), verdict=Disposition.REPEAT))
        elif support is None or _belongs_to_another(proposal, support, supports, evidence.shown):
            findings.append(_rejected(proposal, "no message says this"))
        elif objection := evidence.objection_to(proposal, support):
            findings.append(_rejected(proposal, objection, support))
        else:
            note = ""
            if strays(f"{proposal.text} {proposal.why}", proposal.quote, support, evidence.shown):
                # The quote is real, so something was decided here. Keep it as it was said.
                note = f"the source's words stand for the model's: {redact(proposal.text)}"
                proposal = replace(proposal, text=support.sentence, why="", owner="", relations=())
            item = make_item(proposal, support.message, material.known, zone)
            finding = Finding(
                Disposition.WRITTEN, item.kind, item.text, support.passage, item.message, item.id, note
            )
            written_before = precedents.written_from(support.message)
            if any(_was_written(proposal, item, finding, old) for old in written_before) or _is_repeat(
                proposal, item, finding, findings, precedents, material.known
            ):
                findings.append(replace(finding, verdict=Disposition.REPEAT))
            else:
                findings.append(finding)
                items.append(item)
                relations[item.id] = supported_relations(
                    proposal.relations, item.text, evidence.around(support)
                )
    return Checked(tuple(findings), tuple(items), relations)


def make_item(proposal: Proposal, source: Message, known: Sequence[Item], zone: tzinfo) -> Item:
    day = source.at.astimezone(zone).date()
    # An end before the start is a model's guess at the year, and would hide the item at once.
    until = proposal.until if proposal.until and proposal.until >= day else None
    said_by = "" if source.speaker == OWNER_SPEAKER or source.role is Role.ASSISTANT else source.speaker
    text = redact(
        compose(one_line(proposal.text), why=proposal.why, owner=proposal.owner, until=until, by=said_by)
    )
    replaced = next((old for old in known if old.id == proposal.replaces and _may_replace(source, old)), None)
    return Item(
        id=item_id(source.key, text),
        kind=proposal.kind,
        text=text,
        day=day,
        message=source.key,
        speaker=source.speaker,
        agent=source.agent,
        chat=source.chat,
        session=fingerprint(source.session, size=4),
        until=until,
        replaces=replaced.id if replaced and replaced.day <= day else None,
    )


class _Evidence:
    def __init__(self, material: Material) -> None:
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
        self.shown = Vocabulary(
            [*(q.message.text for q in self._quotable), *(i.text for i in material.known)]
        )

    def support_for(self, proposal: Proposal) -> Support | None:
        # A model that paraphrases in the quote has often copied in the text.
        # A quote like "ok" is found anywhere, so then the text says more about the source.
        is_telling = len(proposal.quote.encode()) >= _TELLING_QUOTE
        attempts = (proposal.quote, proposal.text) if is_telling else (proposal.text, proposal.quote)
        return next(filter(None, (find_quote(attempt, self._quotable) for attempt in attempts)), None)

    def objection_to(self, proposal: Proposal, support: Support) -> str | None:
        following = self._in_order[self._place_of(support) + 1 :]
        if proposal.kind in NEEDS_A_PERSON and self._came_from_outside(support, following):
            return f"a {proposal.kind} must come from a person, and this came from a tool or another agent"
        if is_unrelated(proposal.text, support, self.around(support)):
            return "the quote is real, but says nothing of this"
        return None

    def around(self, support: Support) -> Vocabulary:
        """The words of the exchange that a quote is from."""
        at = self._place_of(support)
        before = [
            message for message in self._in_order[:at] if message.text and message.role is not Role.TOOL
        ]
        after = [
            message for message in self._in_order[at + 1 :] if message.text and message.role is not Role.TOOL
        ]
        nearby = [*before[-_NEIGHBOURS:], support.message, *after[:_NEIGHBOURS]]
        return Vocabulary(message.text for message in nearby)

    def _place_of(self, support: Support) -> int:
        return next(at for at, message in enumerate(self._in_order) if message.key == support.message.key)

    def _came_from_outside(self, support: Support, following: Sequence[Message]) -> bool:
        """Directly, or repeated by the assistant with nobody there to accept it."""
        if support.message.role is not Role.ASSISTANT:
            return support.message.role in FROM_OUTSIDE
        answered = any(message.role is Role.USER for message in following)
        return not answered and find_quote(support.passage, self._outside) is not None


def _only_copies_known(proposal: Proposal, support: Support | None, known: Sequence[Item]) -> bool:
    """Models echo the items they are shown, and an echo can nearly match a message that says otherwise."""
    is_said = support is not None and (support.is_exact or proposal.replaces)
    return not is_said and any(repeats(proposal.text, old.text) for old in known)


def _belongs_to_another(
    proposal: Proposal, support: Support, supports: Sequence[Support | None], shown: Vocabulary
) -> bool:
    """Whether a misquote has landed on a passage that another proposal quotes exactly."""
    is_taken = any(other and other.is_exact and other.overlaps(support) for other in supports)
    return is_taken and not support.is_exact and strays(proposal.text, proposal.quote, support, shown)


def _calls_as_message(message: Message) -> Message:
    return replace(message, role=Role.TOOL, speaker="tool call", text="\n".join(message.calls))


def _may_replace(source: Message, old: Item) -> bool:
    """Anyone may answer a question, but only a person's own word, or the owner's, overrules theirs."""
    if old.kind is Kind.OPEN_QUESTION or source.speaker in (OWNER_SPEAKER, old.speaker):
        return True
    if source.role is Role.ASSISTANT:
        return source.chat == PRIVATE
    return old.kind not in NEEDS_A_PERSON and old.speaker != OWNER_SPEAKER


def _was_written(proposal: Proposal, item: Item, new: Finding, old: Finding) -> bool:
    """Whether an earlier flush took the same thing from the same message, maybe in other words."""
    if old.id == item.id or rewords(proposal.text, old.text):
        return True
    if item.replaces or (old.kind == Kind.OPEN_QUESTION) != (item.kind is Kind.OPEN_QUESTION):
        return False
    if not old.quote:  # known from its marker alone
        return leans_on(new.quote, [old.text], rather_than=[]) and not adds_particulars(new.quote, old.text)
    if adds_particulars(proposal.text, old.text):
        return False
    overlap = old.quote in new.quote or new.quote in old.quote
    return (old.quote == new.quote and old.kind == item.kind) or (
        overlap and touches(proposal.text, old.text)
    )


def _is_repeat(
    proposal: Proposal,
    item: Item,
    finding: Finding,
    so_far: Sequence[Finding],
    precedents: Precedents,
    known: Sequence[Item],
) -> bool:
    accepted = [other for other in so_far if other.verdict is Disposition.WRITTEN]
    if finding.reason and any(o.message == item.message and o.quote in item.text for o in accepted):
        return True
    # Going back to an earlier choice reads like the old note, and is news all the same.
    notes = (
        [old.text for old in known if old.id == item.replaces]
        if item.replaces
        else precedents.similar_notes(proposal.text)
    )
    return any(
        repeats(proposal.text, text) and str(item.until or "") in text
        for text in [*notes, *(other.text for other in accepted)]
    )


def _rejected(proposal: Proposal, reason: str, support: Support | None = None) -> Finding:
    quote, key = (support.passage, support.message.key) if support else (redact(proposal.quote), "")
    return Finding(Disposition.REJECTED, proposal.kind, redact(proposal.text), quote, key, reason=reason)
