"""Asking what is worth saving, and saving only what a person picks. Until they pick, it all stays pending."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from memflush.errors import InputError
from memflush.flush.checks import Finding, Verdict
from memflush.flush.flusher import Flusher
from memflush.flush.ledger import Attempt
from memflush.flush.prompt import Material
from memflush.flush.reply import Reply
from memflush.flush.schedule import Demand
from memflush.flush.trigger import Reason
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
    last = store.journal.last_position(session)
    pending = store.ledger.pending(session, after=0, through=last, limit=_MOST_MESSAGES, stubborn=False)
    offers = []
    for part in flusher.split([message for message in pending if message.chat == chat]):
        attempt, reply, material = flusher.propose(Demand.unscheduled(session, Reason.MANUAL), part)
        findings = store.writer.check(Reply(reply.proposals), material).findings
        pairs = zip(reply.proposals, findings, strict=True)
        offers.append(
            Offer(attempt, material, [pair for pair in pairs if pair[1].verdict is Verdict.WRITTEN])
        )
    return Preview(offers)


def save(store: Store, shown: Preview, numbers: Collection[int]) -> list[Finding]:
    """Write the chosen items. The others are turned down, and no later flush brings them back."""
    count = len(shown.findings)
    if not all(1 <= number <= count for number in numbers):
        raise InputError(f"Choose from 1 to {count}.")
    saved: list[Finding] = []
    first = 1
    for offer in shown.offers:
        chosen = tuple(proposal for at, (proposal, _) in enumerate(offer.choices, first) if at in numbers)
        first += len(offer.choices)
        keys = [message.key for message in offer.material.messages]
        attempt = replace(offer.attempt, at=store.clock())
        saved += store.writer.write(attempt, Reply(chosen), offer.material, keys, approved=True).findings
    return saved
