"""The gateway's real child on a long history: its start, its turns, and the first indexing."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from statistics import fmean, median
from tempfile import TemporaryDirectory

from benchmarks.child import Child
from benchmarks.recall_data import locomo
from benchmarks.scale_history import History
from memflush.doctor.status import as_journalled
from tests.builders import HostStore, Transcript

_STARTS = 7
_TURNS = 60
_QUIET_SECONDS = 0.4
_WATCHED_SECONDS = 10
_PATIENT = {"recall": {"deadlineMs": 60_000}}
"""So that a slow recall is measured, and not cut short."""


class WatchedChild(Child):
    def cores_wanted(self, seconds: float) -> float:
        """Time on a core and time in the queue for one, so a busy machine flatters nothing. Linux only."""
        before, began = self._nanoseconds_wanted(), time.monotonic_ns()
        time.sleep(seconds)
        return (self._nanoseconds_wanted() - before) / (time.monotonic_ns() - began)

    def _nanoseconds_wanted(self) -> int:
        threads = Path(f"/proc/{self._process.pid}/task").glob("*/schedstat")
        return sum(int(number) for thread in threads for number in thread.read_text().split()[:2])


@contextmanager
def child_on(history: History) -> Iterator[WatchedChild]:
    """It ends by SIGKILL, as nothing may depend on a clean stop."""
    command = [sys.executable, "-P", "-m", "memflush.frontends.gateway"]
    environment = os.environ | {"OPENCLAW_STATE_DIR": str(history.home / "state")}
    environment.pop("OPENBLAS_NUM_THREADS", None)  # that is for the plain search, and no gateway sets it
    with (
        (history.home / "log").open("wb") as log,
        subprocess.Popen(
            command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log
        ) as process,
    ):
        try:
            yield WatchedChild(process, history.home, _PATIENT)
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
    starts = [[_start(history) for history in histories] for _ in range(_STARTS)]
    figures = [
        {
            "start, CPU s until it answers": median(answers for answers, _ in own),
            "start, CPU s until it rests": median(rests for _, rests in own),
        }
        for own in zip(*starts, strict=True)
    ]
    with ExitStack() as stack:
        children = [stack.enter_context(child_on(history)) for history in histories]
        for child in children:
            cpu_at_rest(child)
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
        sql = "SELECT count(*) FROM transcript_events WHERE seq > 0"  # the turns of earlier runs too
        ((messages,),) = HostStore(fresh.home / "state").execute(sql)
        with fresh.open() as memory:
            store, loads, peaks = memory.store, [], []
            for goal in (messages // 2, messages):
                with child_on(fresh) as child:
                    while store.index.counts().messages < goal:
                        loads.append(child.cores_wanted(2))
                    print(*as_journalled(store).warnings, file=sys.stderr)
                    embedding = child.cores_wanted(_WATCHED_SECONDS) if goal == messages else 0
                    peaks.append(child.peak_megabytes())
            miscounted = abs(store.index.counts().messages - messages)
    return {
        "first indexing, messages lost or doubled": miscounted,
        "first indexing, cores for keywords": fmean(loads),
        "first indexing, the same in its worst 2 s": max(loads),
        "first indexing, cores for vectors": embedding,
        "first indexing, peak MB": max(peaks),
    }


def _start(history: History) -> tuple[float, float]:
    with child_on(history) as child:
        return child.cpu_seconds(), cpu_at_rest(child)


def _turn(child: Child, chat: Transcript, question: str) -> tuple[float, float]:
    began = child.cpu_seconds()
    child.begin_turn(chat, question)
    recalled = child.cpu_seconds()
    child.report(chat.turn(question, f"I have looked into that at {chat.at}, and found nothing new."))
    return recalled - began, cpu_at_rest(child) - recalled
