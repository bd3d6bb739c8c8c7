"""What a flush reports to whoever asked for it."""

from dataclasses import dataclass
from datetime import datetime

from memflush.flush.checks import Finding
from memflush.flush.ledger import Outcome
from memflush.flush.trigger import Reason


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
