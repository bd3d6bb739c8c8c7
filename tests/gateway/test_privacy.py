"""Who may see what, with the owner, a guest and a group on Telegram."""

import pytest

from memflush.journal.schedule import LASTING_AFTER
from tests.gateway.loopback import eventually
from tests.gateway.model import ACKNOWLEDGEMENT
from tests.gateway.telegram import GROUP, GUEST, MERGED_GROUP, OWNER

GUEST_NOTES = f"chat-notes/telegram.direct.{GUEST}"
GROUP_NOTES = f"chat-notes/telegram.group.{GROUP}"
MERGED_NOTES = f"chat-notes/telegram.group.{MERGED_GROUP}"
SECRETS = {"740 crowns", "a kite", "the windmill", "rhubarb pie"}


@pytest.fixture(scope="module")
def four_chats(gateway, telegram):
    """Each chat has one decision about a picnic. The host keeps all but one of them in one session."""
    telegram.say(OWNER, "We decided that the picnic budget is 740 crowns.")
    telegram.say(GUEST, "We decided that the picnic surprise is a kite.")
    telegram.say(GUEST, "We decided that the picnic starts at the windmill.", GROUP)
    telegram.say(OWNER, "We decided that the picnic ends with rhubarb pie.", MERGED_GROUP)
    telegram.say(OWNER, "/flush")
    telegram.say(OWNER, "/flush", GROUP)
    gateway.wait_for_note("740 crowns")
    gateway.wait_for_note("a kite", GUEST_NOTES)
    gateway.wait_for_note("the windmill", GROUP_NOTES)
    gateway.wait_for_note("rhubarb pie", MERGED_NOTES)


def secrets_in(text):
    return {secret for secret in SECRETS if secret in text}


def test_each_chat_has_its_own_notes(gateway, four_chats):
    assert secrets_in(gateway.notes()) == {"740 crowns"}
    assert secrets_in(gateway.notes(GUEST_NOTES)) == {"a kite"}
    assert secrets_in(gateway.notes(GROUP_NOTES)) == {"the windmill"}
    assert secrets_in(gateway.notes(MERGED_NOTES)) == {"rhubarb pie"}


@pytest.mark.parametrize(
    ("sender", "chat", "visible"),
    [
        pytest.param(OWNER, OWNER, SECRETS, id="owner"),
        pytest.param(GUEST, GUEST, {"a kite"}, id="guest"),
        pytest.param(GUEST, GROUP, {"the windmill"}, id="guest in the group"),
        pytest.param(OWNER, GROUP, {"the windmill"}, id="owner in the group"),
        pytest.param(OWNER, MERGED_GROUP, {"rhubarb pie"}, id="owner in a merged group"),
    ],
)
def test_search_shows_a_chat_only_what_it_may_see(telegram, four_chats, sender, chat, visible):
    assert secrets_in(telegram.say(sender, "Look up: We decided that the picnic", chat)) == visible


def test_what_a_guest_has_the_agent_remember_is_not_the_owners(gateway, telegram):
    telegram.say(GUEST, "Note down: Gus may borrow the trailer")

    assert "borrow the trailer" in gateway.notes(GUEST_NOTES)
    assert "borrow the trailer" not in gateway.notes()


def test_commands_show_a_guest_or_a_group_nothing_private(gateway, telegram):
    telegram.say(OWNER, "We decided to pawn the tiara.")
    replies = [
        telegram.say(sender, command, chat)
        for sender, chat in [(GUEST, GUEST), (GUEST, GROUP), (OWNER, GROUP), (OWNER, MERGED_GROUP)]
        for command in ("/flush", "/memflush")
    ]

    assert not [reply for reply in replies if "tiara" in reply or str(gateway.home) in reply]
    assert str(gateway.home) in telegram.say(OWNER, "/memflush")


def test_a_guest_cannot_take_the_owner_off_the_record(gateway, telegram):
    telegram.say(GUEST, "/memflush off")
    telegram.say(OWNER, "We decided to insure the cello.")
    telegram.say(OWNER, "/flush")
    telegram.say(GUEST, "/memflush on")

    gateway.wait_for_note("insure the cello")


def test_off_the_record_is_never_stored(gateway, model, telegram):
    telegram.say(OWNER, "We decided to repot the fig.")
    assert "off the record" in telegram.say(OWNER, "/memflush off")
    telegram.say(OWNER, "We decided to elope to Zanzibar.")
    assert "on the record" in telegram.say(OWNER, "/memflush on")
    telegram.say(OWNER, "We decided to oil the sundial.")
    telegram.say(OWNER, "/flush")

    gateway.wait_for_note("oil the sundial")
    gateway.wait_for_note("repot the fig")
    assert not gateway.stores("Zanzibar")
    assert not model.seen("flush", "Zanzibar")


def test_incognito_is_never_stored(gateway, model):
    incognito = gateway.request("sessions.create", agentId="main", incognito=True)["key"]
    gateway.say(incognito, "Remember this: the password hint is periwinkle.")
    gateway.say(incognito, "Note down: The hint is periwinkle")
    gateway.say(incognito, "/flush")
    gateway.request("sessions.delete", key=incognito)
    gateway.say("agent:main:ordinary", "Remember this: the ordinary session came later.")

    gateway.wait_for_note("ordinary session came later")
    assert not gateway.stores("periwinkle")
    assert not model.seen("flush", "periwinkle")
    assert "periwinkle" not in gateway.log()


def test_a_lasting_failure_is_told_once_and_only_to_the_owner(gateway, model, telegram):
    chats = (OWNER, GUEST, GROUP, MERGED_GROUP)
    earlier = {chat: len(telegram.received(chat)) for chat in chats}

    def warnings(chat):
        return [text for text in telegram.received(chat)[earlier[chat] :] if text.startswith("⚠️")]

    telegram.say(OWNER, "We decided to tune the carillon.")
    calls = len(model.seen("flush"))
    with model.failing_flushes(401):
        eventually(
            lambda: telegram.say(OWNER, "/flush") and len(model.seen("flush")) > calls + LASTING_AFTER,
            "failure after failure",
            seconds=120,
        )
        for sender, chat in [(GUEST, GUEST), (OWNER, GROUP), (OWNER, MERGED_GROUP), (OWNER, OWNER)]:
            telegram.say(sender, "Hello", chat)
        eventually(lambda: warnings(OWNER), "the notice")
        assert telegram.say(OWNER, "Hello again") == ACKNOWLEDGEMENT
    telegram.say(OWNER, "/flush")

    gateway.wait_for_note("tune the carillon")
    assert [len(warnings(chat)) for chat in chats] == [1, 0, 0, 0]
