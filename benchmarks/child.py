"""The gateway's Python child, with a benchmark in the place of the adapter and the host."""

import json
import re
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil

from memflush.frontends.gateway.rpc import Json, Method, Peer
from memflush.version import __version__
from tests.builders import HostStore, Transcript
from tests.desk import every_decision

_PATIENCE_SECONDS = 120


@dataclass(frozen=True)
class Footprint:
    megabytes: float
    threads: int
    files: int
    processes: int


class Child:
    def __init__(self, process: subprocess.Popen[bytes], home: Path, settings: Json) -> None:
        assert process.stdin and process.stdout
        self.workspace = home / "workspace"
        self.model_calls = 0
        self._process = psutil.Process(process.pid)
        self._host = HostStore(home / "state")
        self._peer = Peer(process.stdin)  # type: ignore[arg-type]
        methods = {"complete": Method(self._complete, ThreadPoolExecutor(1))}
        threading.Thread(target=self._peer.serve, args=(process.stdout, methods), daemon=True).start()
        # A benchmark can put weeks of talk into one day.
        uncapped = {"compaction": {"memoryFlush": {"dailyInputTokens": 0}}}
        config = {
            "agents": {"defaults": {"workspace": str(self.workspace)}},
            "plugins": {"entries": {"memflush": {"config": uncapped | settings}}},
        }
        started = time.time() * 1000
        self._ask("start", version=__version__, started=started, stateDir=str(home / "state"), config=config)

    def report(self, transcript: Transcript, hook: str = "agent_end") -> None:
        """Store what is new in the transcript, and announce it as this hook would."""
        self._host.save(transcript)
        self._ask("event", hook=hook, **_origin(transcript))

    def begin_turn(self, transcript: Transcript, text: str) -> str:
        """What is recalled for the owner's message."""
        additions = self._ask("prompt", caller=_origin(transcript), text=text)
        self._ask("turn", caller=_owner_in(transcript))
        return str(additions["brief"])

    def search(self, transcript: Transcript, query: str) -> str:
        args = {"query": query}
        return str(self._ask("tool", name="memflush_search", args=args, caller=_owner_in(transcript))["text"])

    def flush(self, transcript: Transcript) -> None:
        self._ask("command", name="flush", caller=_owner_in(transcript))

    def notes(self) -> str:
        return "".join(path.read_text("utf-8") for path in self.workspace.glob("memory/*.md"))

    def footprint(self) -> Footprint:
        process = self._process
        return Footprint(
            megabytes=process.memory_info().rss / 1e6,
            threads=process.num_threads(),
            files=process.num_fds(),
            processes=len(process.children(recursive=True)),
        )

    def peak_megabytes(self) -> float:
        """Where the system does not keep the peak, the present size."""
        status = Path(f"/proc/{self._process.pid}/status")
        peak = re.search(r"VmHWM:\s+(\d+) kB", status.read_text()) if status.exists() else None
        return int(peak[1]) * 1024 / 1e6 if peak else self.footprint().megabytes

    def cpu_seconds(self) -> float:
        times = self._process.cpu_times()
        return float(times.user + times.system)

    def _ask(self, method: str, **params: object) -> Any:
        return self._peer.call(method, params, _PATIENCE_SECONDS)

    def _complete(self, request: Json) -> Json:
        self.model_calls += 1
        return {"text": json.dumps({"items": every_decision(request["params"]["messages"][0]["content"])})}


@contextmanager
def running_child(cache: Path | None = None, **settings: object) -> Iterator[Child]:
    """In a scratch folder, with no fetched file unless `cache` has some. It must exit at the end."""
    with TemporaryDirectory() as folder:
        home = Path(folder)
        environment = {"HOME": folder, "XDG_CACHE_HOME": str(cache or home / "cache")}
        command = [sys.executable, "-P", "-m", "memflush.frontends.gateway"]
        with (
            (home / "log").open("wb") as log,
            subprocess.Popen(
                command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log
            ) as process,
        ):
            assert process.stdin
            try:
                yield Child(process, home, settings)
            finally:
                process.stdin.close()
                process.wait(_PATIENCE_SECONDS)
                lines = (home / "log").read_text("utf-8").splitlines(keepends=True)
                sys.stderr.writelines(line for line in lines if not line.startswith("INFO"))


def wait_until(condition: Callable[[], bool]) -> bool:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.2)
    return condition()


def _origin(transcript: Transcript) -> Json:
    return {"agent": "main", "sessionId": transcript.id, "sessionKey": transcript.key}


def _owner_in(transcript: Transcript) -> Json:
    return _origin(transcript) | {"isOwner": True}
