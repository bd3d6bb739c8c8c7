"""A `Service` with no threads: its background work is done when the test says so."""

import pytest

from memflush.audience import PRIVATE
from memflush.service import Service
from memflush.service.background import Activity
from memflush.service.conversation import Conversation
from memflush.service.worker import Worker
from tests.builders import START
from tests.desk import Desk


class Running:
    def __init__(self, desk):
        self.desk = desk
        self.owner = Conversation("main", "agent:main:main", None, PRIVATE, is_stored=True)
        self.guest = Conversation("main", "agent:main:main", None, "telegram.direct.2", is_stored=True)
        self.service = None
        self._workers = []

    def start(self, started=START, **flush):
        """Also a restart, with these `memoryFlush` settings, and `plugin` for the rest of our entry."""
        self.stop()
        self.desk.configure(**flush)
        workers = self._workers = []

        class Stepped(Worker):
            def start(self):
                workers.append(self)

            def stop(self, patience):
                workers.remove(self)

        self.service = Service(self.desk.store, started, Stepped)
        self.service.start()
        self.settle()

    def stop(self):
        if self.service:
            self.service.stop()
        self.service = None

    def settle(self):
        """Twice over, since each worker can give the others work."""
        for worker in self._workers * 2:
            while worker.work_once() == 0:
                pass

    def hear(self, transcript, loses_context=None):
        """The host has stored the transcript, and a hook says so."""
        self.desk.host.save(transcript)
        self.desk.clock.now = max(self.desk.clock.now, transcript.at.timestamp())
        self.service.hear(Activity("main", transcript.id, transcript.key, loses_context=loses_context))
        self.settle()

    def wait(self, seconds, step=60):
        for passed in range(0, seconds, step):
            self.desk.clock.now += min(step, seconds - passed)
            self.settle()


@pytest.fixture
def desk(tmp_path):
    desk = Desk(tmp_path)
    yield desk
    desk.close()


@pytest.fixture
def running(desk):
    running = Running(desk)
    running.start()
    yield running
    running.stop()
