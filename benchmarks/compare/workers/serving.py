"""The Python workers' side of the protocol that libraries.py describes."""

import json
import sys
import time
from collections.abc import Callable
from typing import Protocol


class Engine(Protocol):
    def search(self, question: str) -> list[str]: ...

    def close(self) -> None: ...


def serve(open_engine: Callable[..., Engine]) -> None:
    engine = None
    for message in map(json.loads, sys.stdin):
        if isinstance(message, dict):
            if engine:
                engine.close()
            engine = open_engine(**message)
            print("{}", flush=True)
            continue
        assert engine
        began = time.perf_counter()
        hits = engine.search(message)
        print(json.dumps({"hits": hits, "milliseconds": 1000 * (time.perf_counter() - began)}), flush=True)
    if engine:
        engine.close()
