"""What a flush reports to whoever asked for it."""

from dataclasses import dataclass
from datetime import datetime

from memflush.config.settings import Settings
from memflush.flush.checks import Finding, Verdict
from memflush.flush.ledger import Ledger, Outcome
from memflush.flush.trigger import Reason
from memflush.transcripts.journal import Journal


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


def results_after(journal: Journal, ledger: Ledger, settings: Settings, flush: int) -> list[FlushResult]:
    """The flushes that got through after the one with this id, as the ledger has them."""
    rows = journal.db.rows(
        "SELECT *, (SELECT count(*) FROM messages WHERE position BETWEEN first AND last AND flush = f.id)"
        " AS messages FROM flushes f WHERE id > ? AND status IN ('written', 'no_flush') ORDER BY id",
        [flush],
    )
    return [
        FlushResult(
            reason=Reason(row["reason"]),
            status=Outcome(row["status"]),
            session=row["session"],
            chat=row["chat"],
            at=datetime.fromtimestamp(row["at"], settings.zone),
            messages=row["messages"],
            context_tokens=0,
            threshold=0,
            items=tuple(ledger.findings("flush = ? AND verdict = ?", row["id"], Verdict.WRITTEN)),
            input_tokens=row["input_tokens"],
        )
        for row in rows
    ]
