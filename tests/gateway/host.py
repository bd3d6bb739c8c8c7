"""Finds the real OpenClaw, and gives it a home of its own."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HOW_TO_GET = (
    "micromamba create -y -p ~/openclaw-host -c conda-forge nodejs=24"
    ' && export PATH="$HOME/openclaw-host/bin:$PATH" && npm install -g openclaw@2026.9.6'
)

OFFLINE = {
    "update": {"checkOnStart": False, "auto": {"enabled": False}},
    "telemetry": {"enabled": False},
    "discovery": {"mdns": {"mode": "off"}},
    "browser": {"enabled": False},
    "models": {"catalogRefresh": {"enabled": False}},
}
"""The part of openclaw.json that keeps the host off the network."""


def node_major():
    if not shutil.which("node"):
        return 0
    version = subprocess.run(["node", "--version"], capture_output=True, text=True, check=True).stdout
    return int(version.lstrip("v").split(".")[0])


def find_openclaw():
    command = shutil.which("openclaw")
    return Path(command) if command and node_major() >= 24 else None


def environment(home):
    """Variables for a host that lives in `home`, and knows none of the developer's keys or settings."""
    (home / "tmp").mkdir(parents=True, exist_ok=True)
    inherited = {name: os.environ[name] for name in ("XDG_CACHE_HOME", "LANG") if name in os.environ}
    return inherited | {
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
        "HOME": str(home),
        "TMPDIR": str(home / "tmp"),
        "TZ": "UTC",
        "NO_COLOR": "1",
        "DO_NOT_TRACK": "1",
        "OPENCLAW_STATE_DIR": str(home / ".openclaw"),
        "OPENCLAW_DISABLE_BONJOUR": "1",
        "OPENCLAW_NO_AUTO_UPDATE": "1",
        "OPENCLAW_NO_RESPAWN": "1",
        # Shared between runs, because compiling is much of the time that the host takes to start.
        "NODE_COMPILE_CACHE": str(Path(tempfile.gettempdir(), f"memflush-node-cache-{os.getuid()}")),
    }
