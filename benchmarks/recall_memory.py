"""What a process holds with the models at work, and after it has let them go.

    python -m benchmarks.recall_memory DATA english|multilingual

It imports all that the gateway's child does, and exits with 1 on a miss.
"""

import argparse
import resource
import sys
from pathlib import Path

import psutil

import memflush.frontends.gateway.server  # noqa: F401
from benchmarks.recall_data import indexed, locomo

TARGET_MEGABYTES = {"english": 400, "multilingual": 900}
QUESTIONS = 30


def megabytes() -> int:
    return int(psutil.Process().memory_info().rss) // 10**6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that recall_data.py describes")
    parser.add_argument("models", choices=TARGET_MEGABYTES)
    options = parser.parse_args()

    conversation = next(locomo(options.data))
    longest = {"long.md": " ".join(" ".join(conversation.notes.values()).split()[:5_000])}
    with indexed(conversation.notes | longest, options.models) as memory:
        for question, _ in conversation.questions[:QUESTIONS]:
            memory.recall(question)
        working = megabytes()
        memory.store.searcher.encoders.release()
        released = megabytes()
    unit = 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit // 10**6
    target = TARGET_MEGABYTES[options.models]
    print(f"at work {working} MB, at its peak {peak} MB (at most {target}), let go {released} MB")
    sys.exit(peak > target)


if __name__ == "__main__":
    main()
