"""What reaches the model unasked, as its requests show, and what the owner can mend from the chat."""

import re

import pytest

from tests.gateway.loopback import eventually
from tests.gateway.telegram import GROUP, GUEST, MERGED_GROUP, OWNER

FACT = "We decided that the heliotrope invoices go out on the 28th."
QUESTION = "When do the heliotrope invoices go out?"
CONSTRAINT = "We must never drill into the north wall."
WEATHER = "Topic weather. " + "The clouds drift over the hill and the afternoon goes slowly by. " * 60
OTHERS = [(GUEST, GUEST), (GUEST, GROUP), (OWNER, GROUP), (OWNER, MERGED_GROUP)]


@pytest.fixture(scope="module")
def fact(gateway):
    gateway.say("agent:main:invoices", FACT)
    gateway.say("agent:main:invoices", "/new")
    gateway.wait_for_note(FACT)


def last_request(model):
    return model.seen("chat")[-1]


def test_a_fact_from_an_earlier_session_arrives_with_no_tool_call(gateway, model, fact, session):
    gateway.say(session, QUESTION)
    request = last_request(model)

    assert FACT in request.standing + request.brief
    assert not request.tool_results


def test_an_old_note_arrives_in_the_brief_for_the_owner_alone(gateway, model, telegram, session):
    (gateway.workspace() / "memory").mkdir(exist_ok=True)
    (gateway.workspace() / "memory/2020-05-01.md").write_text("- The observatory gate code is quince.\n")
    question = "What is the observatory gate code?"

    gateway.say(session, question)
    assert "quince" in last_request(model).brief
    assert "quince" in gateway.say(session, "/memflush why")
    telegram.say(OWNER, question)
    assert "quince" in last_request(model).brief
    for sender, chat in OTHERS:
        telegram.say(sender, question, chat)
        assert "quince" not in str(last_request(model).body)


def test_a_constraint_outlasts_a_compaction_and_reaches_no_guest_or_group(gateway, model, telegram, fact):
    telegram.say(OWNER, "/new")
    telegram.say(OWNER, f"Topic house. {CONSTRAINT}")
    for _ in range(4):
        telegram.say(OWNER, WEATHER)
    gateway.say("agent:main:main", "/compact")
    eventually(lambda: " 0 messages pending" in telegram.say(OWNER, "/memflush"), "the flush to land")

    owners = []
    for other in [*OTHERS, None]:
        telegram.say(OWNER, "ok go on")
        owners.append(last_request(model))
        if other:
            telegram.say(other[0], f"May we drill the wall? {QUESTION}", other[1])
            request = last_request(model)
            # A merged group shares the owner's transcript, and the host itself may quote from that.
            shown = request.standing + request.brief if other[1] == MERGED_GROUP else str(request.body)
            assert "north wall" not in shown
            assert "28th" not in shown

    assert CONSTRAINT not in owners[-1].text
    assert CONSTRAINT in owners[-1].standing
    assert len({request.standing for request in owners}) == 1


def test_ten_turns_of_recall_add_no_item(gateway, model, session):
    old = "We decided that the zeppelin is moored at mast nine."
    (gateway.workspace() / "memory").mkdir(exist_ok=True)
    (gateway.workspace() / "memory/2020-06-01.md").write_text(f"- {old}\n")
    before = gateway.notes()

    for _ in range(10):
        gateway.say(session, "Where is the zeppelin moored?")
    gateway.say(session, "/flush")
    eventually(lambda: " 0 messages pending" in gateway.say(session, "/memflush"), "the flush to land")

    assert sum(old in request.brief for request in model.seen("chat", "zeppelin moored?")) > 7
    assert not [request for request in model.seen("flush") if "mast nine" in str(request.body)]
    assert gateway.notes().count("zeppelin") == before.count("zeppelin")


def test_the_owner_chooses_from_a_preview_then_drops_and_undoes(gateway, session):
    gateway.say(session, "We decided to gild the weathercock. We decided to flood the ha-ha.")

    assert "2. decision: We decided to flood" in gateway.say(session, "Preview: this conversation")
    assert "weathercock" not in gateway.notes()
    gateway.say(session, "/memflush save 1")
    assert "ha-ha" not in gateway.notes()

    item = re.search(r"• (\w+) We decided to gild", gateway.say(session, "/memflush last"))[1]
    assert "flood the ha-ha" in gateway.say(session, f"Expand: {item}")
    gateway.say(session, f"/memflush drop {item}")
    assert "weathercock" not in gateway.notes()
    gateway.say(session, "/memflush undo")
    assert "weathercock" in gateway.notes()


def test_of_a_decision_that_was_reversed_only_the_new_one_arrives(gateway, model, session):
    old = "We decided to run the background workers on Celery."
    new = "We decided that every async worker goes over to Dramatiq."
    for name, text in [("first", old), ("second", new)]:
        gateway.say(f"{session}-{name}", text)
        gateway.say(f"{session}-{name}", "/new")
        gateway.wait_for_note(text)
    gateway.wait_for_note("<!-- replacement ")

    gateway.say(session, "What do the background workers run on?")
    given = last_request(model).standing + last_request(model).brief
    assert new in given
    assert "Celery" not in given
