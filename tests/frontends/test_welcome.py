"""The first five minutes in the chat, through the child's methods."""

import json
import time
from datetime import UTC, datetime, timedelta

import pytest

from memflush import Memory
from memflush.frontends.gateway import welcome
from memflush.frontends.gateway.server import Server
from memflush.version import __version__
from tests.builders import HostStore, Transcript
from tests.released.programs import sandbox

OWNER = {"agent": "main", "sessionKey": "agent:main:main", "isOwner": True}
GUEST = OWNER | {"isOwner": False, "channel": "telegram", "senderId": "2"}


class Newcomer:
    """An OpenClaw that has just installed the plugin."""

    def __init__(self, home):
        self.state, self.workspace = home / "state", home / "workspace"
        self.config = self.state / "openclaw.json"
        entry = {"enabled": True, "config": {"compaction": {"memoryFlush": {"model": "local"}}}}
        agents = {"defaults": {"workspace": str(self.workspace)}}
        self.config.write_text(json.dumps({"agents": agents, "plugins": {"entries": {"memflush": entry}}}))
        self.workspace.mkdir()
        self.host, self.server, self.started = HostStore(self.state), None, time.time()

    def start(self, *, may_read):
        if self.server:
            self.server.stop()
        self.server = Server(None)
        config = json.loads(self.config.read_text())
        places = {"stateDir": str(self.state), "config": config}
        self.server.start(
            places | {"version": __version__, "started": self.started * 1000, "mayRead": may_read}
        )

    def said(self, text, name, days_ago):
        at = datetime.now(UTC) - timedelta(days_ago)
        self.host.save(Transcript(name, key=f"agent:main:{name}", at=at).turn(text))

    def send(self, words, caller=OWNER):
        return self.server.command({"name": "memflush", "args": words, "caller": caller})["text"]


@pytest.fixture
def newcomer(tmp_path):
    with sandbox(tmp_path):
        newcomer = Newcomer(tmp_path)
        yield newcomer
        newcomer.server.stop()


def test_nothing_is_read_or_granted_until_the_owner_agrees(newcomer):
    before = newcomer.config.read_text()
    newcomer.start(may_read=False)
    newcomer.said("We decided to use port 8265.", "meanwhile", 0)
    search = {"name": "memflush_search", "args": {"query": "port"}, "caller": OWNER}

    assert newcomer.server.tool(search)["text"] == welcome.NOT_ALLOWED
    assert all(
        "Let memflush read conversations" in newcomer.send(words) for words in ("", "learn yes", "setup")
    )
    assert "Only the owner" in newcomer.send("setup yes", GUEST)
    assert newcomer.config.read_text() == before
    assert not any(b"port 8265" in path.read_bytes() for path in newcomer.state.glob("memflush/*/*.*"))

    assert "Done" in newcomer.send("setup yes")
    assert json.loads(newcomer.config.read_text())["plugins"]["entries"]["memflush"]["hooks"]
    newcomer.started = time.time() + 3600  # as if the gateway had been restarted since
    newcomer.start(may_read=True)
    assert "all that it needs" in newcomer.send("setup")
    assert "No past session" in newcomer.send("learn")
    assert "2 pending" in newcomer.send("")


def test_a_read_only_config_gets_the_edits_to_make(newcomer, monkeypatch):
    before = newcomer.config.read_text()
    newcomer.start(may_read=False)
    with monkeypatch.context() as patch:
        patch.setenv("OPENCLAW_NIX_MODE", "1")
        reply = newcomer.send("setup yes")

    assert "is read-only" in reply and "hooks.allowConversationAccess: true" in reply
    assert newcomer.config.read_text() == before


def test_past_sessions_are_flushed_at_a_stated_cost_and_only_those_asked_for(newcomer):
    newcomer.said("We decided to back up nightly with restic.", "recent", 3)
    newcomer.said("We decided to keep the marmalade in the cellar.", "old", 90)
    (newcomer.workspace / "MEMORY.md").write_text("- Mai keeps the keys.\n")
    newcomer.start(may_read=True)

    assert "2 past sessions with 4 messages" in newcomer.send("learn")
    assert all(words in newcomer.send("learn 30") for words in ("1 note", "1 model call", "learn 30 yes"))
    assert "Only the owner" in newcomer.send("learn yes", GUEST)
    assert not list(newcomer.workspace.glob("memory/*"))
    assert "restic" in newcomer.send("learn 30 yes")
    assert "1 past session with" in newcomer.send("learn")


def test_models_are_downloaded_only_after_a_yes(newcomer, monkeypatch):
    fetched = []
    monkeypatch.setattr(welcome, "_fetch", lambda names: fetched.append(names) or "Here.")
    newcomer.start(may_read=True)

    assert "318 MB" in newcomer.send("models")
    assert "Only the owner" in newcomer.send("models yes", GUEST)
    assert fetched == []
    assert (newcomer.send("models yes"), fetched) == ("Here.", [["english"]])


def test_what_is_said_while_the_host_has_the_plugin_off_is_history(newcomer):
    newcomer.start(may_read=True)
    assert "No past session" in newcomer.send("learn")
    enabled = newcomer.config.read_text()
    newcomer.config.write_text(enabled.replace('"enabled": true', '"enabled": false'))
    newcomer.server.stop()
    newcomer.config.write_text(enabled)
    at = datetime.now(UTC)
    newcomer.host.save(Transcript("off", at=at).turn("We decided to use port 8265."))

    with Memory(newcomer.workspace) as memory:
        assert memory.estimate(at.date() - timedelta(1)).messages == 2


def test_a_download_that_fails_says_why(newcomer, monkeypatch):
    monkeypatch.setattr(welcome, "model_sets_for", lambda _: [])
    newcomer.start(may_read=True)
    reply = newcomer.send("models yes")
    while "goes on" in reply:
        reply = newcomer.send("models")

    assert "Could not fetch" in reply and reply.endswith("tries again.")
