# mypy: disable-error-code="import-untyped"
"""Asking a warm process its questions, and reading what that cost."""

import time
from collections.abc import Callable, Sequence

import psutil

from benchmarks.compare.contest import Answer, Round

WARM_UP = "a question to warm up with"


def metered(search: Callable[[str], Answer], questions: Sequence[str], pid: int) -> Round:
    # The `openclaw` command may be only a launcher, with the gateway as its child.
    family = [psutil.Process(pid), *psutil.Process(pid).children()]
    searcher = max(family, key=lambda process: process.memory_info().rss)

    def cpu_seconds() -> float:
        """With our own, because the peers' models run in this process."""
        spent = searcher.cpu_times()
        return float(spent.user + spent.system) + time.process_time()

    search(WARM_UP)
    before = cpu_seconds()
    answers = [search(question) for question in questions]
    return Round(answers, cpu_seconds() - before, searcher.memory_info().rss)
