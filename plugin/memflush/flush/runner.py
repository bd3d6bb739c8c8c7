"""Meets demands: one process at a time for each session, with back-off after a failure."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, time
from pathlib import Path

from filelock import FileLock, Timeout

from memflush.config.settings import Settings
from memflush.flush import digest
from memflush.flush.allowance import CapReachedError, Meter
from memflush.flush.extractors import Extractor, extractor_named, request_tokens
from memflush.flush.flusher import Flusher, Run
from memflush.flush.intake import Intake, Tally
from memflush.flush.prompt import Material, build_request
from memflush.flush.reconciler import Reconciler
from memflush.flush.writer import Writer
from memflush.journal.ledger import Ledger
from memflush.journal.records import FlushResult, Outcome, Reason
from memflush.journal.schedule import Demand, Schedule, backoff
from memflush.models.chat.choice import HOST, runs_in_gateway
from memflush.models.faults import Fault, ModelError
from memflush.progress import Progress, unreported
from memflush.search.index import Index
from memflush.text import fingerprint

PATIENCE_SECONDS = 60
"""A command starts no new try once its flushes have been failing for this long."""

_PAGE = 2_000
_POLL_SECONDS = 0.5

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Report:
    flushes: list[FlushResult]
    pending_messages: int
    model: str
    error: str | None = None
    """Why messages are still pending."""
    new_messages: int = 0
    broken_lines: int = 0


@dataclass(frozen=True)
class Estimate:
    messages: int
    calls: int
    input_tokens: int
    sessions: int = 0


@dataclass
class Patience:
    """How a command's flushes have been going."""

    failures: int = 0
    failing_since: float = 0
    gave_up: bool = False
    error: str | None = None
    """Why messages were left pending."""


