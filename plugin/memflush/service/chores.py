"""What is done by the calendar: promotion, and dropping old transcript text."""

import logging

from memflush.config.options import DAY_SECONDS
from memflush.curation import forget, promotion
from memflush.curation.promotion import Distillation
from memflush.store import Store
from memflush.text import fingerprint

_PERIODS = {"daily": DAY_SECONDS, "weekly": 7 * DAY_SECONDS}
_REST_SECONDS = 600.0

# In the journal, so that a restart neither repeats a chore nor tells of a proposal again.
_EXPIRED_AT = "expired_at"
_DISTILLED_AT = "distilled_at"
_PROPOSAL = "distill_proposal"
_UNTOLD = "distill_notice"

log = logging.getLogger(__name__)


class Chores:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._heard_heartbeat = False

    def hear_heartbeat(self) -> None:
        self._heard_heartbeat = True

    def do_what_is_due(self) -> float:
        """Returns the seconds until the next round."""
        store, options = self._store, self._store.settings.curation
        if options.keep_transcript_days and self._is_due(_EXPIRED_AT, DAY_SECONDS):
            if expired := forget.expire(store):
                log.info("dropped the text of %d messages (keepTranscriptDays)", expired)
            store.journal.note(_EXPIRED_AT, store.clock())

        on_heartbeat = self._heard_heartbeat and options.distill_schedule == "heartbeat"
        self._heard_heartbeat = False
        period = _PERIODS.get(options.distill_schedule)
        if on_heartbeat or (period and self._is_due(_DISTILLED_AT, period)):
            self._conclude(promotion.distill(store, apply=options.distill_applies))
            store.journal.note(_DISTILLED_AT, store.clock())
        return _REST_SECONDS

    def take_notice(self) -> str | None:
        notice: str | None = self._store.journal.recall(_UNTOLD)
        if notice:
            self._store.journal.note(_UNTOLD, None)
        return notice

    def _is_due(self, last_done: str, period: float) -> bool:
        return self._store.clock() - float(self._store.journal.recall(last_done) or 0) >= period

    def _conclude(self, result: Distillation) -> None:
        journal = self._store.journal
        if result.applied:
            log.info("promoted %d items, and took out %d", len(result.added), len(result.removed))
        moves = [sorted((move.id, move.path) for move in each) for each in (result.added, result.removed)]
        proposal = fingerprint(*moves) if any(moves) and not result.applied else None
        if proposal != journal.recall(_PROPOSAL):
            journal.note(_UNTOLD, proposal and _notice_of(result))
            journal.note(_PROPOSAL, proposal)


def _notice_of(proposal: Distillation) -> str:
    """It quotes no item, since `forget` would not find the words where the notice waits."""
    return (
        f"memflush proposes changes to MEMORY.md and the topic files: {len(proposal.added)} to add, "
        f"{len(proposal.removed)} to remove. `memflush distill` shows them, and --apply makes them."
    )
