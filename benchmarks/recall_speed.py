"""A whole recall against sentence-transformers' reranking of the same candidates, and against small talk.

    python -m venv reference && reference/bin/pip install sentence-transformers
    python -m benchmarks.recall_speed DATA reference/bin/python

The three take turns, question by question, so a busy machine slows them alike. It exits with 1 on a miss.
"""

import argparse
import json
import subprocess
import sys
import time
from itertools import cycle
from pathlib import Path
from statistics import median

from benchmarks.recall_data import SMALL_TALK, indexed, locomo
from memflush import Memory
from memflush.models.encoders.catalog import MODEL_SETS
from memflush.models.encoders.network import THREADS

QUESTIONS = 40
OF_REFERENCE, OF_RECALL = 0.6, 0.1


def time_recall(memory: Memory, prompt: str) -> tuple[float, list[tuple[str, str]]]:
    began = time.perf_counter()
    trace = memory.recall(prompt).trace
    return time.perf_counter() - began, [(trace.gate.query, found.reading) for found in trace.gathered]


def time_reference(reference: "subprocess.Popen[str]", pairs: list[tuple[str, str]]) -> float:
    assert reference.stdin and reference.stdout
    print(json.dumps(pairs), file=reference.stdin, flush=True)
    return float(reference.stdout.readline())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that recall_data.py describes")
    parser.add_argument("python", help="a Python that has sentence-transformers")
    parser.add_argument("--models", choices=MODEL_SETS, default="english")
    parser.add_argument("--threads", type=int, default=THREADS, help="for torch; by default as many as ours")
    options = parser.parse_args()

    model, conversation = MODEL_SETS[options.models].reranker, next(locomo(options.data))
    script = Path(__file__).with_name("recall_reference.py")
    command = [options.python, str(script), model.repository, model.revision, str(options.threads)]
    rounds = []
    with (
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as reference,
        indexed(conversation.notes, options.models) as memory,
    ):
        time_reference(reference, [("warm", "up")])
        for (question, _), chatter in zip(conversation.questions[:QUESTIONS], cycle(SMALL_TALK)):
            seconds, pairs = time_recall(memory, question)
            rounds.append((seconds, time_reference(reference, pairs), time_recall(memory, chatter)[0]))

    ours, theirs, small_talk = (1000 * median(column) for column in zip(*rounds, strict=True))
    print(f"sentence-transformers {theirs:7.1f} ms")
    print(f"recall                {ours:7.1f} ms  {ours / theirs:.2f} of that (at most {OF_REFERENCE})")
    print(
        f"small talk            {small_talk:7.1f} ms  {small_talk / ours:.3f} of that (at most {OF_RECALL})"
    )
    sys.exit(ours > OF_REFERENCE * theirs or small_talk > OF_RECALL * ours)


if __name__ == "__main__":
    main()
