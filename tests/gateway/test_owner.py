"""However the host's list of owners is written, or if there is none; and a group with topics."""

from contextlib import contextmanager
from html import unescape

from tests.gateway.loopback import eventually
from tests.gateway.telegram import FORUM, GROUP, GUEST, OWNER

WEATHER = "Topic weather. " + "The clouds drift over the hill and the afternoon goes slowly by. " * 55


@contextmanager
def owners(gateway, *listed):
    gateway.reload({"commands": {"ownerAllowFrom": listed}})
    try:
        yield
    finally:
        gateway.reload({"commands": {"ownerAllowFrom": [f"telegram:{OWNER}"]}})


def recalled(model, telegram, sender, question, *place):
    telegram.say(sender, question, *place)
    request = model.seen("chat", question)[-1]
    return request.standing + request.brief


def test_an_owner_in_a_spelling_that_only_the_host_knows(gateway, model, telegram):
    (gateway.workspace() / "memory").mkdir(exist_ok=True)
    (gateway.workspace() / "memory/2020-06-01.md").write_text("- The boathouse padlock word is medlar.\n")
    with owners(gateway, f"telegram: tg:{OWNER}"):
        # The reload has started a new child, which has met nobody.
        assert "medlar" in recalled(model, telegram, OWNER, "What is the boathouse padlock word?")
        assert str(gateway.home) in telegram.say(OWNER, "/memflush")


def test_an_owner_spelt_tg_goes_off_the_record_and_is_remembered_on_it(gateway, model, telegram):
    with owners(gateway, f"tg:{OWNER}"):
        assert "is off the record" in telegram.say(OWNER, "/memflush off")
        telegram.say(OWNER, "We decided to abscond to Timbuktu.")
        telegram.say(OWNER, "/memflush on")
        telegram.say(OWNER, "We decided that the gazebo roof gets cedar shingles.")
        telegram.say(OWNER, WEATHER)
        telegram.say(OWNER, "/compact")
        gateway.wait_for_note("cedar shingles")
        telegram.say(OWNER, "/new")

        assert "cedar shingles" in recalled(model, telegram, OWNER, "What does the gazebo roof get?")
        assert not gateway.stores("Timbuktu")


def test_with_no_owner_the_user_is_told_the_remedy_and_still_has_a_memory(gateway, model, telegram):
    remedy = f"""openclaw config set commands.ownerAllowFrom '["telegram:{OWNER}"]'"""

    def notices():
        return [text for text in telegram.received(OWNER) if text.startswith("⚠️ OpenClaw has no owner")]

    assert "ownerAllowFrom" not in telegram.say(GUEST, "/memflush")
    with owners(gateway):
        telegram.say(OWNER, "We decided that the kiln fires on Thursdays.")
        assert remedy in unescape(eventually(notices, "the notice")[0])
        assert remedy in unescape(telegram.say(OWNER, "/memflush"))
        assert "is off the record" in telegram.say(OWNER, "/memflush off")
        telegram.say(OWNER, "We decided to decamp to Samarkand.")
        telegram.say(OWNER, "/memflush on")
        telegram.say(OWNER, "/new")
        gateway.wait_for_note("kiln fires on Thursdays", f"chat-notes/telegram.direct.{OWNER}")

        assert "Thursdays" in recalled(model, telegram, OWNER, "When does the kiln fire?")
        assert "kiln fires" not in gateway.notes()
        assert not gateway.stores("Samarkand")
        assert len(notices()) == 1


def test_a_decision_in_one_topic_reaches_the_others_and_no_other_group(gateway, model, telegram):
    question = "Where does the compost heap go?"
    telegram.say(GUEST, "We decided that the compost heap goes behind the hazel.", FORUM, 11)
    telegram.say(OWNER, "/flush", FORUM, 11)
    gateway.wait_for_note("behind the hazel", f"chat-notes/telegram.group.{FORUM}")

    assert "hazel" in recalled(model, telegram, GUEST, question, FORUM, 12)
    assert "hazel" not in recalled(model, telegram, GUEST, question, GROUP)
    assert f"telegram:group:{FORUM}:topic:12" in str(gateway.request("sessions.list"))
