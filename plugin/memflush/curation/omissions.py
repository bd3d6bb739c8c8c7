"""What did not reach the notes: rejected proposals, ranges judged NO_FLUSH, and ranges that keep failing."""

from dataclasses import dataclass
from datetime import datetime
from sqlite3 import Row
from typing import Literal

from memflush.curation.audit import Scope, moments
from memflush.curation.docket import PAGE
from memflush.store import Store

# A failure is of interest while its range is pending, and of its retries only the widest.
_OMISSIONS = """
WITH calls AS (
    SELECT f.*, z.at AS said, z.state FROM flushes f JOIN messages z ON z.position = f.last
    WHERE z.at >= :since AND z.at < :until
), omissions AS (
    SELECT 'rejected-' || n.rowid AS id, 'rejected' AS outcome, c.id AS flush,
           n.text, n.quote, n.message, n.reason
    FROM calls c JOIN findings n ON n.flush = c.id WHERE n.verdict = 'rejected'
    UNION ALL
    SELECT 'flush-' || id, status, id, '', '', '', coalesce(error, '') FROM calls
    WHERE status = 'no_flush' OR id IN (
        SELECT first_value(id) OVER (PARTITION BY first ORDER BY last DESC, id DESC)
        FROM calls WHERE status = 'failed' AND state = 'pending')
)
SELECT o.*, c.said, c.model, (
    SELECT count(*) FROM messages
    WHERE session = c.session AND position BETWEEN c.first AND c.last AND chat = c.chat AND state != 'skipped'
) AS messages
FROM omissions o JOIN calls c ON c.id = o.flush
ORDER BY c.said DESC, o.id LIMIT :limit OFFSET :offset
"""


@dataclass(frozen=True)
class Omission:
    id: str
    outcome: Literal["rejected", "no_flush", "failed"]
    flush: int
    said: datetime
    """When the flush's range ends."""
    model: str
    messages: int
    reason: str
    """Why the proposal was rejected, or the flush failed."""
    text: str
    quote: str
    message: str
    """These three are a rejected proposal's. It has no message if its quote was not found."""


@dataclass(frozen=True)
class Omissions:
    omissions: list[Omission]
    has_more: bool


def omissions(store: Store, scope: Scope, offset: int) -> Omissions:
    """A page of them, the latest first."""
    rows = store.journal.db.rows(_OMISSIONS, moments(store, scope) | {"limit": PAGE + 1, "offset": offset})
    return Omissions([_omission(store, row) for row in rows[:PAGE]], has_more=len(rows) > PAGE)


def _omission(store: Store, row: Row) -> Omission:
    fields = dict(row)
    fields["said"] = datetime.fromtimestamp(row["said"], store.settings.zone)
    return Omission(**fields)
