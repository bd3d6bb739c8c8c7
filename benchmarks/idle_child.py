"""What the gateway's Python child holds while nothing happens: after its start, and after some work.

    python -m benchmarks.idle_child [--models english|multilingual] [--cache ~/.cache]

With no `--models` it has no fetched file. It exits with 1 if the child ever holds more than its target.
"""

import argparse
import sys
import time
from datetime import UTC, datetime
from pathlib import Path

from benchmarks.child import Child, Transcript, running_child, wait_until

TARGET_MEGABYTES = {None: 150, "english": 400, "multilingual": 900}
IDLE_SECONDS = 5
LONG_NOTE = "The harbour master logs each vessel, its cargo and its draught, before the lock opens. " * 20


def load_on(child: Child, seconds: float) -> float:
    busy_before = child.cpu_seconds()
    time.sleep(seconds)
    return (child.cpu_seconds() - busy_before) / seconds


def measure(child: Child, label: str) -> None:
    wait_until(lambda: load_on(child, 1) < 0.02)
    load = load_on(child, IDLE_SECONDS)
    megabytes = child.footprint().megabytes
    print(f"{label:<38} {megabytes:5.0f} MB  {load:5.1%} of a core")


def work(child: Child) -> None:
    (child.workspace / "memory").mkdir(parents=True, exist_ok=True)
    (child.workspace / "memory/harbour.md").write_text("".join(f"{n}: {LONG_NOTE}\n\n" for n in range(20)))
    transcript = Transcript(at=datetime.now(UTC))
    for number in range(50):
        child.report(transcript.turn(f"We decided to moor barge {number} at quay {number * 7}."))
    child.report(transcript.compaction(), "before_compaction")
    if not wait_until(lambda: "barge 49" in child.notes()) or "quay" not in child.search(transcript, "barge"):
        sys.exit("The child did not save and find the decisions.")
    wait_until(lambda: load_on(child, 1) < 0.02)
    later = Transcript("s2", "agent:main:later")
    briefs = [child.begin_turn(later, f"At which quay is barge {number} moored?") for number in range(20)]
    answered = sum(f"quay {number * 7}." in brief for number, brief in enumerate(briefs))
    print(f"{answered} of {len(briefs)} briefs hold the answer")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", choices=list(filter(None, TARGET_MEGABYTES)))
    parser.add_argument(
        "--cache", type=Path, default=Path.home() / ".cache", help="filled by `memflush fetch`"
    )
    options = parser.parse_args()
    # With no opening notes, which would hold the answers before the brief could.
    settings = {
        "memorySearch": {"local": {"models": options.models or "auto"}},
        "recall": {"openingTokens": 0},
    }
    with running_child(options.cache if options.models else None, **settings) as child:
        measure(child, "after the start")
        work(child)
        measure(child, "after indexing, a flush and recalls")
        peak, target = child.peak_megabytes(), TARGET_MEGABYTES[options.models]
    print(f"at its peak {peak:.0f} MB (at most {target})")
    sys.exit(peak > target)


if __name__ == "__main__":
    main()
