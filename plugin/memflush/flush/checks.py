"""The model proposes and this decides: each proposal becomes an item, a repeat or a rejection."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import tzinfo

from memflush.audience import PRIVATE
from memflush.flush.dialogue import NEEDS_A_PERSON, Dialogue
from memflush.flush.prompt import Material
from memflush.flush.repeats import repeats, rewords
from memflush.flush.reply import Reply
from memflush.flush.support import (
    Support,
    adds_particulars,
    leans_on,
    supported_relations,
    touches,
)
from memflush.journal.records import Disposition, Finding
from memflush.language import stance
from memflush.language.terms import subject_words
from memflush.message import OWNER_SPEAKER, Message, Role
from memflush.models.proposal import Proposal
from memflush.notes.format import compose, item_id, statement_in
from memflush.notes.item import LOOPS, Item, Kind, project_in
from memflush.notes.relation import Relation
from memflush.redaction import redact
from memflush.text import fingerprint, one_line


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
    """By the item's id, as the cues are."""
    cues: Mapping[str, tuple[str, ...]] = field(default_factory=dict)


def check(reply: Reply, material: Material, precedents: Precedents, zone: tzinfo) -> Checked:
    findings = [
        Finding(
            Disposition.REJECTED, "", redact(bad.text), "", reason=f"breaks the schema: {redact(bad.problem)}"
        )
        for bad in reply.malformed
    ]
    items: list[Item] = []
    relations: dict[str, tuple[Relation, ...]] = {}
    cues: dict[str, tuple[str, ...]] = {}
    dialogue = Dialogue(material, reply.proposals, zone)
    supports = dialogue.supports
    for proposal, support in zip(reply.proposals, supports, strict=True):
        if _only_copies_known(proposal, support, material.known):
            findings.append(replace(_rejected(proposal, ""), verdict=Disposition.REPEAT))
            continue
        reading = support and dialogue.read(proposal, support)
        if not (support and reading) or (reading.doubt and _belongs_to_another(support, supports)):
            findings.append(_rejected(proposal, "no message says this"))
        elif reading.objection:
            findings.append(_rejected(proposal, reading.objection, support))
        else:
            note = reading.doubt and f"{reading.doubt}. The model wrote: {redact(proposal.text)}"
            proposal = replace(reading.proposal, project=dialogue.project_named(proposal.project))
            item = make_item(proposal, reading.source, material.known, zone)
            finding = Finding(
                Disposition.WRITTEN, item.kind, item.text, support.passage, item.message, item.id, note
            )
            written_before = precedents.written_from(support.message)
            if any(_was_written(proposal, item, finding, old) for old in written_before) or (
                _is_repeat(proposal, item, finding, findings, precedents, material.known)
                and not _goes_back(item, support, items, material.known)
            ):
                findings.append(replace(finding, verdict=Disposition.REPEAT))
            else:
                findings.append(finding)
                items.append(item)
                cues[item.id] = proposal.cues
                relations[item.id] = supported_relations(
                    proposal.relations, item.text, dialogue.around(support)
                )
    return Checked(tuple(findings), tuple(items), relations, cues)


def make_item(proposal: Proposal, source: Message, known: Sequence[Item], zone: tzinfo) -> Item:
    day = source.at.astimezone(zone).date()
    due = proposal.due if proposal.kind in LOOPS else None
    # An end before the start is a model's guess at the year, and would hide the item at once.
    until = proposal.until if proposal.until and proposal.until >= day else None
    said_by = (
        ""
        if source.speaker in (OWNER_SPEAKER, Role.ASSISTANT) or source.role is Role.ASSISTANT
        else source.speaker
    )
    named = (
        old for old in known if old.id == proposal.replaces and old.shares_project_with(proposal.project)
    )
    replaced = next((old for old in named if _may_replace(source, old)), None)
    project = proposal.project or (replaced.project if replaced else "")
    text = compose(
        one_line(proposal.text),
        why=proposal.why,
        owner=proposal.owner,
        until=until,
        due=due,
        project=project,
        by=said_by,
    )
    text = redact(text)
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


def _only_copies_known(proposal: Proposal, support: Support | None, known: Sequence[Item]) -> bool:
    """Models echo the items they are shown, and an echo can nearly match a message that says otherwise."""
    is_said = support is not None and (support.is_exact or proposal.replaces)
    return not is_said and any(
        repeats(proposal.text, old.text)
        for old in known
        if _asks(old.kind) == _asks(proposal.kind) and old.shares_project_with(proposal.project)
    )


def _belongs_to_another(support: Support, supports: Sequence[Support | None]) -> bool:
    """Whether a misquote has landed on a passage that another proposal quotes exactly."""
    return not support.is_exact and any(
        other and other.is_exact and other.overlaps(support) for other in supports
    )


def _may_replace(source: Message, old: Item) -> bool:
    """Anyone may answer a question, but only a person's own word, or the owner's, overrules theirs."""
    if old.kind is Kind.OPEN_QUESTION or source.speaker in (OWNER_SPEAKER, old.speaker):
        return True
    if source.role is Role.ASSISTANT:
        return source.chat == PRIVATE
    return old.kind not in NEEDS_A_PERSON and old.speaker != OWNER_SPEAKER


def _was_written(proposal: Proposal, item: Item, new: Finding, old: Finding) -> bool:
    """Whether an earlier flush took the same thing from the same message, maybe in other words."""
    if old.id == item.id:
        return True
    if _asks(old.kind) != _asks(item.kind):
        return False
    if rewords(proposal.text, old.text):
        return True
    if item.replaces:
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
    # The source's sentence may be what another item has just said.
    quotes = (other.quote for other in accepted if other.message == item.message)
    if finding.reason and any(quote in item.text and 2 * len(quote) > len(item.text) for quote in quotes):
        return True
    # An answer may have the very words of its question.
    unlike = {old.text for old in known if _asks(old.kind) != _asks(item.kind)}
    unlike |= {other.text for other in accepted if _asks(other.kind) != _asks(item.kind)}
    # Going back to an earlier choice reads like the old note, and is news all the same.
    notes = (
        [old.text for old in known if old.id == item.replaces]
        if item.replaces
        else precedents.similar_notes(proposal.text)
    )
    return any(
        repeats(proposal.text, text) and str(item.until or item.due or "") in text
        for text in [*notes, *(other.text for other in accepted)]
        if text not in unlike and project_in(text).casefold() in ("", item.project.casefold())
    )


def _goes_back(item: Item, support: Support, so_far: Sequence[Item], known: Sequence[Item]) -> bool:
    """From A to B and back: the note of A still stands, since B has not replaced it yet."""
    statement = statement_in(item.text)
    undone = {old.id for old in known if repeats(statement, old.text)}
    for other in reversed(so_far):
        if repeats(statement, other.text):
            return False
        if other.replaces in undone or (other.message != item.message and _rivals(statement, other)):
            return True
    return not item.replaces and stance.goes_back(support.sentence)


def _rivals(statement: str, other: Item) -> bool:
    subject = subject_words(statement)
    return 2 * len(subject & subject_words(statement_in(other.text))) >= len(subject) > 0


def _asks(kind: str) -> bool:
    return kind in LOOPS


def _rejected(proposal: Proposal, reason: str, support: Support | None = None) -> Finding:
    quote, key = (support.passage, support.message.key) if support else (redact(proposal.quote), "")
    return Finding(Disposition.REJECTED, proposal.kind, redact(proposal.text), quote, key, reason=reason)
