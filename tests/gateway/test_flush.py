"""Every way in which a flush begins, and what a slow or failing model does to the chat."""

import json
import re
from datetime import UTC, datetime

import pytest

from memflush import Memory
from tests.gateway.loopback import eventually
from tests.gateway.model import ACKNOWLEDGEMENT, PRICES

DECISIONS = [
    "We decided to store the orchard readings in SQLite, because one file is easy to back up.",
    "We decided that the frost alarm listens on port 8417.",
    "We decided to water the pear trees at 05:30, before the pump tariff rises.",
    "We decided that Mirela orders the replacement soil probes.",
]


def chatter(tokens):
    return "The clouds drift over the hill and the afternoon goes slowly by. " * (tokens // 16)


def test_decisions_are_saved_at_the_threshold_and_found_after_the_compaction(gateway, model, session):
    for decision in DECISIONS:
        gateway.say(session, f"Topic orchard. {decision}")
    assert not model.seen("flush", DECISIONS[0])

    # Steps of 2,000 tokens cannot jump from below our threshold to above the host's.
    for step in [12_000, 12_000, 8_000] + [2_000] * 12:
        gateway.say(session, f"Topic weather. {chatter(step)}")
        if DECISIONS[0] not in model.seen("chat")[-1].text:
            break
    gateway.wait_for_note(DECISIONS[-1])

    kinds = [request.kind for request in model.requests if DECISIONS[0] in request.text]
    assert kinds.index("flush") < kinds.index("summary")
    daily_notes = list((gateway.workspace() / "memory").glob("*.md"))
    assert all(re.fullmatch(r"\d{4}-\d\d-\d\d", path.stem) for path in daily_notes)
    assert max(path.stem for path in daily_notes) <= f"{datetime.now(UTC):%F}"
    assert [gateway.notes().count(decision) for decision in DECISIONS] == [1, 1, 1, 1]

    reply = gateway.say(session, "Look up: frost alarm port")

    before_search, after_tool_search, _ = model.seen("chat", "Look up: frost alarm port")
    assert "port 8417" not in before_search.text
    assert "memflush_search" not in {tool["function"]["name"] for tool in before_search.body["tools"]}
    assert "memflush_search" in after_tool_search.tool_results
    assert DECISIONS[1] in reply


def test_compact_flushes(gateway, session):
    gateway.say(session, "Topic boat. We decided to paint the dinghy ochre.")
    gateway.say(session, f"Topic weather. {chatter(2_000)}")
    gateway.say(session, "/compact")

    gateway.wait_for_note("paint the dinghy ochre")


def test_new_flushes_once(gateway, model, session):
    gateway.say(session, "We decided to move the beehives to the east meadow.")
    gateway.say(session, "/new")
    gateway.wait_for_note("beehives to the east meadow")
    gateway.say(session, "/flush")

    assert len(model.seen("flush", "beehives to the east meadow")) == 1


def test_a_deleted_session_is_flushed(gateway, session):
    gateway.say(session, "We decided to sell the harmonium.")
    gateway.request("sessions.delete", key=session)

    gateway.wait_for_note("sell the harmonium")


def test_remember_this_flushes(gateway, session):
    gateway.say(session, "Remember this: the spare key hangs behind the barometer.")

    gateway.wait_for_note("spare key hangs behind the barometer")


def test_the_remember_tool_writes_a_note(gateway, session):
    gateway.say(session, "Note down: The kiln needs eleven hours to cool")

    assert gateway.notes().count("The kiln needs eleven hours to cool") == 1


def test_the_flush_command_says_what_it_saved(gateway, session):
    gateway.say(session, "We decided to rent the blue van.")
    reply = gateway.say(session, "/flush")

    gateway.wait_for_note("rent the blue van")
    assert "rent the blue van" in reply or "in the background" in reply


def spending(gateway, agent):
    month = json.loads(gateway.run("memflush", "status", "--agent", agent, "--json"))["costs"]["last_30_days"]
    return month["work"]["flush"], month["conversation"]


def test_the_memflush_command_gives_status_with_costs_or_usage(gateway, model, session):
    earlier = spending(gateway, "main")
    gateway.say(session, "We decided to descale the boiler.")
    gateway.say(session, "/flush")
    gateway.wait_for_note("descale the boiler")
    gateway.say(f"{session}-later", "What did we decide about the boiler?")

    for kind, before, after in zip(("flush", "chat"), earlier, spending(gateway, "main"), strict=True):
        spent = {name: after[name] - before[name] for name in after}
        price = (spent["input_tokens"] * PRICES["input"] + spent["output_tokens"] * PRICES["output"]) / 1e6
        assert spent["input_tokens"] >= len(json.dumps(model.seen(kind, "descale the boiler")[0].body)) // 4
        assert (spent["priced_calls"], spent["estimated_calls"]) == (spent["calls"], 0)
        assert spent["usd"] == pytest.approx(price)
    status = gateway.say(session, "/memflush")
    assert "pending" in status
    assert re.search(r"flush: .*\$\d(?s:.*)added to prompts: about .*\n.*conversation itself: .*\$", status)
    assert "/memflush off" in gateway.say(session, "/memflush frobnicate")


def test_a_backup_is_made_and_restored_while_the_gateway_runs(gateway, model, session, tmp_path):
    gateway.say(session, "We decided to whitewash the dovecote.")
    gateway.say(session, "/flush")
    gateway.wait_for_note("whitewash the dovecote")
    gateway.run("memflush", "backup", tmp_path / "main.zip", "--agent", "main")
    gateway.say(session, "We decided to oil the weathervane.")

    gateway.run("memflush", "restore", tmp_path / "main.zip", "--agent", "main", "--prefer", "workspace")
    gateway.say(session, "/flush")

    gateway.wait_for_note("oil the weathervane")
    assert gateway.notes().count("whitewash the dovecote") == 1
    with Memory(tmp_path / "elsewhere") as memory:
        memory.restore(tmp_path / "main.zip")
        assert any("dovecote" in item.quote for item in memory.curator.audit().items)


def test_no_reply_waits_for_a_slow_flush(gateway, model, session):
    gateway.say(session, "Topic roof. We decided to thatch the gazebo.")
    gateway.say(session, f"Topic weather. {chatter(2_000)}")

    with model.holding_flushes():
        assert "in the background" in gateway.say(session, "/flush")
        (held,) = eventually(lambda: model.seen("flush", "thatch the gazebo"), "the flush to begin")
        gateway.say(session, "/compact")
        assert gateway.say(session, "Book the 3pm slot.") == ACKNOWLEDGEMENT
        assert len(model.seen("chat", "Book the 3pm slot.")) == 1
        assert "thatch the gazebo" in gateway.say(session, "Look up: gazebo")
        assert held.status is None

    gateway.wait_for_note("thatch the gazebo")


def test_a_failed_range_is_saved_on_a_later_turn(gateway, model, session):
    gateway.say(session, "We decided to dredge the millpond.")

    with model.failing_flushes():
        gateway.say(session, "/new")
        eventually(lambda: any(r.status == 500 for r in model.seen("flush", "millpond")), "the failure")
        assert gateway.say(session, "Are you still there?") == ACKNOWLEDGEMENT
        assert "millpond" not in gateway.notes()

    gateway.say(session, "And now?")
    gateway.wait_for_note("dredge the millpond")
    assert gateway.notes().count("dredge the millpond") == 1


def test_a_second_agent_uses_its_own_model_and_workspace(gateway, model, session):
    gateway.say("agent:scribe:desk", "We decided to bind the ledger in linen.")
    gateway.say("agent:scribe:desk", "/new")

    gateway.wait_for_note("ledger in linen", agent="scribe")
    assert [request.body["model"] for request in model.seen("flush", "ledger in linen")] == ["second"]
    assert [each["calls"] > each["priced_calls"] for each in spending(gateway, "scribe")] == [True, True]
    assert "linen" not in gateway.notes() + gateway.say(session, "Look up: bind the ledger")


def test_history_from_before_the_install_is_searchable_and_not_flushed(gateway, model, session):
    gateway.say("agent:main:history", "/new")

    assert "in the cellar" in gateway.say(session, "Look up: marmalade")
    assert not model.seen("flush", "marmalade")
    assert "marmalade" not in gateway.notes()


def test_heartbeats_cron_runs_and_subagents_yield_no_item(gateway, model, session):
    inventions = ["count the otters", "weigh the swans", "ring the herons"]
    by_heartbeat, by_cron, by_subagent = inventions

    gateway.say(session, "Hello")
    gateway.request("wake", mode="now", text=f"Make up: {by_heartbeat}", sessionKey=session, agentId="main")
    eventually(lambda: model.said(f"We decided to {by_heartbeat}."), "the heartbeat")
    job = gateway.request(
        "cron.add",
        name="swans",
        agentId="main",
        schedule={"kind": "every", "everyMs": 86_400_000},
        sessionTarget="isolated",
        wakeMode="now",
        payload={"kind": "agentTurn", "message": f"Make up: {by_cron}"},
        delivery={"mode": "none"},
    )
    gateway.request("cron.run", id=job["id"], mode="force")
    eventually(lambda: model.said(f"We decided to {by_cron}."), "the cron run")
    gateway.say(session, "We decided to feed the ducks.")
    gateway.say(session, f"Delegate: {by_subagent}")
    eventually(lambda: model.said(f"We decided to {by_subagent}.") >= 2, "the report to be passed on")
    gateway.run("memflush", "flush", "--agent", "main")

    assert "feed the ducks" in gateway.notes()
    assert [i for i in inventions if i in gateway.notes() + gateway.notes("chat-notes")] == []
