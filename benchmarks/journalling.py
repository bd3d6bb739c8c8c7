"""Does journalling a turn get slower as the session grows? And is input past a limit refused quickly?

python -m benchmarks.journalling
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import zstandard

from tests.builders import HostStore, Transcript
from tests.desk import Desk

TURNS = 25
REPLY = "The build is green again, and the release notes are in the usual place. " * 5


class Session:
    def __init__(self, folder: Path, messages: int) -> None:
        self.desk = Desk(folder, folder / "state")
        self.host: HostStore = self.desk.host
        self.chat = Transcript()
        for number in range(messages // 2):
            self.chat.turn(f"Please look at ticket {number}.", REPLY, tokens=9_000)
        self.desk.watch(self.chat)

    def time_one_turn(self) -> float:
        self.host.save(self.chat.turn("And the next ticket, please.", REPLY, tokens=9_000))
        began = time.perf_counter()
        self.desk.store.intake.read_session("main", self.chat.id)
        return time.perf_counter() - began


def turn_cost(folder: Path) -> None:
    sessions = [Session(folder / str(messages), messages) for messages in (100, 10_000)]
    # In turns, so that a busy moment of the machine slows both alike.
    rounds = [[session.time_one_turn() for session in sessions] for _ in range(TURNS)]
    early, late = map(median, zip(*rounds, strict=True))
    print(f"a turn at message 100: {early * 1000:.2f} ms; at 10,000: {late / early:.2f} times that")


def refusals(folder: Path) -> None:
    header = Transcript().text().encode()
    with zstandard.open(folder / "a 2 GiB archive", "wb") as archive:
        for chunk in [header, *[b"\n" * (1 << 20)] * 2048]:
            archive.write(chunk)
    with (folder / "a 200 MiB line").open("wb") as file:
        file.writelines([header, *[b"x" * (1 << 20)] * 200, b"\n"])
    (folder / "a million levels").write_bytes(header + b'{"a":' + b"[" * 10**6 + b"\n")
    for path in sorted(folder.glob("a *")):
        command = [sys.executable, "-m", "memflush", "replay", path, "--workspace", folder / "workspace"]
        began = time.perf_counter()
        environment = os.environ | {"OPENCLAW_STATE_DIR": str(folder / "state")}
        _, status, usage = os.wait4(
            subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL).pid, 0
        )
        seconds, code = time.perf_counter() - began, os.waitstatus_to_exitcode(status)
        print(f"{path.name}: exit {code} after {seconds:.1f} s, with {usage.ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        refusals(Path(scratch))
        turn_cost(Path(scratch))
