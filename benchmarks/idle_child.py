"""What the gateway's Python child holds while nothing happens: after its start, and after some work.

    python benchmarks/idle_child.py [--cache ~/.cache]

With no `--cache` it has no fetched file. It exits with 1 if the child then holds more than 150 MB.
"""

import argparse
import sys
import time
from datetime import UTC, datetime
from pathlib import Path

from child import Child, Transcript, running_child, wait_until

TARGET_MEGABYTES = 150
IDLE_SECONDS = 10


def measure(child: Child, label: str) -> float:
    time.sleep(2)
    busy_before = child.cpu_seconds()
    time.sleep(IDLE_SECONDS)
    load = (child.cpu_seconds() - busy_before) / IDLE_SECONDS
    megabytes = child.footprint().megabytes
    print(f"{label:<38} {megabytes:5.0f} MB  {load:5.1%} of a core")
    return megabytes


def work(child: Child) -> None:
    transcript = Transcript(at=datetime.now(UTC))
    for number in range(50):
        child.report(transcript.turn(f"We decided to moor barge {number} at quay {number * 7}."))
    child.report(transcript.compaction(), "before_compaction")
    if not wait_until(lambda: "barge 49" in child.notes()) or "quay" not in child.search(transcript, "barge"):
        sys.exit("The child did not save and find the decisions.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, help="a cache folder that `memflush fetch` has filled")
    with running_child(parser.parse_args().cache) as child:
        fresh = measure(child, "after the start")
        work(child)
        used = measure(child, "after 50 turns, a flush and a search")
    sys.exit(max(fresh, used) > TARGET_MEGABYTES)


if __name__ == "__main__":
    main()
