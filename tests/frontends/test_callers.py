"""Which chat a caller is in, where the host merges groups into the main session."""

import pytest

from memflush.audience import PRIVATE, UNKNOWN, Sender
from memflush.frontends.gateway.callers import Caller, conversation_of

KNOWN_CHATS = [
    ("a", "telegram", "group", "-500", "telegram:-500"),
    ("b", "discord", "direct", "77", "channel:900"),
    # The host adds rows of the wrong kind when a group and a direct chat take turns.
    ("c", "telegram", "direct", "-500", "telegram:-500"),
    ("d", "telegram", "group", "1", "telegram:1"),
]


@pytest.mark.parametrize(
    ("channel", "address", "is_owner", "chat"),
    [
        ("telegram", "telegram:-500", True, "telegram.group.-500"),
        ("telegram", "telegram:group:-500", True, "telegram.group.-500"),
        ("telegram", "-500", False, "telegram.group.-500"),
        ("telegram", "telegram:1", True, PRIVATE),
        ("telegram", "telegram:1", False, "telegram.direct.1"),
        ("discord", "channel:900", True, PRIVATE),
        pytest.param("telegram", "channel:900", True, UNKNOWN, id="known on another channel"),
        pytest.param("telegram", "telegram:-501", True, UNKNOWN, id="ends like the sender's id"),
        pytest.param("telegram", "", True, UNKNOWN, id="no address"),
    ],
)
def test_a_chat_is_private_only_if_it_is_known_to_be_direct(desk, channel, address, is_owner, chat):
    host = desk.host
    host.execute(
        "CREATE TABLE IF NOT EXISTS conversations (conversation_id, channel, kind, peer_id, delivery_target)"
    )
    for row in KNOWN_CHATS:
        host.execute("INSERT INTO conversations VALUES (?, ?, ?, ?, ?)", *row)
    caller = Caller("main", "agent:main:main", Sender(channel, "1", is_owner), address=address)

    assert conversation_of(caller, desk.store.settings).chat == chat
