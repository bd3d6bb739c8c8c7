"""What the journal stores. The fields are columns or JSON keys, so renaming one needs a migration."""

from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum

from memflush.language.phrases import asks_to_remember, is_small_talk
from memflush.message import Boundary, Entry, Role

_NEW_CYCLE_BELOW = 0.75
"""A context that shrinks to this share of what it was has been compacted, even if no event says so."""


class Reason(StrEnum):
    THRESHOLD = "threshold"
    BYTES = "bytes"
    COMPACTION = "compaction"
    RESET = "reset"
    IDLE = "idle"
    REMEMBER = "remember"
    MANUAL = "manual"
    END = "end"
    RECONCILE = "reconcile"
    """Of a call that covers no messages."""


@dataclass(frozen=True)
class Gauge:
    """All that the trigger needs to know of a session, in constant space."""

    context_tokens: int = 0
    fired_at_tokens: int = 0
    """The context size at which the threshold fired in this compaction cycle; 0 if it has not."""
    last_at: float = 0
    # The rest describes what has come since a flush was last demanded.
    bytes: int = 0
    has_pending: bool = False
    worth_flushing: bool = False
    asked_to_remember: bool = False

    def after_entry(self, entry: Entry, *, pending: bool) -> "Gauge":
        message = entry.message
        shrank = 0 < entry.usage < self.fired_at_tokens * _NEW_CYCLE_BELOW
        gauge = replace(
            self,
            context_tokens=entry.usage or self.context_tokens + entry.tokens,
            fired_at_tokens=0 if shrank else self.fired_at_tokens,
        )
        if not pending:
            return gauge
        spoken = message.role in (Role.USER, Role.ASSISTANT) and message.text != ""
        return replace(
            gauge,
            last_at=message.at.timestamp(),
            bytes=self.bytes + entry.size,
            has_pending=True,
            worth_flushing=self.worth_flushing or (spoken and not is_small_talk(message.text)),
            asked_to_remember=self.asked_to_remember
            or (message.role is Role.USER and asks_to_remember(message.text)),
        )

    def after_boundary(self, boundary: Boundary) -> "Gauge":
        return replace(self, context_tokens=boundary.tokens_after, fired_at_tokens=0)

    def after_demand(self, reason: Reason) -> "Gauge":
        fired_at = self.context_tokens if reason is Reason.THRESHOLD else self.fired_at_tokens
        return Gauge(self.context_tokens, fired_at, self.last_at)


class Disposition(StrEnum):
    WRITTEN = "written"
    REPEAT = "repeat"
    REJECTED = "rejected"


@dataclass(frozen=True)
class Finding:
    """A proposal and what became of it, as the ledger keeps it."""

    verdict: Disposition
    kind: str
    text: str
    quote: str
    """The source's own words, if they were found; else the model's."""
    message: str = ""
    id: str = ""
    reason: str = ""


class Outcome(StrEnum):
    WRITTEN = "written"
    NO_FLUSH = "no_flush"
    FAILED = "failed"


@dataclass(frozen=True)
class Attempt:
    """One call of a model on a range of messages."""

    session: str
    chat: str
    reason: Reason
    at: float
    first: int
    last: int
    model: str
    input_tokens: int = 0
    output_tokens: int = 0
    metered: bool = False


@dataclass(frozen=True)
class FlushResult:
    reason: Reason
    status: Outcome
    session: str
    chat: str
    at: datetime
    """When the last message of the range was said, in the user's time zone."""
    messages: int
    context_tokens: int
    threshold: int
    items: tuple[Finding, ...] = ()
    repeats: tuple[Finding, ...] = ()
    rejected: tuple[Finding, ...] = ()
    notes: tuple[str, ...] = ()
    """The files that were appended to, from the workspace."""
    input_tokens: int = 0
    error: str | None = None
