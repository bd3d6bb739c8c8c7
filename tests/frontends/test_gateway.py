"""The child process, with the test in the place of the adapter."""

import json
import logging
import subprocess
import sys
import time

import pytest

from memflush.frontends.gateway.callers import agent_of, bootstrap_limit, merges_groups, sender_of
from memflush.frontends.gateway.logs import QUIET_SECONDS, Repeats
from memflush.frontends.gateway.server import boundary_of
from memflush.journal.records import Reason
from memflush.version import __version__
from tests.gateway.host import environment

OWNER = {"agent": "main", "sessionKey": "agent:main:main", "isOwner": True}
GUEST = OWNER | {"isOwner": False, "channel": "telegram", "senderId": "2"}


class Child:
    def __init__(self, process, home):
        self.process, self.home = process, home

    def ask(self, method, **params):
        print(json.dumps({"id": 1, "method": method, "params": params}), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())

    def start(self, version=__version__, **settings):
        config = {
            "agents": {
                "entries": {name: {"workspace": str(self.home / "desk")} for name in ("main", "twin")}
            },
            "plugins": {"entries": {"memflush": {"config": settings}}},
        }
        state_dir = str(self.home / ".openclaw")
        return self.ask(
            "start", version=version, started=time.time() * 1000, stateDir=state_dir, config=config
        )

    def tool(self, name, caller=OWNER, **args):
        return self.ask("tool", name=f"memflush_{name}", caller=caller, args=args)["result"]

    def recalls_ferry(self, session="agent:main:main", text="When does the ferry leave?", **caller):
        reply = self.ask("prompt", caller={"sessionKey": session, **caller}, text=text)
        return "06:40" in reply["result"]["standing"] + reply["result"]["brief"]


@pytest.fixture
def child(tmp_path):
    (tmp_path / "desk").mkdir()
    command = [sys.executable, "-m", "memflush.frontends.gateway"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=environment(tmp_path), **pipes) as process:
        yield Child(process, tmp_path)


def test_what_is_remembered_is_found_by_its_owner_only(child):
    child.start()
    child.tool("remember", text="The ferry leaves at 06:40 \ud83d", kind="fact")

    assert "06:40" in child.tool("search", query="ferry")["text"]
    assert "06:40" not in child.tool("search", GUEST, query="ferry")["text"]
    assert "06:40" not in child.tool("search", OWNER | {"agent": "twin"}, query="ferry")["text"]


def test_recall_goes_by_what_the_host_has_said_of_the_sender(child):
    child.start()
    child.tool("remember", text="The ferry leaves at 06:40.")
    phone, web = {"channel": "telegram", "senderId": "2"}, {"channel": "webchat", "senderId": "cli"}
    assert child.recalls_ferry(**web)
    assert not child.recalls_ferry(**phone)

    child.ask("turn", caller=OWNER | phone)
    child.ask("turn", caller=OWNER | web | {"isOwner": False})

    assert child.recalls_ferry(**phone)
    assert not child.recalls_ferry(**web)
    assert not child.recalls_ferry(**phone | {"channel": "discord"})


def test_no_recall_reaches_a_stray_subagent_a_webhook_or_the_session_of_another_chat(child):
    child.start()
    child.tool("remember", text="The ferry leaves at 06:40.")
    keys = ["subagent:1", "hook:mail:1", "dashboard:incognito-1", "telegram:direct:2", "telegram:group:-5"]

    assert child.recalls_ferry()
    assert not [key for key in keys if child.recalls_ferry(f"agent:main:{key}", channel="webchat")]
    assert not child.recalls_ferry(text="[Subagent Context] When does the ferry leave?")


def test_a_task_gets_memory_only_if_all_its_audience_is_the_owner(child):
    child.start()
    child.tool("remember", text="The ferry leaves at 06:40.")

    def recalls(*audience, key="subagent:1"):
        caller = {"sessionKey": f"agent:main:{key}"}
        reply = child.ask("prompt", caller=caller, text="When does the ferry leave?", audience=audience)
        return "06:40" in reply["result"]["brief"]

    keys = ["hook:mail:1", "dashboard:incognito-1", "telegram:direct:2", "telegram:group:-5"]
    others = [GUEST, *({"sessionKey": f"agent:main:{key}"} for key in keys)]
    assert recalls(OWNER)
    assert not [other for other in others if recalls(OWNER, other)]
    assert not recalls() and not recalls(OWNER, key="subagent:incognito-1")


