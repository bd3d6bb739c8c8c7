"""A workspace with a scripted model and a clock that the test moves."""

import json
import os
import re
import string
from dataclasses import replace
from pathlib import Path

from memflush.audience import OWNER
from memflush.config.load import load_settings
from memflush.memory import Memory
from memflush.models.chat.host import HostError
from memflush.store import Store
from tests.builders import START, HostStore

DECISION = re.compile(r"We decided [^.\n]+\.")
FAILED = {"text": "", "stopReason": "error"}
"""All that a direct call says of any error of the provider."""


def item(text, quote=None, kind="decision", **details):
    return {"kind": kind, "text": text, "quote": quote or text, **details}


def every_decision(prompt):
    """A perfect model for conversations in which each decision starts with "We decided"."""
    conversation = prompt.rpartition("<conversation>")[2]
    return [item(sentence) for sentence in DECISION.findall(conversation)]


def is_under(folders, text):
    """Whether any file in the folders has these bytes."""
    assert not set(text) <= set(string.hexdigits), f"A hash or a time may hold {text!r} by chance."
    files = (path for folder in folders for path in folder.rglob("*") if path.is_file())
    return any(text.encode() in path.read_bytes() for path in files)


class ProviderError(Exception):
    """What a script raises for the provider's HTTP error."""

    def __init__(self, status, message, code=None):
        self.cause = {"status": status, "message": f"{status} {message}", "code": code}

    def as_thrown(self):
        """By an isolated call."""
        said = "Isolated completion failed with stop reason error."
        return HostError(said, "LLM_COMPLETION_OUTPUT_REJECTED", self.cause)


def outage(prompt):
    raise ProviderError(500, "The model is out of order.")


class Model:
    """Stands for the host's `llm.complete`. Its script turns a prompt into items, text or a result.

    The calls that follow up on an error meet the same error, and are not counted among the prompts.
    """

    def __init__(self, script=every_decision):
        self.script = script
        self.prompts = []
        self.systems = []
        self.reconciler = lambda prompt: []
        """Turns a request to reconcile into pairs of an old id and a new one, or into text."""
        self.comparisons = []
        self._errors = {}

    def says(self, *items):
        self.script = lambda prompt: list(items)

    def __call__(self, parameters, timeout):
        prompt = parameters["messages"][0]["content"]
        if prompt not in self._errors:
            try:
                return self._result(self._answer(parameters["systemPrompt"], prompt))
            except ProviderError as error:
                self._errors[prompt] = error
        if "execution" in parameters:
            raise self._errors.pop(prompt).as_thrown()
        return FAILED

    def _answer(self, system, prompt):
        if '{"replacements"' not in system:
            self.prompts.append(prompt)
            self.systems.append(system)
            return self.script(prompt)
        self.comparisons.append(prompt)
        if isinstance(pairs := self.reconciler(prompt), str):
            return pairs
        return json.dumps({"replacements": [{"old": old, "new": new} for old, new in pairs]})

    @staticmethod
    def _result(answer):
        if isinstance(answer, dict):
            return answer
        text = answer if isinstance(answer, str) else json.dumps({"items": answer})
        return {"text": text, "stopReason": "stop"}


class Clock:
    def __init__(self):
        self.now = START.timestamp()
        self.pauses = []

    def __call__(self):
        return self.now

    def sleep(self, seconds):
        self.pauses.append(seconds)
        self.now += seconds


class Desk:
    def __init__(self, folder, state_dir=None, *, configured=False):
        self.folder = folder
        self.workspace = folder / "workspace"
        self.workspace.mkdir(parents=True, exist_ok=True)
        self.state_dir = Path(state_dir or os.environ["OPENCLAW_STATE_DIR"])
        self.config = folder / "openclaw.json"
        self.model, self.clock = Model(), Clock()
        self.memory = None
        self.restart() if configured else self.configure()

    def configure(self, *, zone="UTC", plugin=None, **flush):
        """Open memory anew with these `memoryFlush` settings, and `plugin` for the rest of our entry."""
        ours = {"compaction": {"memoryFlush": {"model": "host", **flush}}} | (plugin or {})
        agents = {"defaults": {"workspace": str(self.workspace), "userTimezone": zone}}
        self.config.write_text(
            json.dumps({"agents": agents, "plugins": {"entries": {"memflush": {"config": ours}}}})
        )
        self.restart()

    def restart(self):
        self.close()
        settings = replace(load_settings(config=self.config), state_dir=self.state_dir)
        self.memory = Memory.__new__(Memory)
        self.memory.store = Store(settings, host=self.model, clock=self.clock, sleep=self.clock.sleep)

    def close(self):
        if self.memory:
            self.memory.close()

    @property
    def store(self):
        return self.memory.store

    @property
    def host(self):
        return HostStore(self.state_dir)

    def replay(self, transcript, **options):
        return self.memory.replay(transcript.write(self.folder / f"{transcript.id}.jsonl"), **options)

    def watch(self, *transcripts):
        """What the gateway does after a turn: journal the host's sessions, and try each flush that is due."""
        for transcript in transcripts:
            self.host.save(transcript)
            self.clock.now = max(self.clock.now, transcript.at.timestamp())
        return self.store.recovering(self._watch)

    def _watch(self):
        store = self.store
        store.receipts.set_watching(True, START.timestamp())
        store.intake.read_host()
        store.intake.demand_idle()
        flusher = store.runner.flusher("host", metered=True)
        results = []
        while due := [demand for demand in store.schedule.demands() if demand.retry_at <= self.clock()]:
            results += store.runner.attempt(flusher, due[0]).results
        return results

    def notes(self, folder="memory"):
        return "".join(path.read_text("utf-8") for path in sorted((self.workspace / folder).glob("*.md")))

    def entries(self):
        self.store.index.refresh_notes()
        return self.store.index.items(OWNER)

    def texts(self):
        return [entry.item.text for entry in self.entries()]

    def holds(self, text):
        """Whether any file of ours has these bytes."""
        return is_under([self.workspace, self.store.folder], text)
