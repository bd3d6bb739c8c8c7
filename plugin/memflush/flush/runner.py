"""Meets demands: one process at a time for each session, with back-off after a failure."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from memflush.flush.flusher import CapReachedError, Flusher, Run
from memflush.journal.ledger import FlushResult
from memflush.journal.records import Outcome
from memflush.journal.schedule import Demand, Schedule, backoff
from memflush.models.faults import Fault, ModelError
from memflush.text import fingerprint

PATIENCE_SECONDS = 60
"""A command starts no new try once its flushes have been failing for this long."""

log = logging.getLogger(__name__)


@dataclass
class Patience:
    """How a command's flushes have been going."""

    failures: int = 0
    failing_since: float = 0
    gave_up: bool = False
    error: str | None = None
    """Why messages were left pending."""


class Runner:
    def __init__(
        self,
        flusher: Flusher,
        schedule: Schedule,
        lock_folder: Path,
        clock: Callable[[], float],
        sleep: Callable[[float], None],
    ) -> None:
        self._flusher = flusher
        self._schedule = schedule
        self._lock_folder = lock_folder
        self._clock = clock
        self._sleep = sleep

    def attempt(self, demand: Demand, after_range: Callable[[], None] = lambda: None) -> Run:
        """One try. If another thread or process has met the demand meanwhile, the run is empty."""
        # Sessions share 256 lock files, so that their number does not grow.
        with FileLock(self._lock_folder / "locks" / fingerprint(demand.session, size=1)):
            current = next((d for d in self._schedule.demands(demand.session) if d.id == demand.id), None)
            if current is None:
                return Run(demand)
            run = self._flusher.run(current, after_range)
            if run.error is None:
                self._schedule.complete(current)
            elif isinstance(run.error, CapReachedError):
                self._schedule.hold(current, str(run.error), self._clock(), run.error.retry_after)
            else:
                now, lasting = self._clock(), not _may_pass(run)
                self._schedule.postpone(current, str(run.error), now, _retry_after(run), lasting=lasting)
            return run

    def drain(
        self, patience: Patience, session: str | None = None, after_range: Callable[[], None] = lambda: None
    ) -> list[FlushResult]:
        """Meet every demand now, or give up. A failure that a later try made good is not reported."""
        results: list[FlushResult] = []
        while not patience.gave_up and (demands := self._schedule.demands(session)):
            began = self._clock()
            run = self.attempt(demands[0], after_range)
            if run.error and self._wait_to_retry(run, patience, began):
                results += [result for result in run.results if result.status is not Outcome.FAILED]
                continue
            results += run.results
            patience.failures, patience.gave_up = 0, run.error is not None
            patience.error = next((r.error for r in reversed(run.results) if r.error), patience.error)
        return results

    def _wait_to_retry(self, run: Run, patience: Patience, began: float) -> bool:
        if not patience.failures:
            patience.failing_since = began
        patience.failures += 1
        pause = max(backoff(patience.failures), _retry_after(run))
        if not _may_pass(run) or self._clock() + pause > patience.failing_since + PATIENCE_SECONDS:
            return False
        log.warning("%s. Trying again in %.0f s.", str(run.error).rstrip("."), pause)
        self._sleep(pause)
        return True


def _may_pass(run: Run) -> bool:
    """Whether waiting can help. A wrong key or a full disk needs a person."""
    return isinstance(run.error, ModelError) and run.error.fault is not Fault.MISCONFIGURED


def _retry_after(run: Run) -> float:
    return run.error.retry_after if isinstance(run.error, ModelError) else 0
