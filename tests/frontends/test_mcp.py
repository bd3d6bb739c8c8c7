"""`memflush mcp`, started and driven over stdio by the official SDK's client."""

import asyncio
import os
import re
import subprocess
import sys

import pytest
from click.testing import CliRunner

from memflush import extras
from memflush.frontends.cli import main
from tests.builders import Transcript

mcp = pytest.importorskip("mcp", reason="The MCP SDK is missing. Run: pip install '.[mcp]'")

DECISION = "We decided to back up the photos nightly with restic."
SECRET = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


def arguments(desk):
    return ["-m", "memflush", "mcp", "--config", str(desk.config)]


def talk(desk, conversation):
    async def connect():
        server = mcp.StdioServerParameters(command=sys.executable, args=arguments(desk), env=dict(os.environ))
        async with mcp.Client(server) as client:
            return await conversation(client)

    return asyncio.run(connect())


async def ask(client, tool, *, fails=False, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error == fails, result.content
    return result.content[0].text


def test_a_client_finds_a_flushed_decision_and_the_words_around_it(desk):
    desk.replay(Transcript().turn(DECISION, "Then I will set the timer for 03:30."))

    async def conversation(client):
        hits = await ask(client, "search", query="restic", limit=3)
        place = re.search(r"memory/2026-03-01\.md:\d+", hits)[0]
        return (
            hits,
            await ask(client, "expand", reference=place),
            await ask(client, "recall", prompt="How do we back up the photos?"),
            await ask(client, "recall", prompt="thanks!"),
        )

    hits, around, brief, nothing = talk(desk, conversation)
    assert DECISION in hits and DECISION in brief
    assert "set the timer for 03:30" in around
    assert "restic" not in nothing


def test_context_gives_a_rule_for_an_order_that_does_not_name_it(desk):
    desk.memory.remember("Mira is allergic to peanuts.", "constraint")

    assert "peanuts" in talk(desk, lambda client: ask(client, "context", prompt="Order the snacks"))


def test_only_remember_writes_and_it_writes_once_without_secrets(desk):
    async def conversation(client):
        note = {"text": f"Deploy only with the token {SECRET}.", "kind": "constraint"}
        answers = [await ask(client, "remember", **note) for _ in range(2)]
        return answers, (await client.list_tools()).tools

    answers, tools = talk(desk, conversation)
    assert answers == ["Saved.", "That is in memory already."]
    assert [entry.item.kind for entry in desk.entries()] == ["constraint"]
    assert not desk.holds(SECRET)
    assert {tool.name: tool.annotations.read_only_hint for tool in tools} == {
        "search": True,
        "recall": True,
        "context": True,
        "agenda": True,
        "expand": True,
        "remember": False,
    }


def test_the_agent_is_told_what_was_wrong_and_can_go_on(desk):
    async def conversation(client):
        assert "limit" in await ask(client, "search", query="x", limit=0, fails=True)
        assert "text" in await ask(client, "remember", text=" ", fails=True)
        assert "decision" in await ask(client, "remember", text="A note.", kind="wish", fails=True)
        assert "2,000 characters" in await ask(client, "remember", text="long " * 500, fails=True)
        assert "`nowhere`" in await ask(client, "expand", reference="nowhere", fails=True)
        return await ask(client, "search", query="anything")

    assert "Nothing" in talk(desk, conversation)


def test_it_ends_quietly_with_its_input(desk):
    ended = subprocess.run([sys.executable, *arguments(desk)], input=b"", capture_output=True, timeout=60)

    assert (ended.returncode, ended.stdout) == (0, b"")


def test_without_the_extra_the_install_command_is_given(monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda package: None)
    result = CliRunner().invoke(main, ["mcp"])

    assert (result.exit_code, "pip install '.[mcp]'" in result.stderr) == (2, True)
