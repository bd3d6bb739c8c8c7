"""Takes a made-up history through the real journal and index, once, and keeps the result in a folder."""

import json
import multiprocessing
import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import psutil

from benchmarks.scale_corpus import Recombiner, material_in, sessions
from memflush import Memory
from memflush.models.encoders.embedder import Embedder
from tests.builders import HostStore

_VECTORS_A_BATCH = 2_000


@dataclass(frozen=True)
class History:
    data: Path
    cache: Path
    messages: int

    @property
    def home(self) -> Path:
        return self.cache / str(self.messages)

    def open(self) -> Memory:
        os.environ["OPENCLAW_STATE_DIR"] = str(self.home / "state")
        return Memory(self.home / "workspace")

    def build(self, *steps: Callable[["History"], None]) -> dict[str, list[float]]:
        """The CPU seconds and the peak megabytes of each step. One that has been done is not done again."""
        (self.home / "workspace").mkdir(parents=True, exist_ok=True)
        record = self.home / "costs.json"
        costs: dict[str, list[float]] = json.loads(record.read_text()) if record.exists() else {}
        for step in steps or (write, journal, index, embed):
            if step.__name__ not in costs:
                with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh_process:
                    costs[step.__name__] = fresh_process.submit(_cost_of, step, self).result()
                record.write_text(json.dumps(costs))
        return costs


class PeakMemory:
    """Sampled, since the kernel's own peak starts at that of the parent."""

    def __init__(self, pid: int) -> None:
        self.megabytes = 0.0
        threading.Thread(target=self._sample, args=[psutil.Process(pid)], daemon=True).start()

    def _sample(self, process: psutil.Process) -> None:
        while True:
            try:
                self.megabytes = max(self.megabytes, process.memory_info().rss / 1e6)
            except psutil.NoSuchProcess:
                return
            time.sleep(0.02)


def write(history: History) -> None:
    host = HostStore(history.home / "state")
    for session in sessions(material_in(history.data), history.messages):
        host.save(session)


def journal(history: History) -> None:
    with history.open() as memory:
        memory.store.intake.read_host()


def index(history: History) -> None:
    with history.open() as memory:
        memory.store.index.refresh()


def embed(history: History) -> None:
    with history.open() as memory:
        embedder, index = embedder_of(memory), memory.store.index
        recombiner = Recombiner(material_in(history.data), embedder, history.cache)
        while backlog := index.backlog(embedder.name, _VECTORS_A_BATCH):
            texts = list(backlog.passages.values())
            index.store_vectors(embedder.name, backlog, list(recombiner.vectors(texts)) if texts else [])


def embedder_of(memory: Memory) -> Embedder:
    embedder = memory.store.searcher.encoders.embedder()
    if embedder is None:
        raise SystemExit("Run `memflush fetch english` first.")
    return embedder


def _cost_of(step: Callable[[History], None], history: History) -> list[float]:
    peak, began = PeakMemory(os.getpid()), time.thread_time()
    step(history)
    return [time.thread_time() - began, peak.megabytes]
