"""A group has one memory across its threads, and what was stored for one thread still holds."""

import pytest

from memflush.audience import Sender, chat_of
from memflush.frontends.gateway.callers import Caller, conversation_of
from memflush.journal.records import Reason
from memflush.text import fingerprint
from tests.builders import START, Transcript, sender

TOPIC = "agent:main:telegram:group:-5:topic:1"
TOPIC_CHAT = "telegram.group.-5.topic.1"
GUS = Sender("telegram", "2", False)


@pytest.mark.parametrize(
    ("one", "other", "shared"),
    [
        ("telegram:group:-5:topic:1", "telegram:group:-5", True),
        ("slack:channel:c1:thread:1777.01", "slack:channel:c1:thread:1777.02", True),
        ("matrix:channel:!a:x.org:thread:$e", "matrix:channel:!a:x.org", True),
        ("main:thread:2:7", "telegram:direct:2:thread:2:8", True),
        ("telegram:group:-5:topic:1", "telegram:group:-6:topic:1", False),
        ("telegram:group:-5:direct-topic:1", "telegram:group:-5:direct-topic:2", False),
        ("discord:channel:1:thread:2", "discord:channel:1", False),
    ],
)
def test_which_sessions_share_a_memory(one, other, shared):
    assert (chat_of(f"agent:main:{one}", GUS) == chat_of(f"agent:main:{other}", GUS)) is shared


def test_a_thread_sees_the_notes_in_its_own_folder(running):
    folder = running.desk.workspace / "chat-notes" / TOPIC_CHAT
    folder.mkdir(parents=True)
    (folder / "2026-02-01.md").write_text("- The ferry leaves at 06:40.\n")

    def finds(key):
        conversation = conversation_of(Caller("main", key, GUS), running.desk.store.settings)
        return bool(running.service.search(conversation, "ferry", None).hits)

    assert finds(TOPIC)
    assert not finds(TOPIC.replace("-5", "-6"))


@pytest.mark.parametrize("pattern", [None, TOPIC_CHAT, "telegram:group:-5:topic:1"])
def test_a_thread_stays_off_the_record_or_excluded(running, pattern):
    if pattern:
        running.start(plugin={"excludeChats": [pattern]})
    else:
        off = {"switch": fingerprint(TOPIC, TOPIC_CHAT), "on": False, "at": START.timestamp()}
        running.desk.store.receipts.append(off)

    for id, key, place in [("s1", TOPIC, "Zanzibar"), ("s2", f"{TOPIC}2", "Bergen")]:
        running.hear(Transcript(id, key).turn(f"We decided to go to {place}.", by=sender("2")), Reason.RESET)

    notes = {path.parent.name: path.read_text() for path in running.desk.workspace.rglob("*.md")}
    assert "Bergen" in notes["telegram.group.-5"]
    assert "Zanzibar" not in str(notes)
