"""A background thread that does a job again and again, and outlives its faults."""

import logging
import threading
from collections.abc import Callable

from memflush.errors import MemflushError

_PAUSE_AFTER_FAULT = 30.0

log = logging.getLogger(__name__)


class Worker:
    def __init__(self, name: str, job: Callable[[], float]) -> None:
        """`job` returns the seconds until its next round. `wake` cuts that wait short."""
        self.fault: str | None = None
        """Why the last round failed, if it did."""
        self._job = job
        self._woken = threading.Event()
        self._stopping = False
        self._thread = threading.Thread(target=self._work, name=f"memflush-{name}", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        self._woken.set()

    def stop(self, patience: float) -> None:
        """Ends after the round that is under way."""
        self._stopping = True
        self._woken.set()
        if self._thread.is_alive():
            self._thread.join(patience)

    def work_once(self) -> float:
        """One round. Returns the seconds until the next."""
        try:
            pause = self._job()
        except Exception as error:
            expected = isinstance(error, MemflushError | OSError)
            fault = str(error) if expected else f"an unexpected {type(error).__name__}; see the gateway's log"
            if fault != self.fault:
                log.error("%s", fault, exc_info=not expected)
            self.fault = fault
            return _PAUSE_AFTER_FAULT
        self.fault = None
        return pause

    def _work(self) -> None:
        while not self._stopping:
            self._woken.wait(self.work_once())
            self._woken.clear()
