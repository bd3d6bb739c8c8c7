"""The gateway's real child on a long history: its start, its turns, and the first indexing."""

import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.child import Child, wait_until
from benchmarks.recall_data import locomo
from benchmarks.scale_history import History
from memflush.operations.status import as_journalled
from tests.builders import Transcript

_TURNS = 30
_QUIET_SECONDS = 0.4
_WATCHED_SECONDS = 10
_PATIENT = {"recall": {"deadlineMs": 60_000}}
"""So that a slow recall is measured, and not cut short."""


@contextmanager
def child_on(history: History) -> Iterator[Child]:
    """It ends by SIGKILL, as nothing may depend on a clean stop."""
    command = [sys.executable, "-P", "-m", "memflush.frontends.gateway"]
    environment = os.environ | {"OPENCLAW_STATE_DIR": str(history.home / "state")}
    with (
        (history.home / "log").open("wb") as log,
        subprocess.Popen(
            command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log
        ) as process,
    ):
        try:
            yield Child(process, history.home, _PATIENT)
        finally:
            process.kill()


def cpu_at_rest(child: Child) -> float:
    """Its CPU seconds so far, once its background work has ended."""
    before = -1.0
    while (now := child.cpu_seconds()) != before:
        before = now
        time.sleep(_QUIET_SECONDS)
    return now


def measure(histories: Sequence[History]) -> list[dict[str, float]]:
    """The children take turns. Nothing is asked about the hidden conversations, as it would stay."""
    questions = [question for question, _ in [*locomo(histories[0].data)][-1].questions[:_TURNS]]
    with ExitStack() as stack:
        children, figures = [], []
        for history in histories:
            children.append(child := stack.enter_context(child_on(history)))
            figures.append({"start, CPU s until it answers": child.cpu_seconds()})
            figures[-1]["start, CPU s until it rests"] = cpu_at_rest(child)
        now = datetime.now(UTC)
        chats = [Transcript(f"turns-{now.timestamp()}", at=now) for _ in children]
        turns = [
            [_turn(child, chat, each) for child, chat in zip(children, chats, strict=True)]
            for each in questions
        ]
        for child, own, costs in zip(children, figures, zip(*turns, strict=True), strict=True):
            own["turn, CPU ms to recall"] = 1000 * median(recall for recall, _ in costs)
            own["turn, CPU ms to journal, index, embed"] = 1000 * sum(rest for _, rest in costs) / len(costs)
            own["child, peak MB"] = child.peak_megabytes()
        return figures


def first_indexing(history: History) -> dict[str, float]:
    """A child that finds only the store of the host. It is killed half-way, and started again."""
    with TemporaryDirectory() as folder:
        fresh = replace(history, cache=Path(folder))
        shutil.copytree(history.home / "state/agents", fresh.home / "state/agents")
        (fresh.home / "workspace").mkdir()
        with fresh.open() as memory:
            store, loads, peaks = memory.store, [], []
            for goal in (history.messages // 2, history.messages):
                with child_on(fresh) as child:
                    while store.index.counts().messages < goal:
                        loads.append(_cores_used(child, 2))
                    print(
                        *filter(re.compile("indexed|vector").search, as_journalled(store).warnings),
                        file=sys.stderr,
                    )
                    if goal == history.messages:
                        waiting = store.searcher.status().waiting
                        wait_until(lambda before=waiting: store.searcher.status().waiting < before)
                        embedding = _cores_used(child, _WATCHED_SECONDS)
                    peaks.append(child.peak_megabytes())
            return {
                "first indexing, messages lost or doubled": abs(
                    store.index.counts().messages - history.messages
                ),
                "first indexing, most cores in 2 s": max(loads[1:], default=0),
                "first indexing, cores while embedding": embedding,
                "first indexing, peak MB": max(peaks),
            }


def _turn(child: Child, chat: Transcript, question: str) -> tuple[float, float]:
    began = child.cpu_seconds()
    child.begin_turn(chat, question)
    recalled = child.cpu_seconds()
    child.report(chat.turn(question, f"I have looked into that at {chat.at}, and found nothing new."))
    return recalled - began, cpu_at_rest(child) - recalled


def _cores_used(child: Child, seconds: float) -> float:
    cpu, began = child.cpu_seconds(), time.monotonic()
    time.sleep(seconds)
    return (child.cpu_seconds() - cpu) / (time.monotonic() - began)
