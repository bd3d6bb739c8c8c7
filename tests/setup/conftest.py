import json
import os
import sys
from pathlib import Path

import json5
import pytest
from click.testing import CliRunner

from memflush.frontends.cli import setup


class Installation:
    """A state directory, with a stand-in for `openclaw` on PATH."""

    def __init__(self, state):
        self.state = state
        self.path = state / "openclaw.json"
        self.adapter = state / "extensions/memflush"

    def write(self, content, name="openclaw.json"):
        text = content if isinstance(content, str) else json.dumps(content, indent=2)
        (self.state / name).write_text(text, encoding="utf-8")

    def read(self, name="openclaw.json"):
        return json5.loads((self.state / name).read_text(encoding="utf-8-sig"))

    def run(self, name, *arguments, exit_code=0, answers=None):
        result = CliRunner().invoke(getattr(setup, name), arguments, input=answers, catch_exceptions=False)
        assert result.exit_code == exit_code, result.output
        return result

    def install(self, *arguments, exit_code=0):
        return self.run("install", "--yes", "--no-fetch", *arguments, exit_code=exit_code)

    def uninstall(self, exit_code=0):
        return self.run("uninstall", "--yes", exit_code=exit_code)


@pytest.fixture
def host(tmp_path, monkeypatch):
    command = tmp_path / "bin/openclaw"
    command.parent.mkdir()
    command.write_text(
        f'#!/bin/sh\nexec "{sys.executable}" "{Path(__file__).with_name("stand_in.py")}" "$@"\n'
    )
    command.chmod(0o755)
    for name in [name for name in os.environ if name.startswith("OPENCLAW_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PATH", str(command.parent))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("OPENCLAW_STATE_DIR", str(tmp_path / "state"))
    installation = Installation(tmp_path / "state")
    installation.state.mkdir()
    installation.write({})
    return installation
