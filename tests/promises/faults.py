"""Gateways on one workspace, each a process that is killed or meets a fault at a chosen step.

A gateway is the front end's `Server` with its workers. We play the adapter, the host and the model, and
make time pass faster. A step is any call with an effect outside the process: an SQL statement that writes,
a write to a note, a sync or a model call.
"""

import errno
import multiprocessing
import os
import random
import re
import signal
import sqlite3
import threading
import time
import traceback
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import orjson

from memflush.database import Database
from memflush.errors import MemflushError
from memflush.frontends.gateway import server
from memflush.service.worker import Worker
from memflush.store import Store
from memflush.version import __version__
from tests.builders import START
from tests.desk import DECISION, Model, every_decision, item, outage

STEPS_OF = {
    "kill": ("execute", "write", "fsync", "model"),
    "kill in mid-write": ("write",),
    "full disk": ("execute", "write", "fsync"),
    "outage": ("model",),
    "garbage": ("model",),
}
UNHARMED, STRUCK, CRASHED, STUCK, KILLED = 0, 1, 3, 4, -signal.SIGKILL

_SPEED = 1_000
_PATIENCE_SECONDS = 60
_READS = ("SELECT", "PRAGMA", "WITH")
_GARBAGE = sorted((Path(__file__).parents[2] / "fixtures" / "replies" / "failure").iterdir())
_WORDINGS = ("We decided on", "We decided to go with", "We decided in favour of")


@dataclass(frozen=True)
class Fault:
    kind: str
    at: int
    """It counts the steps that the kind can strike, from 1."""
    lasts: int = 1


class FastClock:
    """The same in every process."""

    def __init__(self):
        self.skipped = 0
        self._began = time.monotonic()

    def __call__(self):
        return START.timestamp() + self.skipped + (time.monotonic() - self._began) * _SPEED


class Gateway:
    """Without `threads`, the workers take turns, so that the steps come in the same order each time."""

    def __init__(self, desk, clock, fault=None, *, threads=True):
        """The desk must be closed, since a connection must not cross a fork."""
        self._pipe, far_end = multiprocessing.Pipe()
        child = _Child(desk, clock, fault, threads)
        self._process = multiprocessing.get_context("fork").Process(
            target=child.live, args=[far_end], daemon=True
        )
        self._process.start()
        far_end.close()

    def wait_for_start(self):
        with suppress(EOFError):
            self._pipe.recv()

    def hook(self, hook, chat, **details):
        """As `eventOf` in payloads.js has it. A gateway that is dead hears nothing."""
        self._send({"hook": hook, "agent": "main", "sessionId": chat.id, "sessionKey": chat.key, **details})

    def finish(self, chats, *, wholly=False):
        """Stop it when it has read the chats and no flush is due; `wholly`, when no message is pending."""
        self._send((sum(record["type"] == "message" for chat in chats for record in chat.records), wholly))
        self._process.join()
        self._pipe.close()
        return self._process.exitcode

    def _send(self, message):
        with suppress(ConnectionError):
            self._pipe.send(message)


class Command:
    """A process that does one thing with the owner's `Memory`."""

    def __init__(self, desk, clock, work, fault=None):
        child = _Child(desk, clock, fault, threads=True)
        self._process = multiprocessing.get_context("fork").Process(
            target=child.run, args=[work], daemon=True
        )
        self._process.start()

    def finish(self):
        self._process.join()
        return self._process.exitcode


def stubs(desk):
    """The lines of items that were cut short, and never completed."""
    return [line for line in desk.notes().split("\n") if re.fullmatch(r"- .*(?<!\^\w{8})", line)]


def copies(desk, besides=()):
    """How often each decision stands in the notes, in any of the model's wordings, as text and as an item."""
    lines = (line for line in desk.notes().split("\n") if line not in besides)
    as_text, as_items = Counter(DECISION.findall("\n".join(lines))), Counter(desk.texts())
    assert as_text.keys() == as_items.keys(), (as_text, as_items)
    return Counter(map(as_said, (as_text | as_items).elements()))


def as_said(text):
    for wording in _WORDINGS:
        text = text.replace(wording, _WORDINGS[0])
    return text


