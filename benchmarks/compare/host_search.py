# mypy: allow-untyped-calls
"""OpenClaw's own `memory_search`, in a real gateway with an agent for each job."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from benchmarks.compare.contest import HITS, Answer, Contender, Job, Round, Setting
from benchmarks.compare.corpus import Layout
from benchmarks.compare.lab import Json, Lab, lab
from benchmarks.compare.meter import metered
from tests.gateway.model import ScriptedModel

_CITATION = re.compile(r"\s*Source: \S+\s*$")


def contender(openclaw: Path, encoders: str) -> Contender:
    settings = [Setting(layout, "hybrid") for layout in Layout]
    settings += [Setting(Layout.ONE_TURN, mode, drops_stop_words=True) for mode in ("hybrid", "keywords")]
    return Contender("OpenClaw", settings, partial(_run, openclaw, encoders), installed_bytes=0)


def config_for(mode: str, encoders: str) -> Json:
    """The value of `memory`. Only the notes are searched."""
    hybrid = {
        "provider": "openai-compatible",
        "model": "e5-small-v2",
        "remote": {"baseUrl": f"{encoders}/v1/", "apiKey": "none"},
        "queryInputType": "query",
        "documentInputType": "passage",
    }
    provider = hybrid if mode == "hybrid" else {"provider": "none"}
    return {"search": {**provider, "sources": ["memory"], "rememberAcrossConversations": False}}


def search(gateway: Lab, agent: str, question: str, **options: object) -> tuple[Answer, float]:
    """The answer, timed as the host times its search, and the milliseconds of the whole call."""
    result, round_trip = gateway.invoke("memory_search", agent, query=question, **options)
    details = result["details"]
    if details.get("error") or details.get("stale") or details.get("partial"):
        raise SystemExit(f"OpenClaw's search was not at its best: {details | {'results': '…'}}")
    hits = [_CITATION.sub("", hit["snippet"]) for hit in details["results"]]
    return Answer(hits, details["debug"]["searchMs"]), round_trip


def _run(openclaw: Path, encoders: str, jobs: Sequence[Job]) -> list[Round]:
    agents = {f"job{number}" if number else "main": job for number, job in enumerate(jobs)}
    with ScriptedModel() as model, lab(openclaw, model) as gateway:
        for agent, job in agents.items():
            job.shelf.write(gateway.workspace(agent) / "memory")
            entry = {"workspace": str(gateway.workspace(agent)), "memory": config_for(job.mode, encoders)}
            gateway.configure({"agents": {"ownership": "explicit", "entries": {agent: entry}}})
        gateway.index()
        gateway.start()
        assert gateway.process
        return [
            metered(partial(_search_widely, gateway, agent), job.shelf.questions, gateway.process.pid)
            for agent, job in agents.items()
        ]


def _search_widely(gateway: Lab, agent: str, question: str) -> Answer:
    return search(gateway, agent, question, maxResults=HITS, minScore=0)[0]
