"""Asking what is worth saving, and saving only what a person picks. Until they pick, it all stays pending."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import dropwhile, takewhile

from memflush.errors import InputError
from memflush.flush.flusher import Flusher
from memflush.flush.prompt import Material
from memflush.flush.reply import Reply
from memflush.journal.records import Attempt, Disposition, Finding, Reason
from memflush.journal.schedule import Demand
from memflush.message import Message, Role
from memflush.models.proposal import Proposal
from memflush.store import Store

_MOST_MESSAGES = 5_000


@dataclass(frozen=True)
class Offer:
    """What a model proposes for one range, as far as it passes the checks."""

    attempt: Attempt
    material: Material
    choices: list[tuple[Proposal, Finding]]


@dataclass(frozen=True)
class Preview:
    offers: list[Offer]

    @property
    def findings(self) -> list[Finding]:
        """People choose from these by number, from 1."""
        return [finding for offer in self.offers for _, finding in offer.choices]


def preview(store: Store, flusher: Flusher, session: str, chat: str) -> Preview:
    offers = []
    for part in flusher.split(_pending(store, session, chat)):
        attempt, reply, material = flusher.propose(Demand.unscheduled(session, Reason.MANUAL), part)
        findings = store.writer.check(Reply(reply.proposals), material).findings
        pairs = zip(reply.proposals, findings, strict=True)
        offers.append(
            Offer(attempt, material, [pair for pair in pairs if pair[1].verdict is Disposition.WRITTEN])
        )
    return Preview(offers)


def save(
    store: Store, shown: Preview, numbers: Collection[int], *, was_retold: bool = False
) -> list[Finding]:
    """Write the chosen items. The others are turned down: their messages are not flushed again.

    If the agent has retold the preview, that reply is settled too, or a flush would find them all in it.
    """
    count = len(shown.findings)
    if not all(1 <= number <= count for number in numbers):
        raise InputError(f"Choose from 1 to {count}.")
    saved: list[Finding] = []
    first = 1
    with store.writer.exclusive():
        if not all(_is_pending(store, offer) for offer in shown.offers):
            raise InputError("A flush has come since the preview. /memflush last shows what it saved.")
        for offer in shown.offers:
            chosen = tuple(proposal for at, (proposal, _) in enumerate(offer.choices, first) if at in numbers)
            first += len(offer.choices)
            retelling = _reply_after(store, offer) if was_retold and offer is shown.offers[-1] else []
            keys = [message.key for message in [*offer.material.messages, *retelling]]
            attempt = replace(offer.attempt, at=store.clock())
            saved += store.writer.write(attempt, Reply(chosen), offer.material, keys, approved=True).findings
    return saved


def _pending(store: Store, session: str, chat: str, after: int = 0) -> list[Message]:
    last = store.journal.last_position(session)
    pending = store.ledger.pending(session, after=after, through=last, limit=_MOST_MESSAGES, stubborn=False)
    return [message for message in pending if message.chat == chat]


def _is_pending(store: Store, offer: Offer) -> bool:
    attempt = offer.attempt
    pending = _pending(store, attempt.session, attempt.chat, attempt.first - 1)
    return {message.key for message in offer.material.messages} <= {message.key for message in pending}


def _reply_after(store: Store, offer: Offer) -> list[Message]:
    """The request for the preview may itself have reached the journal only after it."""
    later = _pending(store, offer.attempt.session, offer.attempt.chat, offer.attempt.last)
    after_request = dropwhile(lambda message: message.role is Role.USER, later)
    return list(takewhile(lambda message: message.role is not Role.USER, after_request))
