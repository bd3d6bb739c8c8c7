"""The thread that the other tests of the service do without."""

from queue import Queue

from memflush.errors import MemflushError
from memflush.service.worker import Worker

FOREVER = 3600


def test_a_worker_outlives_a_fault_and_runs_when_woken():
    outcomes, faults_seen = iter([MemflushError("The disk is full."), KeyError("private"), None]), Queue()

    def job():
        faults_seen.put(worker.fault)
        if outcome := next(outcomes, None):
            raise outcome
        return FOREVER

    worker = Worker("test", job)
    worker.start()
    seen = []
    for _ in range(4):
        seen.append(faults_seen.get(timeout=20))
        worker.wake()
    worker.stop(20)

    assert seen == [None, "The disk is full.", "an unexpected KeyError; see the gateway's log", None]
