"""Whether the gateway's Python child stays the same size over a long run.

    python -m benchmarks.soak [--turns 2000] [--sessions 20] [--days 20]

Every turn has a recall, a decision and a tool result. Compactions, resets and searches come in between.
It exits with 1 if a decision is lost or doubled, or if the child grows in the second half of the run.

A flush parses the day's note again, so the peak follows the size of that file: `--days 0` shows it.
"""

import argparse
import random
import re
import sys
import time
from collections import Counter
from datetime import UTC, datetime, timedelta

from benchmarks.child import Child, Footprint, Transcript, running_child, wait_until

CHECKPOINTS = 10
SLACK_MEGABYTES = 10
MOST_THREADS = 24
"""The reader, five workers, and the pools, which start their threads when they first need them."""
FILES_PER_THREAD = 4
"""The journal and the index, each with its write-ahead log."""
WORDS = "harbour lantern gravel orchard signal timber meadow copper ferry thistle anvil parcel"


def prose(chance: random.Random, words: int) -> str:
    return " ".join(chance.choices(WORDS.split(), k=words))


def take_turn(child: Child, transcript: Transcript, number: int, chance: random.Random) -> None:
    child.begin_turn(transcript, prose(chance, 6))
    transcript.user(f"{prose(chance, 80)}. We decided that lot {number} gets {prose(chance, 4)}.")
    child.report(transcript.tool(prose(chance, 600), command="ls").assistant(prose(chance, 120)))
    luck = chance.random()
    if luck < 0.08:
        child.report(transcript.compaction(), "before_compaction")
    elif luck < 0.1:
        child.report(transcript.reset(), "before_reset")
    elif luck < 0.3:
        child.search(transcript, prose(chance, 3))


def copies(child: Child) -> Counter[str]:
    return Counter(re.findall(r"We decided that lot (\d+)", child.notes()))


def at_rest(child: Child, transcripts: list[Transcript], turns: int) -> Footprint:
    """The footprint once every decision so far is saved."""
    for transcript in transcripts:
        child.flush(transcript)
    wait_until(lambda: len(copies(child)) == turns)
    time.sleep(1)
    return child.footprint()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=2_000)
    parser.add_argument("--sessions", type=int, default=20)
    parser.add_argument("--days", type=float, default=20, help="over which the turns are dated")
    options = parser.parse_args()
    chance = random.Random(1)
    footprints = []
    print(f"{'turns':>6} {'MB':>6} {'threads':>8} {'files':>6} {'processes':>10}")
    with running_child() as child:
        now = datetime.now(UTC)
        transcripts = [Transcript(f"s{n}", f"agent:main:soak-{n}", now) for n in range(options.sessions)]
        for number in range(1, options.turns + 1):
            transcript = chance.choice(transcripts)
            transcript.at = max(transcript.at, now + timedelta(days=options.days * number / options.turns))
            take_turn(child, transcript, number, chance)
            if number * CHECKPOINTS % options.turns < CHECKPOINTS:
                size = at_rest(child, transcripts, number)
                footprints.append(size)
                print(f"{number:6} {size.megabytes:6.1f} {size.threads:8} {size.files:6} {size.processes:10}")
        saved = copies(child)

    lost, doubled = options.turns - len(saved), saved.total() - len(saved)
    half, last = footprints[len(footprints) // 2 - 1], footprints[-1]
    grown = last.megabytes - half.megabytes
    stray_files = last.files - half.files - FILES_PER_THREAD * (last.threads - half.threads)
    leaks = last.threads > MOST_THREADS or stray_files > 0 or last.processes > 0
    print(
        f"{lost} lost, {doubled} doubled, {child.model_calls} model calls; {grown:+.1f} MB in the second half"
    )
    sys.exit(bool(lost or doubled or leaks or grown > SLACK_MEGABYTES))


if __name__ == "__main__":
    main()
