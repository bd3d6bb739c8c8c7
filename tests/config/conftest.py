import json
import os

import pytest


@pytest.fixture(autouse=True)
def state(tmp_path, monkeypatch):
    """OpenClaw's default state directory, in a home that holds nothing else."""
    for name in [name for name in os.environ if name.startswith("OPENCLAW_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / ".openclaw").mkdir()
    return tmp_path / ".openclaw"


@pytest.fixture
def write(state):
    def write(content, name="openclaw.json"):
        path = state / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
        return path

    return write
