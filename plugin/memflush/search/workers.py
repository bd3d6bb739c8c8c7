"""Work that is waited for only until a deadline, because a model or a server may hang."""

import queue
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass
from typing import Any, Self, TypeVar

T = TypeVar("T")

_MOST_THREADS = 8
_CLOSING_SECONDS = 2


@dataclass(frozen=True)
class Deadline:
    at: float

    @classmethod
    def after(cls, milliseconds: float) -> Self:
        return cls(time.monotonic() + milliseconds / 1000)

    @property
    def seconds_left(self) -> float:
        return min(max(self.at - time.monotonic(), 0), threading.TIMEOUT_MAX)

    @property
    def has_passed(self) -> bool:
        return self.seconds_left == 0

    def halfway(self) -> "Deadline":
        """For a step that must leave time to do without it."""
        return Deadline(self.at - self.seconds_left / 2)

    def wait_for(self, outcome: Future[T]) -> T:
        try:
            return outcome.result(self.seconds_left)
        finally:
            outcome.cancel()


class Workers:
    """Unlike the threads of a `ThreadPoolExecutor`, one that hangs does not keep the process alive."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._lock = threading.Lock()
        self._jobs: queue.SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None] = queue.SimpleQueue()
        self._unfinished: set[Future[Any]] = set()
        self._threads = 0

    def run(self, work: Callable[[], T], deadline: Deadline) -> T:
        """The work's result, or `TimeoutError`. Work that has begun goes on, so a late model still loads."""
        return deadline.wait_for(self.start(work))

    def start(self, work: Callable[[], T]) -> Future[T]:
        outcome: Future[T] = Future()
        with self._lock:
            self._unfinished = {job for job in self._unfinished if not job.done()} | {outcome}
            if self._threads < min(len(self._unfinished), _MOST_THREADS):
                self._threads += 1
                threading.Thread(target=self._serve, name=f"memflush-{self._name}", daemon=True).start()
            self._jobs.put((work, outcome))
        return outcome

    def close(self) -> None:
        """Waits a little, so that a database or a model is not taken from under work that is nearly done."""
        wait([job for job in self._unfinished if not job.done()], _CLOSING_SECONDS)
        with self._lock:
            for _ in range(self._threads):
                self._jobs.put(None)
            self._threads = 0

    def _serve(self) -> None:
        while job := self._jobs.get():
            work, outcome = job
            if outcome.set_running_or_notify_cancel():
                try:
                    outcome.set_result(work())
                except Exception as error:
                    outcome.set_exception(error)
