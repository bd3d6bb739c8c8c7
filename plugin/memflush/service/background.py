"""What goes on between turns. Each job has its own thread, so that none waits for another."""

import logging
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from filelock import Timeout

from memflush.config.options import DAY_SECONDS
from memflush.curation import promotion, rewinds
from memflush.errors import MemflushError
from memflush.flush.flusher import Flusher, Run
from memflush.journal.records import Reason
from memflush.journal.schedule import Demand
from memflush.message import Session, is_excluded
from memflush.service.jobs import Chores, ModelCare, Publisher
from memflush.service.worker import Worker
from memflush.store import Store
from memflush.text import count

_POLL_SECONDS = 2.0
"""How soon a demand is seen that another process has made."""
_SWEEP_SECONDS = 60.0
_STOP_SECONDS = 0.5
_CANNOT_WAIT = (Reason.COMPACTION, Reason.RESET, Reason.MANUAL)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Activity:
    """Something happened in a session of the host."""

    agent: str
    session_id: str | None = None
    session_key: str | None = None
    context_window: int | None = None
    loses_context: Reason | None = None
    is_heartbeat: bool = False
    compacted_unseen: bool = False
    """A runtime that owns its context has compacted it, and the transcript will never show that."""


class Background:
    def __init__(
        self,
        store: Store,
        flusher: Flusher,
        started: float,
        awaits_choice: Callable[[str], bool],
        worker: type[Worker],
    ) -> None:
        """`awaits_choice` says whether the owner is choosing what to save from a session."""
        self._store = rewinds.followed_in(store)
        self._flusher = flusher
        self._awaits_choice = awaits_choice
        self._started = started
        self._activity: deque[Activity] = deque()
        self._presence = store.runner.gateway_lock()
        self._watched_journal = self._swept_journal = ""
        self._swept_at = self._retried_at = 0.0
        self._logged_error: str | None = None
        self.chores = Chores(store)
        self._listener = worker("listen", self._listen)
        self._saver = worker("flush", partial(store.recovering, self._flush))
        self._sweeper = worker("sweep", partial(store.recovering, self._sweep))
        self._embedder = worker("embed", ModelCare(store).tend)
        self._housekeeper = worker("chores", partial(store.recovering, self.chores.do_what_is_due))
        self._saving_workers = (self._listener, self._saver, self._sweeper)
        self._workers = [*self._saving_workers, self._embedder, self._housekeeper]
        if store.backend:
            publisher = Publisher(store, store.backend)
            self._workers += [
                worker("publish", publisher.publish),
                worker("publish-vectors", publisher.embed),
            ]

    def start(self) -> None:
        for worker in self._workers:
            worker.start()

    def stop(self) -> None:
        """Whatever is cut short stays pending, and the next start takes it up."""
        for worker in self._workers:
            worker.stop(_STOP_SECONDS)
        self._presence.release(force=True)

    def hear(self, activity: Activity) -> None:
        self._activity.append(activity)
        self._listener.wake()
        if activity.is_heartbeat:
            self.chores.hear_heartbeat()
            self._housekeeper.wake()

    def fault(self) -> str | None:
        """What keeps messages from being saved, if anything does."""
        return next((worker.fault for worker in self._saving_workers if worker.fault), None)

    def read(self, activity: Activity) -> None:
        """Journal what is new in the session, and note the flushes that it makes due."""
        store = self._store
        self.start_watching()
        if activity.session_id:
            store.intake.read_session(activity.agent, activity.session_id, activity.context_window)
        else:
            # The key may by now stand for a session that is new to us.
            store.intake.read_news()
        if activity.compacted_unseen and (
            session := activity.session_id or store.schedule.session_with_key(activity.session_key or "")
        ):
            store.intake.note_compaction(session)
        if activity.loses_context and activity.session_key and store.settings.flush.enabled:
            for session in store.schedule.sessions_with_key(activity.session_key):
                store.intake.demand(session, activity.loses_context)

    def start_watching(self) -> None:
        """Before a journal's first read, because what is journalled unwatched counts as history."""
        store = self._store
        journal = store.journal.identity
        if journal == self._watched_journal:
            return
        store.receipts.set_watching(True, self._started)
        # An uninstall since the gateway's start outdates that moment.
        store.receipts.set_watching(True, store.clock())
        self._watched_journal = journal

    def _listen(self) -> float:
        failure: Exception | None = None
        while self._activity:
            try:
                self._store.recovering(partial(self._follow_up, self._activity.popleft()))
            except Exception as error:
                failure = error  # one session that cannot be read must not hold up the others
            self._saver.wake()
            self._sweeper.wake()
        if failure:
            raise failure
        return _SWEEP_SECONDS

    def _follow_up(self, activity: Activity) -> None:
        self.read(activity)
        self._store.schedule.hasten(self._store.clock())

    def _flush(self) -> float:
        store = self._store
        self._show_presence()
        store.intake.demand_idle()
        due = self._due_demands()
        if due:
            # No hook announces a rewind. The sweep meets the same fault, and tells the owner.
            with suppress(MemflushError):
                self.start_watching()
                store.intake.read_news()
        for demand in due:
            self._log(store.runner.attempt(self._flusher, demand))
            store.intake.after_reading()  # a message may have been taken back while the model had it
        return 0 if due or self._reconcile() else _POLL_SECONDS

    def _reconcile(self) -> bool:
        """One call at a time, so that a flush never waits behind more. Whether there was anything to do."""
        store, model = self._store, self._flusher.chat_model
        if not (model and store.settings.flush.enabled and store.unreconciled.is_due(store.clock())):
            return False
        store.reconciler.run(model, metered=True, most=1)
        promotion.follow(store)
        return True

    def _due_demands(self) -> list[Demand]:
        """While the owner chooses from a preview, a flush that can wait would only choose for them."""
        due = [demand for demand in self._store.schedule.demands() if demand.retry_at <= self._store.clock()]
        urgent = {demand.session for demand in due if demand.reason in _CANNOT_WAIT}
        return [each for each in due if each.session in urgent or not self._awaits_choice(each.session)]

    def _show_presence(self) -> None:
        """Tells the command line that the host's model is within reach."""
        if not Path(self._presence.lock_file).exists():
            self._presence.release(force=True)  # it was deleted with the journal's folder
        if not self._presence.is_locked:
            with suppress(Timeout):
                self._presence.acquire()

    def _sweep(self) -> float:
        """Finds what no hook has announced. For a new journal, that is everything."""
        store = self._store
        journal = store.journal.identity
        is_due = journal != self._swept_journal or store.clock() - self._swept_at >= _SWEEP_SECONDS
        try:
            if is_due:
                self.start_watching()
                store.intake.read_news(audit=True)
                if journal != self._swept_journal:
                    store.intake.review_waiting()
                self._retry_stubborn()
                self._swept_journal, self._swept_at = journal, store.clock()
                self._saver.wake()
        finally:
            store.index.refresh(glance=not is_due)
            store.intake.unindex_taken_back()
            self._embedder.wake()
        return min(max(self._swept_at + _SWEEP_SECONDS - store.clock(), 1), _SWEEP_SECONDS)

    def _retry_stubborn(self) -> None:
        """At a start, and daily. Their session's next flush would try them, but it may never come."""
        store = self._store
        if not store.settings.flush.enabled or store.clock() - self._retried_at < DAY_SECONDS:
            return
        last = store.journal.last_position()
        for session in store.ledger.sessions_with_pending():
            stubborn = store.ledger.pending(session, after=0, through=last, limit=1, stubborn=True)
            known = Session(session, store.schedule.key_of(session))
            if stubborn and not is_excluded(known, store.settings.excluded_chats):
                store.intake.demand(session, Reason.IDLE)
        self._retried_at = store.clock()

    def _log(self, run: Run) -> None:
        for result in run.results:
            if not result.error:
                log.info(
                    "flushed %s (%s): %s",
                    count(result.messages, "message"),
                    result.reason,
                    count(len(result.items), "item"),
                )
            elif result.error != self._logged_error:
                log.warning("a flush (%s) failed, and stays pending: %s", result.reason, result.error)
            self._logged_error = result.error
