"""The real OpenClaw installs the npm package, and accepts what `memflush install` writes."""

import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import json5
import psutil
import pytest
from uv import find_uv_bin

from memflush.config.tree import lookup
from memflush.setup.openclaw import switch
from memflush.setup.openclaw.takeover import HOST_FLUSH
from tests.gateway.gateway import Gateway
from tests.gateway.host import environment
from tests.gateway.loopback import eventually
from tests.gateway.model import ACKNOWLEDGEMENT, ScriptedModel

ROOT = Path(__file__).parents[2]
REACHES_PACKAGES = re.compile(r"PIP_|UV_|NPM_CONFIG_|SSL_|.*_PROXY$|.*_CA_(BUNDLE|CERTS)$", re.IGNORECASE)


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


def of_a_newcomer(folder, openclaw):
    """Variables for a machine that has the host, Python and uv, and gets its packages where this one does."""
    folder.mkdir()
    programs = {
        "openclaw": openclaw,
        "node": shutil.which("node"),
        "uv": find_uv_bin(),
        "python3": sys.executable,
    }
    for name, program in programs.items():
        (folder / name).symlink_to(Path(program).resolve())
    uv_cache = subprocess.check_output([find_uv_bin(), "cache", "dir"], text=True).strip()
    settings = {name: value for name, value in os.environ.items() if REACHES_PACKAGES.match(name)}
    return settings | {"PATH": os.pathsep.join([str(folder), os.defpath]), "UV_CACHE_DIR": uv_cache}


def test_the_readmes_command_installs_it_and_a_decision_is_flushed_and_recalled(openclaw, tmp_path):
    home, chat = tmp_path / "home", "agent:main:main"
    (command,) = re.findall(r"^openclaw plugins install \S+", (ROOT / "README.md").read_text("utf-8"), re.M)
    subprocess.run([sys.executable, ROOT / "scripts/build.py", "--out", home / "dist"], check=True)
    with ScriptedModel() as model, Gateway(openclaw, home, model) as host:
        host.environment |= of_a_newcomer(tmp_path / "bin", openclaw) | {
            "XDG_CACHE_HOME": str(home / ".cache")
        }
        assert not shutil.which("memflush", path=host.environment["PATH"])

        def answers(line, words):
            return eventually(lambda: words in (reply := host.say(chat, line)) and reply, words, seconds=300)

        def host_flush():
            return lookup(json5.loads((host.state / "openclaw.json").read_text()), HOST_FLUSH)

        host.start()
        host.say("agent:main:past", "We decided to keep the marmalade in the cellar.")
        began = time.monotonic()
        # The two flags answer the questions that the host asks on a terminal.
        host.run(*command.split(), "--force", "--accept-capabilities")
        print(f"installed after {time.monotonic() - began:.0f} s")
        assert host.say(chat, "We decided to run the ferry on port 8265.") == ACKNOWLEDGEMENT

        assert "read conversations" in answers("/memflush", "asks for your consent")
        print(f"set up after {time.monotonic() - began:.0f} s")
        assert not any(
            b"port 8265" in path.read_bytes() for path in host.state.glob("memflush/*/*.*") if path.is_file()
        )
        assert "Done" in host.say(chat, "/memflush setup yes")
        eventually(lambda: "is running for main" in host.log(), "the reload", seconds=120)
        assert "8265" in answers("/flush", "Saved")
        host.say("agent:main:another", "Which port did we decide to run the ferry on?")
        assert "8265" in json.dumps(model.seen("chat")[-1].body["messages"])
        print(f"recalled after {time.monotonic() - began:.0f} s, at a load of {os.getloadavg()[0]:.1f}")

        assert "1 past session with 2 messages" in answers("/memflush learn", "learn yes")
        assert "marmalade" not in host.notes()
        host.say(chat, "/memflush learn yes")
        host.wait_for_note("marmalade")
        assert "8265" in host.run(home / ".local/bin/memflush", "search", "ferry")
        assert not (home / ".cache/memflush/models").exists()

        assert host_flush() is False
        host.request("plugins.uninstall", pluginId="memflush")  # as `openclaw plugins uninstall` does
        for process in psutil.process_iter(["cmdline"]):
            if (process.info["cmdline"] or [])[-2:] == [switch.__name__, str(host.state)]:
                process.terminate()  # which cuts its wait short
        eventually(lambda: host_flush() is None, "OpenClaw's own flush")
        assert "8265" in host.notes()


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
