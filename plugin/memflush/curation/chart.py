"""How a session's context grew, and where it was flushed and compacted."""

from dataclasses import dataclass
from datetime import datetime

from memflush.errors import InputError
from memflush.journal.reports import BoundaryMark, FlushMark
from memflush.store import Store

STRETCH = 600
"""The most messages on one chart. A main session can go on for months."""


@dataclass(frozen=True)
class Chart:
    session: str
    key: str
    threshold: int
    """By today's settings."""
    positions: list[int]
    tokens: list[int]
    """The size of the context at each of those messages."""
    flushes: list[FlushMark]
    boundaries: list[BoundaryMark]
    began: datetime
    ended: datetime
    earlier_messages: int
    all_messages: int


def chart(store: Store, session: str, position: int | None) -> Chart:
    """The stretch of a session around a position, or else its end."""
    reports = store.reports
    total = reports.count_messages(session)
    if not total:
        raise InputError(
            f"There is no session {session!r}. `memflush audit` shows the session of each flush."
        )
    earlier = max(total - STRETCH, 0)
    if position is not None:
        ahead = reports.count_messages(session, before=position)
        earlier = min(earlier, max(ahead - STRETCH // 2, 0))
    sizes = reports.context_sizes(session, offset=earlier, limit=STRETCH)
    first, last = sizes[0], sizes[-1]
    return Chart(
        session=session,
        key=store.schedule.key_of(session),
        threshold=store.intake.limits(session).threshold,
        positions=[size.position for size in sizes],
        tokens=[size.tokens for size in sizes],
        flushes=reports.flush_marks(session, first.position, last.position),
        boundaries=reports.boundary_marks(session, first.position, last.position),
        began=first.at,
        ended=last.at,
        earlier_messages=earlier,
        all_messages=total,
    )
