import json
import sys
import threading

import pytest
from click.testing import CliRunner

from memflush.config.tree import key
from memflush.frontends.cli import main
from memflush.setup.openclaw import adapter
from memflush.setup.openclaw.draft import Draft
from tests.models.vendors import Server

OURS = "plugins.entries.memflush.config"


class Clinic:
    """A desk on which memflush is installed and running, for a test to break."""

    def __init__(self, desk):
        self.desk = desk
        self.adapter = desk.state_dir / "extensions" / "memflush"
        adapter.copy_to(self.adapter)
        self.set("agents.defaults.compaction.memoryFlush.enabled", False)
        self.set("plugins.entries.memflush.enabled", True)
        self.set("plugins.entries.memflush.hooks.allowConversationAccess", True)
        self.set("plugins.entries.memflush.llm", {"allowAgentIdOverride": True, "allowModelOverride": True})
        self.configure("python", sys.executable)
        self.configure("recall.deadlineMs", 30_000)
        self.gateway = desk.store.runner.gateway_lock()
        self.gateway.acquire()

    def set(self, name, value):
        """None removes the key."""
        draft = Draft.of(json.loads(self.desk.config.read_text()))
        draft.drop(key(name), "") if value is None else draft.put(key(name), value, "")
        self.desk.config.write_text(json.dumps(draft.tree))

    def configure(self, name, value):
        self.set(f"{OURS}.{name}", value)
        self.desk.restart()

    def run(self, *arguments):
        arguments = [*map(str, arguments), "--config", str(self.desk.config)]
        return CliRunner().invoke(main, arguments, catch_exceptions=False)

    def checks(self, *arguments):
        result = self.run("doctor", *arguments, "--json")
        checks = json.loads(result.stdout)["checks"]
        faults = {check["name"] for check in checks if check["level"] == "fault"}
        assert result.exit_code == (2 if "settings" in faults else 1 if faults else 0)
        return checks

    def says(self, level, name, *arguments):
        """What the doctor found and advises, for one check at one level."""
        checks = self.checks(*arguments)
        found = [f"{c['found']} {c['fix']}" for c in checks if (c["level"], c["name"]) == (level, name)]
        assert found, checks
        return "\n".join(found)

    def faults(self, *arguments):
        return [check["name"] for check in self.checks(*arguments) if check["level"] == "fault"]


@pytest.fixture
def clinic(desk, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    clinic = Clinic(desk)
    yield clinic
    clinic.gateway.release(force=True)


@pytest.fixture
def server(monkeypatch):
    with Server() as server:
        threading.Thread(target=server.serve_forever, args=[0.005], daemon=True).start()
        for vendor in ("OPENAI", "ANTHROPIC"):
            monkeypatch.setenv(f"{vendor}_BASE_URL", server.url)
            monkeypatch.setenv(f"{vendor}_API_KEY", "test-key")
        yield server
        server.closing.set()
        server.shutdown()