def test_a_warning_that_repeats_is_logged_now_and_then_with_its_count():
    repeats = Repeats()
    moments = [0, 1, 2, QUIET_SECONDS]
    records = [
        logging.makeLogRecord({"levelno": logging.WARNING, "msg": "late", "created": at}) for at in moments
    ]

    logged = [record.getMessage() for record in records if repeats.filter(record)]

    assert logged == ["late", "late (2 more since it was last logged)"]


@pytest.mark.parametrize(
    ("agents", "limit"),
    [
        ({}, 20_000),
        ({"defaults": {"bootstrapMaxChars": 50}, "entries": {"main": {"bootstrapMaxChars": 70}}}, 70),
        ({"defaults": {"contextInjection": "never"}}, 0),
    ],
)
def test_how_much_of_a_file_the_host_loads(agents, limit):
    assert bootstrap_limit({"agents": agents}, "main") == limit


def test_bad_calls_are_refused_in_words(child):
    child.start()
    refusals = {
        "query must be": child.tool("search", query=" "),
        "limit must be": child.tool("search", query="ferry", limit=0),
        "Unknown kind 'recipe'": child.tool("remember", text="Soup.", kind="recipe"),
        "numbers must be": child.tool("save", numbers="all"),
        "Nothing in memory is called": child.tool("expand", reference="k7m2qa"),
        "which conversation": child.tool("search", {"isOwner": True}, query="ferry"),
        '"ghost" is not in openclaw.json': child.tool("search", OWNER | {"agent": "ghost"}, query="ferry"),
        "/memflush off": child.ask("command", name="memflush", args="of", caller=OWNER)["result"],
    }

    for words, reply in refusals.items():
        assert reply["failed"]
        assert words in reply["text"]


def test_a_version_mismatch_names_both_versions_and_the_cure(child):
    message = child.start(version="0.0.1")["error"]["message"]

    assert all(part in message for part in ("0.0.1", __version__, "memflush install"))


def test_a_bad_setting_is_named(child):
    assert "maxResults" in child.start(memorySearch={"maxResults": "many"})["error"]["message"]


def test_it_exits_at_the_end_of_its_input_with_nothing_more_on_stdout(child):
    child.start()
    child.process.stdin.close()

    assert child.process.wait(20) == 0
    assert child.process.stdout.read() == ""


@pytest.mark.parametrize(
    ("caller", "is_owner"),
    [
        ({"channel": "telegram", "senderId": "1"}, True),
        ({"channel": "signal", "senderId": "+4712345"}, True),
        ({"channel": "discord", "senderId": "1"}, False),
        ({"channel": "telegram", "senderId": "1", "isOwner": False}, False),
        ({"channel": "webchat", "senderId": "cli", "scopes": ["operator.admin"]}, True),
        ({"channel": "webchat", "senderId": "+4712345", "scopes": ["operator.write"]}, False),
        ({"channel": "telegram"}, None),
    ],
)
def test_who_is_the_owner(caller, is_owner):
    assert sender_of(caller, {"telegram:1", "+4712345"}).is_owner is is_owner


@pytest.mark.parametrize(
    ("origin", "agent"),
    [
        ({"agent": "Scribe", "sessionKey": "global"}, "scribe"),
        ({"sessionKey": "agent:scribe:main"}, "scribe"),
        ({"sessionKey": "hook:mail:1"}, "usual"),
        ({}, "usual"),
    ],
)
def test_whose_event_it_is(origin, agent):
    assert agent_of(origin, "usual") == agent


@pytest.mark.parametrize(
    ("config", "merged"),
    [
        ({}, False),
        ({"session": {"groupScope": "per-group"}, "bindings": [{"agentId": "main"}]}, False),
        ({"session": {"groupScope": "main"}}, True),
        ({"bindings": [{"agentId": "main"}, {"session": {"groupScope": "main"}}]}, True),
    ],
)
def test_whether_groups_can_share_the_main_session(config, merged):
    assert merges_groups(config) is merged


@pytest.mark.parametrize(
    ("event", "boundary"),
    [
        ({"hook": "before_compaction"}, Reason.COMPACTION),
        ({"hook": "before_reset"}, Reason.RESET),
        ({"hook": "session_end", "reason": "daily"}, Reason.RESET),
        ({"hook": "session_end", "reason": "shutdown"}, None),
        ({"hook": "agent_end"}, None),
    ],
)
def test_which_events_lose_the_context(event, boundary):
    assert boundary_of(event) is boundary
