"""`/memflush off` holds, or says that it does not, whoever the host takes the sender for."""

import pytest

from memflush.errors import InputError
from memflush.frontends.gateway.callers import Caller, conversation_of, sender_of
from tests.builders import Transcript, sender

SECRET = "We decided to elope to Zanzibar."


def commanding(running, channel, id, owners=()):
    """A command's sender has their id in lower case."""
    caller = {"channel": channel, "senderId": id.lower(), "address": f"{channel}:{id}"}
    asking = Caller("main", "agent:main:main", sender_of(caller, set(owners)))
    return conversation_of(asking, running.desk.store.settings)


def texts(running):
    return [row["text"] for row in running.desk.store.journal.db.rows("SELECT text FROM messages")]


@pytest.mark.parametrize(
    ("channel", "id", "owners", "stored_as_owner"),
    [
        ("telegram", "7001", ["tg:7001"], True),
        ("slack", "U0AB", ["slack:u0Ab"], True),
        pytest.param("slack", "U0AB", [], False, id="a guest whose id has capitals"),
        pytest.param("telegram", "7001", ["7001"], False, id="the host disagrees"),
    ],
)
def test_off_stops_the_recording(running, channel, id, owners, stored_as_owner):
    by, chat = sender(id, owner=stored_as_owner, channel=channel), Transcript()
    running.hear(chat.turn("Hello.", by=by))

    running.service.set_recording(commanding(running, channel, id, owners), False)
    running.hear(chat.turn(SECRET, by=by))

    assert texts(running) == ["Hello.", "Noted.", "", ""]


def test_off_is_refused_if_the_host_stores_a_seeming_guest_as_the_owner(running):
    running.hear(Transcript().turn("Hello.", by=sender("7001", owner=True)))

    with pytest.raises(InputError, match="still on the record"):
        running.service.set_recording(commanding(running, "telegram", "7001"), False)


def test_with_no_owner_the_remedy_is_told_once_and_outlasts_a_restart(running):
    guest = commanding(running, "telegram", "7001")

    assert '["telegram:7001"]' in running.service.take_notice(guest)
    running.start()
    assert running.service.take_notice(guest) is None
    assert '["telegram:7001"]' in running.service.status(guest).owner_advice
