"""Random kills and faults in gateways that share a workspace: are items lost or duplicated?

python -m benchmarks.faults [FAULTS]
"""

import logging
import os
import random
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.promises import storm

FAULTS_PER_WORKSPACE = 25


def main(wanted: int = 1_000) -> None:
    logging.getLogger().addHandler(_tracebacks_only())
    chance, struck, copies, stubs = random.Random(1), Counter[str](), [], []
    while struck.total() < wanted:
        with TemporaryDirectory() as folder:
            os.environ["XDG_CACHE_HOME"] = folder  # so that no search model is loaded
            faults, counts, cut = storm.trial(Path(folder), chance, FAULTS_PER_WORKSPACE)
        struck += faults
        copies += counts
        stubs += cut
        print(f"{struck.total()} faults, {len(copies)} items, {copies.count(1)} once", file=sys.stderr)
    print(f"{struck.total()} faults: {dict(struck)}")
    print(f"{len(copies)} items, {copies.count(0)} lost, {sum(count > 1 for count in copies)} duplicated")
    print(f"{len(stubs)} lines that were cut short stay as text")


def _tracebacks_only() -> logging.Handler:
    """The gateways log each fault that they meet, and only an unexpected one is news."""
    handler = logging.StreamHandler()
    handler.addFilter(lambda record: bool(record.exc_info))
    return handler


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