class _Child:
    """What runs in the forked process, and stands for the adapter's end of the `Peer`."""

    def __init__(self, desk, clock, fault, threads):
        self._desk, self._clock, self._fault, self._threads = desk, clock, fault, threads
        self._steps, self._counting = 0, threading.Lock()
        self._code = UNHARMED
        self._store, self._workers = None, []
        self._chance = random.Random(clock())

    def live(self, pipe):
        try:
            self._rig()
            self._serve(pipe)
        except BaseException:
            traceback.print_exc()
            self._code = CRASHED
        finally:
            os._exit(self._code)

    def run(self, work):
        try:
            self._rig()
            self._desk.clock.now = self._clock()
            self._desk.restart()
            work(self._desk.memory)
        except BaseException as error:
            if not (self._code == STRUCK and isinstance(error, MemflushError)):
                traceback.print_exc()
                self._code = CRASHED
        finally:
            os._exit(self._code)

    def call(self, method, request, timeout):
        assert method == "complete"
        return self._model(request["params"], timeout)

    def _serve(self, pipe):
        self._model = Model(self._answer)
        gateway = server.Server(self)
        greeting = {
            "version": __version__,
            "started": START.timestamp() * 1000,
            "stateDir": str(self._desk.state_dir),
            "config": orjson.loads(self._desk.config.read_bytes()),
        }
        try:
            gateway.start(greeting)
        except (MemflushError, OSError, sqlite3.OperationalError):
            if self._code == STRUCK:
                return  # the adapter would start another
            raise
        pipe.send("started")
        while isinstance(message := pipe.recv(), dict):
            gateway.event(message)
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not self._is_at_rest(*message):
            if time.monotonic() > deadline:
                self._code = STUCK
                break
            self._let_work()
        gateway.stop()

    def _is_at_rest(self, messages, wholly):
        """It only reads, so every repair is the gateway's own."""
        with suppress(sqlite3.DatabaseError):
            states = self._store.ledger.count_by_state()
            is_busy = self._store.schedule.demands() or (wholly and states["pending"])
            return sum(states.values()) == messages and not is_busy
        return False

    def _let_work(self):
        if self._threads:
            time.sleep(0.005)
        for worker in self._workers:
            worker.work_once()
            self._clock.sleep(10)

    def _rig(self):
        execute, write, fsync, work_once = Database.execute, os.write, os.fsync, Worker.work_once

        def open_store(settings, host):
            self._store = Store(settings, host=host, clock=self._clock)
            return self._store

        def faulty_execute(database, sql, parameters=()):
            if not sql.lstrip().startswith(_READS) and self._strikes("execute"):
                raise sqlite3.OperationalError("database or disk is full")
            return execute(database, sql, parameters)

        def faulty_write(descriptor, data):
            if self._strikes("write", begin=partial(write, descriptor, data[: len(data) * 2 // 3])):
                raise OSError(errno.ENOSPC, "No space left on device")
            return write(descriptor, data)

        def faulty_fsync(descriptor):
            if self._strikes("fsync"):
                raise OSError(errno.ENOSPC, "No space left on device")
            fsync(descriptor)

        def hasty_round(worker):
            pause = work_once(worker)
            fault = worker.fault or ""
            if fault.startswith("an unexpected") and not (self._code and "OperationalError" in fault):
                os._exit(CRASHED)  # a worker would outlive it, and so hide it
            return pause / _SPEED

        server.Store, Worker.work_once = open_store, hasty_round
        Database.execute, os.write, os.fsync = faulty_execute, faulty_write, faulty_fsync
        if not self._threads:
            Worker.start = lambda worker: self._workers.append(worker)
            Worker.stop = lambda worker, patience: None

    def _answer(self, prompt):
        """Like a real model, it need not word a decision the same way twice."""
        if not self._strikes("model"):
            quotes = [found["quote"] for found in every_decision(prompt)]
            return [item(each.replace(_WORDINGS[0], self._chance.choice(_WORDINGS)), each) for each in quotes]
        if self._fault.kind == "outage":
            outage(prompt)
        return self._chance.choice(_GARBAGE).read_text("utf-8")

    def _strikes(self, step, begin=lambda: None):
        """Whether this step is to fail. A kill does not return."""
        fault = self._fault
        if not fault or step not in STEPS_OF[fault.kind]:
            return False
        with self._counting:
            self._steps += 1
            if not fault.at <= self._steps < fault.at + fault.lasts:
                return False
        self._code = max(self._code, STRUCK)
        if fault.kind == "kill in mid-write":
            begin()
        if fault.kind.startswith("kill"):
            os.kill(os.getpid(), signal.SIGKILL)
        return True
