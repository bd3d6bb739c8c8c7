"""`memflush watch`, as a process of its own beside the files of an older host."""

import json
import os
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from tests.builders import Transcript
from tests.desk import every_decision
from tests.gateway.loopback import LoopbackServer, as_json, eventually

WATCH = [sys.executable, "-m", "memflush", "watch", "--json"]
MODEL = ["--model", "openai/test"]


class Model(LoopbackServer):
    def __init__(self):
        self.requests = []
        self.may_answer = threading.Event()
        self.may_answer.set()

    def respond(self, path, body):
        self.requests.append(body)
        self.may_answer.wait()
        items = every_decision(body["messages"][-1]["content"])
        message = {"role": "assistant", "content": json.dumps({"items": items})}
        return as_json({"choices": [{"index": 0, "finish_reason": "stop", "message": message}]})


class OlderHost:
    """Configured as the published guides say. It flushes at 200,000 - 24,000 - 32,000 tokens."""

    def __init__(self, workspace):
        self.workspace = workspace
        self.state_dir = Path(os.environ["OPENCLAW_STATE_DIR"])
        self.configure()

    def configure(self, **flush):
        flush |= {"enabled": True, "softThresholdTokens": 32_000, "prompt": "Keep what concerns trees."}
        compaction = {"reserveTokensFloor": 24_000, "memoryFlush": flush}
        config = {"agents": {"defaults": {"workspace": str(self.workspace), "compaction": compaction}}}
        (self.state_dir / "openclaw.json").write_text(json.dumps(config))

    def save(self, chat):
        folder = self.state_dir / "agents" / "main" / "sessions"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "sessions.json").write_text(json.dumps({chat.key: {"sessionId": chat.id}}))
        chat.write(folder / f"{chat.id}.jsonl")

    def notes(self):
        return "".join(path.read_text("utf-8") for path in self.workspace.glob("memory/*.md"))


@pytest.fixture
def host(isolated, tmp_path):
    return OlderHost(tmp_path / "workspace")


@pytest.fixture
def model(isolated, monkeypatch):
    with Model() as model:
        monkeypatch.setenv("OPENAI_BASE_URL", model.url)
        yield model
        model.may_answer.set()


@contextmanager
def watching():
    with subprocess.Popen(
        [*WATCH, *MODEL], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as watch:
        try:
            assert any(line.startswith("Watching") for line in watch.stderr)
            yield watch
        finally:
            watch.kill()


def stop(watch, how):
    watch.send_signal(how)
    output, errors = watch.communicate(timeout=60)
    assert (watch.returncode, "Traceback" in errors) == (0, False)
    return json.loads(output)


def chat_now(id="s1"):
    return Transcript(id, at=datetime.now(UTC))


def test_it_flushes_at_the_threshold_of_the_guides_settings_and_at_a_reset(host, model):
    host.save(Transcript("old", at=datetime.now(UTC) - timedelta(days=2)).turn("We decided on pine."))
    with watching() as watch:
        chat = chat_now().turn("We decided on oak.", tokens=150_000)
        host.save(chat)
        eventually(lambda: "We decided on oak." in host.notes(), "the flush at the threshold")
        host.save(chat.turn("We decided on elm.", tokens=151_000))
        host.save(chat_now("s2"))
        eventually(lambda: "We decided on elm." in host.notes(), "the flush at the reset")
        second = subprocess.run([*WATCH, *MODEL], capture_output=True, text=True, timeout=60)
        state = stop(watch, signal.SIGINT)

    assert (second.returncode, "already serves" in second.stderr) == (2, True)
    assert (state["threshold"], state["pending_messages"]) == (144_000, 0)
    assert "pine" not in host.notes()
    assert "Keep what concerns trees." in json.dumps(model.requests[0])


def test_a_stop_during_a_flush_leaves_it_for_the_next_start(host, model):
    model.may_answer.clear()
    with watching() as watch:
        host.save(chat_now().turn("We decided on ash.", tokens=150_000))
        eventually(lambda: model.requests, "the call of the model")
        assert stop(watch, signal.SIGTERM)["pending_messages"] == 2

    model.may_answer.set()
    with watching():
        eventually(host.notes, "the flush")
    assert host.notes().count("We decided on ash.") == 1


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ({}, "--model anthropic/<model> or openai/<model>"),
        ({"model": "openai/gpt-5"}, "--model openai/gpt-5"),
    ],
)
def test_it_does_not_start_without_a_model_that_it_can_reach(host, settings, advice):
    host.configure(**settings)
    result = subprocess.run(WATCH, capture_output=True, text=True, timeout=60)

    assert result.returncode == 2
    assert advice in json.loads(result.stdout)["error"]
