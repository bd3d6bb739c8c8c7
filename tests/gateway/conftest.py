"""Fixtures for the tests that run the real OpenClaw.

A gateway takes up to a minute to start, so the tests share one. Each keeps to its own session and its
own words, and leaves the gateway running. `model.seen("flush")` gives the requests that the model got,
and `Gateway(...)` makes another host.
"""

import re

import pytest

from tests.gateway import claude
from tests.gateway.gateway import Gateway
from tests.gateway.host import HOW_TO_GET, find_openclaw
from tests.gateway.model import ScriptedModel
from tests.gateway.telegram import Telegram


@pytest.fixture(scope="session")
def openclaw():
    """The path of the `openclaw` command. Node 24 is on PATH too."""
    return find_openclaw() or pytest.skip(f"needs Node 24 and openclaw on PATH: {HOW_TO_GET}")


@pytest.fixture(scope="session")
def model():
    with ScriptedModel() as server:
        yield server


@pytest.fixture(scope="session")
def telegram():
    with Telegram() as server:
        yield server


@pytest.fixture(scope="session")
def gateway(openclaw, model, telegram, tmp_path_factory):
    """A running host with the agents `main`, `scribe` and `clerk`, and a chat from before the install.

    The scribe's model reasons and has a fallback. The clerk's is the Claude CLI.
    """
    home = tmp_path_factory.mktemp("openclaw")
    scribe = {"model": {"primary": "scripted/second", "fallbacks": ["scripted/first"]}}
    clerk = {"model": claude.MODEL, "models": {claude.MODEL: {"agentRuntime": {"id": "claude-cli"}}}}
    entries = {
        name: {"workspace": str(home / f"workspace-{name}"), **entry}
        for name, entry in {"scribe": scribe, "clerk": clerk}.items()
    }
    agents = {"agents": {"ownership": "explicit", "entries": entries}}
    anthropic = {"plugins": {"allow": ["memory-core", "telegram", "anthropic"]}}
    with Gateway(openclaw, home, model, telegram.config(), agents, anthropic) as host:
        claude.put_on_path(host.environment, home / "bin", model.url)
        host.rig_clock()
        host.say_once("agent:main:history", "We decided to keep the marmalade in the cellar.")
        host.install()
        # It is the child's current directory, and the child imports json.
        (home / "json.py").write_text("raise SystemExit('shadowed by the current directory')")
        host.start()
        yield host


@pytest.fixture
def session(request):
    """A session key that no other test has."""
    return "agent:main:" + re.sub(r"\W+", "-", request.node.name).lower()[:80]
