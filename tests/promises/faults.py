"""Processes that flush one workspace, and are killed or meet a fault at a chosen step.

A step is any call with an effect outside the process: an SQL statement, a write, a sync or a model call.
"""

import errno
import multiprocessing
import os
import signal
import sqlite3
from collections import Counter

from memflush.database import Database
from memflush.errors import MemflushError
from memflush.models.chat.host import HostError
from tests.desk import DECISION, Desk

FAULTS = ("kill", "kill in mid-write", "full disk", "outage")
UNHARMED, STRUCK, CRASHED = 0, 1, 3
_READS = ("SELECT", "PRAGMA", "WITH")


def start(folder, state_dir, fault=None, at=0):
    """A process that does what a gateway does on a turn. It is unharmed if it never gets to step `at`."""
    process = multiprocessing.get_context("fork").Process(target=_work, args=(folder, state_dir, fault, at))
    process.start()
    return process


def run(folder, state_dir, fault=None, at=0):
    process = start(folder, state_dir, fault, at)
    process.join()
    return process.exitcode


def copies(desk):
    """How often each decision stands in the notes, as text and as an item."""
    as_text = Counter(DECISION.findall(desk.notes()))
    assert as_text == Counter(desk.texts())
    return as_text


def _work(folder, state_dir, fault, at):
    steps, struck = 0, False

    def step(call, *, counts=lambda *_: True):
        def stepping(*arguments):
            nonlocal steps, struck
            steps += counts(*arguments)
            if fault == "outage" and call.__name__ != "every_decision":
                return call(*arguments)
            if fault and not struck and steps >= at and counts(*arguments):
                struck = True
                _strike(fault, call, arguments)
            return call(*arguments)

        return stepping

    Database.execute = step(
        Database.execute, counts=lambda _, sql, *rest: not sql.lstrip().startswith(_READS)
    )
    os.write, os.fsync = step(os.write), step(os.fsync)
    code = CRASHED
    try:
        desk = Desk(folder, state_dir, configured=True)
        desk.model.script = step(desk.model.script)
        desk.clock.now += 10**6
        desk.store.schedule.hasten(desk.clock(), gap=-(10**9))
        desk.watch()
        code = STRUCK if struck else UNHARMED
    except (MemflushError, OSError, sqlite3.OperationalError):
        code = STRUCK
    finally:
        os._exit(code)


def _strike(fault, call, arguments):
    if fault == "kill in mid-write" and call.__name__ == "write":
        call(arguments[0], arguments[1][: len(arguments[1]) * 2 // 3])
    if fault.startswith("kill"):
        os.kill(os.getpid(), signal.SIGKILL)
    if call.__name__ == "every_decision":
        raise HostError("500 The model is out of order.")
    if call.__name__ == "execute":
        raise sqlite3.OperationalError("database or disk is full")
    raise OSError(errno.ENOSPC, "No space left on device")