@dataclass(frozen=True)
class Runner:
    settings: Settings
    intake: Intake
    ledger: Ledger
    schedule: Schedule
    writer: Writer
    index: Index
    reconciler: Reconciler
    folder: Path
    """For the locks."""
    meter: Meter
    clock: Callable[[], float]
    sleep: Callable[[float], None]

    def flusher(self, model: str | Extractor, *, metered: bool = False) -> Flusher:
        """For a model's name, or an extractor. Only what is `metered` counts against the daily cap."""
        extractor = (
            extractor_named(model, self.settings, self.meter.model) if isinstance(model, str) else model
        )
        return Flusher(
            self.settings, extractor, self.ledger, self.writer, self.index, self.clock, metered=metered
        )

    def gateway_lock(self) -> FileLock:
        """Held by a gateway for as long as it serves the workspace."""
        return FileLock(self.folder / "gateway.lock", timeout=0, thread_local=False)

    def gateway_is_running(self) -> bool:
        try:
            with self.gateway_lock():
                return False
        except Timeout:
            return True

    def flush_pending(self, model: str | None, since: date | None, progress: Progress) -> Report:
        """Flush every session now; with `since`, also the history from that day on."""
        name = model or self.settings.flush.model or HOST
        flusher = None if model is None and runs_in_gateway(name) else self.flusher(name)
        last_flush, tally = self.ledger.last_flush(), self.demand_all(since, progress)
        total = self.ledger.count_pending()

        def report() -> None:
            progress("Flushing", max(total - self.ledger.count_pending(), 0), total)

        if flusher:
            patience = Patience()
            results, error = self.drain(flusher, patience, after_range=report), patience.error
            self.reconcile(flusher, patience)
        else:
            error = self._wait_for_gateway(report)
            results = self.ledger.results_after(last_flush, self.settings.zone)
        return Report(
            results, self.ledger.count_pending(), name, error, tally.new_messages, tally.broken_lines
        )

    def demand_all(self, since: date | None, progress: Progress = unreported) -> Tally:
        """Make a flush due in every session; with `since`, also of the history from that day on."""
        tally = Tally()
        self.intake.read_host(tally, progress)
        if since:
            self.ledger.revive_history(self._start_of(since))
        for session in self.ledger.sessions_with_pending():
            self.intake.demand(session, Reason.MANUAL)
        return tally

    def estimate(self, since: date, progress: Progress) -> Estimate:
        """What flushing the history from that day on would send."""
        self.intake.read_host(progress=progress)
        options, zone = self.settings.flush, self.settings.zone
        messages = calls = tokens = after = 0
        sessions = set()
        while page := self.ledger.history_since(self._start_of(since), after=after, limit=_PAGE):
            after = page[-1].position
            messages += len(page)
            for session in {message.session for message in page}:
                sessions.add(session)
                in_session = [message for message in page if message.session == session]
                for part in digest.pack(in_session, options.max_input_tokens):
                    calls += 1
                    tokens += request_tokens(build_request(Material(part), options, zone))
        return Estimate(messages, calls, tokens, len(sessions))

    def attempt(
        self, flusher: Flusher, demand: Demand, after_range: Callable[[], None] = lambda: None
    ) -> Run:
        """One try. If another thread or process has met the demand meanwhile, the run is empty."""
        # Sessions share 256 lock files, so that their number does not grow.
        with FileLock(self.folder / "locks" / fingerprint(demand.session, size=1)):
            current = next((d for d in self.schedule.demands(demand.session) if d.id == demand.id), None)
            if current is None:
                return Run(demand)
            run = flusher.run(current, after_range)
            if run.error is None:
                self.schedule.complete(current)
            elif isinstance(run.error, CapReachedError):
                self.schedule.hold(current, str(run.error), self.clock(), run.error.retry_after)
            else:
                now, lasting = self.clock(), not _may_pass(run)
                self.schedule.postpone(current, str(run.error), now, _retry_after(run), lasting=lasting)
            return run

    def drain(
        self,
        flusher: Flusher,
        patience: Patience,
        session: str | None = None,
        after_range: Callable[[], None] = lambda: None,
    ) -> list[FlushResult]:
        """Meet every demand now, or give up. A failure that a later try made good is not reported."""
        results: list[FlushResult] = []
        while not patience.gave_up and (demands := self.schedule.demands(session)):
            began = self.clock()
            run = self.attempt(flusher, demands[0], after_range)
            if run.error and self._wait_to_retry(run, patience, began):
                results += [result for result in run.results if result.status is not Outcome.FAILED]
                continue
            results += run.results
            patience.failures, patience.gave_up = 0, run.error is not None
            patience.error = next((r.error for r in reversed(run.results) if r.error), patience.error)
        return results

    def reconcile(self, flusher: Flusher, patience: Patience) -> None:
        """At the end of a command. If it fails, the next flush or the gateway tries again."""
        if flusher.chat_model and not patience.gave_up:
            self.reconciler.run(flusher.chat_model)

    def _wait_for_gateway(self, report: Callable[[], None]) -> str | None:
        """Only the gateway can reach the host's model. It sees the demands in the journal, and meets them."""
        self.schedule.hasten(self.clock(), gap=0)
        while self.schedule.demands():
            if not self.gateway_is_running():
                return (
                    "The host's model can be reached only through the gateway, which is not running "
                    "memflush. It will flush these messages when it starts. To do it now, pass --model."
                )
            if (trouble := self.schedule.trouble()) and trouble.retry_at > self.clock() + _POLL_SECONDS:
                return trouble.error
            report()
            self.sleep(_POLL_SECONDS)
        return None

    def _start_of(self, day: date) -> float:
        return datetime.combine(day, time.min, self.settings.zone).timestamp()

    def _wait_to_retry(self, run: Run, patience: Patience, began: float) -> bool:
        if not patience.failures:
            patience.failing_since = began
        patience.failures += 1
        pause = max(backoff(patience.failures), _retry_after(run))
        if not _may_pass(run) or self.clock() + pause > patience.failing_since + PATIENCE_SECONDS:
            return False
        log.warning("%s. Trying again in %.0f s.", str(run.error).rstrip("."), pause)
        self.sleep(pause)
        return True


def _may_pass(run: Run) -> bool:
    """Whether waiting can help. A wrong key or a full disk needs a person."""
    return isinstance(run.error, ModelError) and run.error.fault is not Fault.MISCONFIGURED


def _retry_after(run: Run) -> float:
    return run.error.retry_after if isinstance(run.error, ModelError) else 0
