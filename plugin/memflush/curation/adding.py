"""An item that a person adds: typed afresh, or saved from a message that a flush passed over.

It is their own word, so it is checked against nothing, is never held, and stands as kept.
"""

import secrets
from dataclasses import replace

from memflush.audience import PRIVATE
from memflush.curation.items import Shelf
from memflush.errors import InputError
from memflush.flush.checks import make_item
from memflush.flush.remember import LONGEST_NOTE
from memflush.flush.support import Quotable, find_quote, find_retold
from memflush.flush.writer import WritePlan, own_chat
from memflush.journal.records import Attempt, Disposition, Finding, Reason
from memflush.journal.verdicts import PastVerdict
from memflush.language import language_of
from memflush.language.timeframes import deadline_in
from memflush.message import OWNER_SPEAKER, Message, Role
from memflush.models.proposal import Proposal
from memflush.notes.edit import require_fitting_days
from memflush.notes.format import (
    WORDING,
    Block,
    project_name,
    render_item,
    restyle,
    statement_in,
    was_reworded,
)
from memflush.notes.item import Item, Kind, Mark, due_in
from memflush.redaction import redact
from memflush.store import Store
from memflush.text import clean, one_line

ADD = "add"
"""In the log of verdicts."""

_SOURCE = "typed"


def add(store: Store, proposal: Proposal, message_key: str | None, answered: Item | None = None) -> Finding:
    """With no message, the text is its own source. What a live item says already is a repeat."""
    text = one_line(redact(clean(proposal.text)))
    if not 0 < len(text) <= LONGEST_NOTE:
        raise InputError(f"An item has 1 to {LONGEST_NOTE:,} characters. Save one statement at a time.")
    proposal = replace(proposal, text=text, project=project_name(clean(proposal.project)))
    require_fitting_days(proposal.kind, proposal.due, proposal.until)
    if proposal.until and proposal.until < store.now().date():
        raise InputError(f"Its last day, {proposal.until}, has passed, so it would never be recalled.")
    store.writer.ensure_writable()
    with store.writer.exclusive():
        source = _typed(store, text) if message_key is None else _said(store, message_key)
        if proposal.kind is Kind.TASK and not (proposal.due or due_in(text)):
            proposal = replace(
                proposal, due=deadline_in(text, source.at.astimezone(store.settings.zone).date())
            )
        if answered:
            source = replace(source, agent=answered.agent, chat=answered.chat)
        item = make_item(proposal, source, [answered] if answered else (), store.settings.zone)
        finding = Finding(
            Disposition.WRITTEN, item.kind, item.text, _quote(text, source), source.key, item.id
        )
        if same := _live_twin(store, item):
            return replace(finding, verdict=Disposition.REPEAT, id=same.id, message=same.message)
        if Shelf(store).lookup(item.id):
            raise InputError(
                f"That was saved from this message before, as item {item.id}, and has changed since. "
                "Mend that item, or put this in other words."
            )
        if message_key is None:
            source = replace(source, position=store.journal.add(source, state="flushed") or 0)
        _write(store, item, finding, source)
        if not answered:
            store.verdicts.add(PastVerdict(item.id, ADD, store.clock(), item.text, "", False, False))
    return finding


def add_answer(store: Store, loop: Item, answer: str) -> None:
    """With the question, since "Postgres" alone says nothing."""
    asked = statement_in(loop.text)
    text = f"{asked} {WORDING[language_of(asked)].answer}{answer}"
    kind = Kind.OUTCOME if loop.kind is Kind.TASK else Kind.FACT
    add(store, Proposal(kind, text, text, replaces=loop.id), None, loop)


def answer_to(store: Store, item_id: str) -> str | None:
    """The id of one that `add_answer` wrote, unless a person has reworded it since."""
    store.index.refresh_notes()
    for item in (entry.item for entry in store.index.lineage([item_id])):
        source = store.journal.message(item.message)
        is_typed = item.replaces == item_id and source and source.source == _SOURCE
        if is_typed and not was_reworded(item.id, item.message, item.text):
            return item.id
    return None


def _typed(store: Store, text: str) -> Message:
    """In a session of its own, as what was typed before it is no context."""
    key = secrets.token_hex(8)
    message = Message(key, Role.USER, text, store.now(), session=f"{_SOURCE}:{key}", source=_SOURCE)
    return replace(message, agent=store.settings.agent, chat=PRIVATE, speaker=OWNER_SPEAKER)


def _said(store: Store, message_key: str) -> Message:
    message = store.journal.message(message_key)
    if message is None or not message.text:
        raise InputError(f"The journal has no words of a message {message_key!r}.")
    return message


def _quote(text: str, source: Message) -> str:
    """As little as will do, since a later drop keeps the quoted words from the agent."""
    candidates = [Quotable(source)]
    support = find_quote(text, candidates) or find_retold([text], candidates)
    return support.passage if support else source.text


def _live_twin(store: Store, item: Item) -> Item | None:
    store.index.refresh_notes()
    entries, today = store.index.items(own_chat(item.chat, item.agent)), store.now().date()
    live = (entry.item for entry in entries if entry.holds(today) and entry.item.kind is item.kind)
    return next((old for old in live if old.text.casefold() == item.text.casefold()), None)


def _write(store: Store, item: Item, finding: Finding, source: Message) -> None:
    at = source.at.astimezone(store.settings.zone).time()
    block = Block(at, "added by hand", (item,), {}, lines={item.id: restyle(render_item(item), Mark.KEPT)})
    position = source.position
    attempt = Attempt(
        source.session, source.chat, Reason.REMEMBER, store.clock(), position, position, "owner"
    )
    store.writer.commit(attempt, [finding], WritePlan([block], settles=[]))
