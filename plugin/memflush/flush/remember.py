"""Writing one note on request. It passes the same checks as a flush's items."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime

from memflush.errors import InputError
from memflush.flush.dialogue import FROM_OUTSIDE, NEEDS_A_PERSON, UNACCEPTED
from memflush.flush.prompt import Material
from memflush.flush.reply import Reply
from memflush.flush.support import leans_on
from memflush.flush.writer import Writer
from memflush.journal import Journal
from memflush.journal.ledger import Ledger
from memflush.journal.records import Attempt, Disposition, Finding, Reason
from memflush.message import Message, Role
from memflush.models.proposal import Proposal
from memflush.notes.item import Kind
from memflush.redaction import redact
from memflush.text import clean, fingerprint, one_line

LONGEST_NOTE = 2_000
_RECENT_MESSAGES = 30
_SOURCE = "remember tool"


def remember(
    writer: Writer,
    journal: Journal,
    text: str,
    kind: Kind,
    *,
    agent: str,
    session: str,
    chat: str,
    now: float,
    trusted_as: str | None = None,
) -> Finding:
    """The request of a speaker who is `trusted_as` is its own source. Others are read against the chat."""
    is_trusted = trusted_as is not None
    text = one_line(redact(clean(text)))
    if not 0 < len(text) <= LONGEST_NOTE:
        raise InputError(f"A note has 1 to {LONGEST_NOTE:,} characters. Save one statement at a time.")
    recent = Ledger(journal).latest(session, chat, _RECENT_MESSAGES)
    # An earlier request is no reason to pass over a new one, once its note is gone.
    recent = [each for each in recent if not (each.source == _SOURCE and writer.was_taken_out(each))]
    recent = [each for each in recent if each.text == text or not is_trusted]
    if kind in NEEDS_A_PERSON and _leans_on_outside(text, recent):
        raise InputError(
            f"Not saved: a {kind} must come from a person, and this came from a tool or an agent."
        )

    # Where nobody said these very words, the note rests on the request itself.
    role, speaker = (Role.USER, trusted_as) if trusted_as else (Role.ASSISTANT, "assistant")
    request = Message(fingerprint(session, chat, text, now), role, text, datetime.fromtimestamp(now, UTC))
    request = replace(request, session=session, agent=agent, chat=chat, speaker=speaker, source=_SOURCE)
    position = journal.last_position(session)
    attempt = Attempt(session, chat, Reason.REMEMBER, now, position, position, model="agent")
    proposal, material = Proposal(kind, text, quote=text), Material([*recent, request])
    if not is_trusted and writer.check(Reply((proposal,)), material).findings[0].reason == UNACCEPTED:
        proposal = replace(proposal, kind=Kind.FACT)  # the agent may note it, but not as the user's will
    (finding,) = writer.write(attempt, Reply((proposal,)), material, settles=[]).findings
    if finding.verdict is Disposition.REJECTED:
        raise InputError(f"Not saved: {finding.reason}.")
    source = journal.message(finding.message)
    if finding.verdict is Disposition.REPEAT and source and writer.was_taken_out(source):
        raise InputError(
            "Not saved: that message was noted before, and the user has since corrected the note."
        )
    if finding.verdict is Disposition.WRITTEN and finding.message == request.key:
        journal.add(request, state="flushed")
    return finding


def is_hearsay(text: str, journal: Journal, session: str, chat: str) -> bool:
    """Whether the agent has it from a tool or another agent, and not from a person."""
    return _leans_on_outside(text, Ledger(journal).latest(session, chat, _RECENT_MESSAGES))


def _leans_on_outside(text: str, recent: Sequence[Message]) -> bool:
    outside = [message.text for message in recent if message.role in FROM_OUTSIDE]
    return leans_on(text, outside, rather_than=[each.text for each in recent if each.role is Role.USER])
