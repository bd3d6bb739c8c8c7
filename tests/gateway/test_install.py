"""The real OpenClaw accepts what `memflush install` writes."""

import json
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from tests.gateway.host import environment

ROOT = Path(__file__).parents[2]


@pytest.fixture
def state(openclaw, tmp_path):
    (tmp_path / ".openclaw").mkdir()
    return tmp_path / ".openclaw"


def run(state, *command):
    done = subprocess.run(command, env=environment(state.parent), capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout)


def unfinished_upgrades(state):
    """The host warns of these at every start."""
    with closing(sqlite3.connect(state / "state/openclaw.sqlite")) as database:
        return database.execute("SELECT * FROM migration_runs WHERE status = 'pending'").fetchall()


def test_a_config_from_a_published_guide_becomes_valid_and_stays_so(state):
    config = state / "openclaw.json"
    shutil.copy(ROOT / "fixtures/configs/published-guide.json", config)

    assert run(state, "memflush", "install", "--yes", "--no-fetch", "--json")["applied"]
    assert "// room for one long reply" in config.read_text(encoding="utf-8")
    assert unfinished_upgrades(state) == []
    assert run(state, "memflush", "install", "--yes", "--no-fetch", "--json")["changes"] == []

    # With the plugin there, the host checks the example against our schema too.
    installed = config.read_bytes()
    shutil.copy(ROOT / "openclaw.example.json", config)
    verdict = run(state, "openclaw", "config", "validate", "--json")
    assert (verdict["valid"], verdict["warnings"]) == (True, [])
    config.write_bytes(installed)

    assert run(state, "memflush", "uninstall", "--yes", "--json")["applied"]
    assert not (state / "extensions/memflush").exists()
    verdict = run(state, "openclaw", "config", "validate", "--json")
    assert (verdict["valid"], verdict["warnings"]) == (True, [])


def test_the_example_is_valid_before_the_plugin_is_installed(state):
    shutil.copy(ROOT / "openclaw.example.json", state / "openclaw.json")
    assert run(state, "openclaw", "config", "validate", "--json")["valid"]
