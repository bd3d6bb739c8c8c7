"""The background's work besides saving. Each job returns the seconds until its next round."""

import logging

from memflush.config.options import DAY_SECONDS
from memflush.curation import expiry, promotion
from memflush.curation.promotion import Distillation
from memflush.errors import MemflushError
from memflush.search.backend import Backend
from memflush.store import Store
from memflush.text import fingerprint

_PERIODS = {"daily": DAY_SECONDS, "weekly": 7 * DAY_SECONDS}
_CHORE_REST_SECONDS = 600.0

# In the journal, so that a restart neither repeats a chore nor tells of a proposal again.
_EXPIRED_AT = "expired_at"
_DISTILLED_AT = "distilled_at"
_PROPOSAL = "distill_proposal"
_UNTOLD = "distill_notice"

_MODEL_REST_SECONDS = 60.0

_POLL_SECONDS = 3.0
"""It looks, and is not told: an editor or a command may change the notes as well as a flush."""
_LONGEST_PAUSE = 60.0

log = logging.getLogger(__name__)


class Chores:
    """What is done by the calendar: promotion, and dropping old transcript text."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._heard_heartbeat = False

    def hear_heartbeat(self) -> None:
        self._heard_heartbeat = True

    def do_what_is_due(self) -> float:
        store, options = self._store, self._store.settings.curation
        if options.keep_transcript_days and self._is_due(_EXPIRED_AT, DAY_SECONDS):
            if expired := expiry.expire(store):
                log.info("dropped the text of %d messages (keepTranscriptDays)", expired)
            store.journal.note(_EXPIRED_AT, store.clock())

        promotion.follow(store)
        on_heartbeat = self._heard_heartbeat and options.distill_schedule == "heartbeat"
        self._heard_heartbeat = False
        period = _PERIODS.get(options.distill_schedule)
        if on_heartbeat or (period and self._is_due(_DISTILLED_AT, period)):
            self._conclude(promotion.distill(store, apply=options.distill_applies))
            store.journal.note(_DISTILLED_AT, store.clock())
        return _CHORE_REST_SECONDS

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


class ModelCare:
    """Keeps the search models ready, the vectors up to date, and the memory free when nobody asks."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._warmed_up: tuple[str | None, str | None] | None = None

    def tend(self) -> float:
        """One batch of vectors at most."""
        store = self._store
        self._warm_up()
        began = store.clock()
        if store.searcher.embed_some():
            # A rest as long as the work, in which the gateway has every core and a recall has the model.
            return max(store.clock() - began, 0)
        store.searcher.release_if_idle()
        return _MODEL_REST_SECONDS

    def _warm_up(self) -> None:
        """At the start, and again after a fetch or a change in the notes' language."""
        searcher = self._store.searcher
        status = searcher.status()
        chosen = (status.embedder, status.cross_encoder)
        if chosen == self._warmed_up:
            return
        if self._warmed_up:
            searcher.encoders.release()
        self._store.recaller.warm_up()
        self._warmed_up = chosen


class Publisher:
    """Keeps the search back end up to date, and keeps trying while it is away.

    Text and vectors are two jobs, so that a slow embedder never delays a correction or a `forget`.
    """

    def __init__(self, store: Store, backend: Backend) -> None:
        self._store = store
        self._backend = backend
        self._pause = _POLL_SECONDS
        self._is_current = False

    def publish(self) -> float:
        name, was_failing = self._store.settings.search.backend, self._pause > _POLL_SECONDS
        try:
            self._store.recovering(self._backend.publish)
        except (MemflushError, OSError) as error:
            if not was_failing:
                log.warning("publishing to %s failed, and will be tried again: %s", name, error)
            self._is_current, self._pause = False, min(2 * self._pause, _LONGEST_PAUSE)
        else:
            if was_failing:
                log.info("publishing to %s has caught up", name)
            self._is_current, self._pause = True, _POLL_SECONDS
        return self._pause

    def embed(self) -> float:
        """One batch, and then a rest as long as the work."""
        began = self._store.clock()
        if self._is_current and self._store.embed_for_backend():
            return max(self._store.clock() - began, 0)
        return _POLL_SECONDS
