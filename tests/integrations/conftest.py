import json
import os

import pytest
from click.testing import CliRunner

from memflush.frontends.cli import main


@pytest.fixture(autouse=True)
def no_real_peers(isolated, tmp_path_factory, monkeypatch):
    for name in list(os.environ):
        if name.startswith(("MEM0_", "MEM9_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("MEM0_TELEMETRY", "False")
    monkeypatch.setenv("MEM0_DIR", str(tmp_path_factory.getbasetemp() / "mem0"))
    monkeypatch.setenv("MEM9_API_URL", os.environ["OPENAI_BASE_URL"])
    monkeypatch.setenv("COGNEE_BASE_URL", os.environ["OPENAI_BASE_URL"])


@pytest.fixture
def run(desk):
    """Run a command on the desk's workspace, or on that of `at`. Returns its JSON, or its error."""

    def run(*arguments, at=desk, exit_code=0):
        arguments = [*map(str, arguments), "--config", str(at.config), "--json"]
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        assert result.exit_code == exit_code, result.output
        answer = json.loads(result.stdout)
        return answer["error"] if exit_code else answer

    return run


@pytest.fixture
def other_desk(desk, tmp_path):
    other = type(desk)(tmp_path / "other")
    yield other
    other.close()
