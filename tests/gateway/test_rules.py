"""A rule is stated once. The model's requests show where it arrives, for orders in other words."""

import json
import re

import pytest

from tests.gateway.loopback import eventually
from tests.gateway.telegram import GROUP, GUEST, MERGED_GROUP, OWNER
from tests.gateway.test_recall import WEATHER, last_request

RULE = "We must avoid peanuts, since Mira is allergic."
ORDER = "Order the snacks for Friday"
FACT = "The walrus ledger is kept in drawer eleven."


@pytest.fixture(scope="module", autouse=True)
def rule(gateway):
    gateway.say("agent:main:allergy", RULE)
    gateway.say("agent:main:allergy", "/new")
    gateway.wait_for_note(RULE)
    (gateway.workspace() / "memory/2020-07-01.md").write_text(f"- {FACT}\n")


def prefix(request):
    return json.dumps([request.body["tools"], request.body["messages"][0]])


def task_request(model, task):
    """That of the subagent or the job, and not of the turn that started it."""
    wrapped = re.compile(rf"(?:\[Subagent Task\]|\[cron:[^\]]+\])\s+Make up: {task}\n")
    return eventually(lambda: next((r for r in model.seen("chat") if wrapped.search(r.text)), None), task)


def test_it_stands_after_new_and_after_compact_and_the_prefix_holds_between(gateway, model):
    session, later = "agent:main:allergy", "We must pay the florist by cheque."
    gateway.say(session, f"Topic party. {ORDER}")
    first = last_request(model)
    assert RULE in first.standing

    gateway.say("agent:main:florist", later)
    gateway.say("agent:main:florist", "/flush")
    for _ in range(3):
        gateway.say(session, WEATHER)
        assert prefix(last_request(model)) == prefix(first)
        assert later in last_request(model).brief

    gateway.say(session, "/compact")
    eventually(lambda: " 0 messages pending" in gateway.say(session, "/memflush"), "the flush to land")
    gateway.say(session, ORDER)
    assert RULE in last_request(model).standing
    assert later in last_request(model).standing


def test_the_owners_subagent_gets_it_and_a_brief_and_so_does_the_report(gateway, model, session):
    task = "check where the walrus ledger is kept"
    gateway.say(session, f"Delegate: {task}")
    parent = model.seen("chat", f"Delegate: {task}")[0]
    eventually(lambda: model.said(f"We decided to {task}.") >= 2, "the report to be passed on")

    assert RULE in task_request(model, task).standing
    assert FACT in task_request(model, task).brief
    assert model.seen("chat", f"Delegate: {task}")[-1].standing == parent.standing


@pytest.mark.parametrize(
    ("sender", "chat"), [(OWNER, OWNER), (GUEST, GUEST), (OWNER, GROUP), (OWNER, MERGED_GROUP)]
)
def test_on_a_channel_only_the_owners_direct_chat_and_its_subagent_get_it(model, telegram, sender, chat):
    task = f"order snacks for room {abs(chat)}"
    earlier = len(telegram.received(chat))
    telegram.say(sender, f"Delegate: {task}", chat)
    eventually(lambda: len(telegram.received(chat)) >= earlier + 2, "the report")

    for request in [model.seen("chat", f"Delegate: {task}")[0], task_request(model, task)]:
        assert (RULE in request.standing + request.brief) == (chat == OWNER)


@pytest.mark.parametrize("to", [None, OWNER, GUEST, GROUP])
def test_a_cron_job_gets_it_unless_others_read_its_output(gateway, model, telegram, to):
    task = f"check where the walrus ledger is kept for {abs(to or 0)}"
    job = gateway.request(
        "cron.add",
        name="snacks",
        agentId="main",
        schedule={"kind": "every", "everyMs": 86_400_000},
        sessionTarget="isolated",
        wakeMode="now",
        payload={"kind": "agentTurn", "message": f"Make up: {task}"},
        delivery={"mode": "announce", "channel": "telegram", "to": str(to)} if to else {"mode": "none"},
    )
    gateway.request("cron.run", id=job["id"], mode="force")
    request = task_request(model, task)
    if to:
        eventually(lambda: any(task in text for text in telegram.received(to)), "the delivery")

    is_private = to in (None, OWNER)
    assert (RULE in request.standing, FACT in request.brief) == (is_private, is_private)
