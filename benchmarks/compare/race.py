# mypy: allow-untyped-calls
"""Search time, memflush against OpenClaw: the same notes, embedder and number of hits, taking turns."""

import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from benchmarks.compare import host_search
from benchmarks.compare.corpus import Layout, shelf_of
from benchmarks.compare.lab import lab
from benchmarks.compare.meter import WARM_UP
from benchmarks.recall_data import Conversation, indexed
from memflush import Memory
from memflush.audience import OWNER
from tests.gateway.model import ScriptedModel

_HITS = 6  # the default of both
_WARM_UPS = 10


@dataclass(frozen=True)
class Times:
    """Medians, in milliseconds."""

    host_inside: float
    ours_inside: float
    host_tool: float
    ours_tool: float


def race(openclaw: Path, encoders: str, conversation: Conversation) -> Times:
    shelf = shelf_of(conversation, Layout.DAILY)
    # With no local models, the tool has no cross-encoder, and reaches the embedder as the host does.
    remote = {"provider": "openai", "model": "e5-small-v2", "remote": {"baseUrl": f"{encoders}/v1"}}
    ours = {"config": {"memorySearch": remote | {"local": {"models": "none"}}}}
    with (
        ScriptedModel() as model,
        lab(openclaw, model, {"memory": host_search.config_for("hybrid", encoders)}) as gateway,
        indexed(shelf.files, "english") as memory,
    ):
        shelf.write(gateway.workspace() / "memory")
        gateway.index()
        gateway.install()
        gateway.configure({"plugins": {"entries": {"memflush": ours}}})
        gateway.run("memflush", "index")
        gateway.start()
        rounds = []
        for question in [f"{WARM_UP} {n}" for n in range(_WARM_UPS)] + shelf.questions:
            answer, host_tool = host_search.search(gateway, "main", question, maxResults=_HITS)
            result, ours_tool = gateway.invoke("memflush_search", query=question, limit=_HITS)
            # A notice that it did without the embedder, or an error, would stand after the hits.
            if question in shelf.questions and not result["content"][0]["text"].endswith(
                "</memflush-memory>"
            ):
                raise SystemExit(f"memflush's tool did not search in full: {result}")
            rounds.append((answer.milliseconds, _time_inside(memory, question), host_tool, ours_tool))
    return Times(*(median(column) for column in zip(*rounds[_WARM_UPS:], strict=True)))


def _time_inside(memory: Memory, question: str) -> float:
    began = time.perf_counter()
    memory.store.index.refresh_notes()
    memory.store.searcher.search(question, OWNER, limit=_HITS, rerank=False)
    return 1000 * (time.perf_counter() - began)
