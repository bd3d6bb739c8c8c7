"""Beside lossless-claw. Its database is built here with the columns of its source; the plugin is not run."""

import json
import sqlite3
from contextlib import closing
from datetime import datetime

import pytest

from memflush.audience import OWNER, viewer_in
from tests.builders import START, Transcript, sender

MAIN = "agent:main:main"
GROUP = "agent:main:telegram:group:-100"
SCHEMA = """
    PRAGMA journal_mode = WAL;
    CREATE TABLE conversations (conversation_id INTEGER PRIMARY KEY, session_id, session_key, created_at);
    CREATE TABLE messages (
        message_id INTEGER PRIMARY KEY, conversation_id, seq, role, content, created_at,
        transcript_entry_id, openclaw_sender_metadata
    );
    CREATE TABLE message_parts (message_id, ordinal, metadata);
    CREATE TABLE summary_messages (summary_id, message_id, ordinal);
"""


class Database:
    def __init__(self, path):
        self.path = path
        self.execute(SCHEMA)

    def execute(self, script):
        with closing(sqlite3.connect(self.path)) as db:
            db.executescript(script)

    def ingest(self, transcript, *, with_ids=True):
        """As the plugin does: plain text, times to the second, and of a sender neither channel nor rank."""
        with closing(sqlite3.connect(self.path)) as db, db:
            sql = "SELECT conversation_id FROM conversations WHERE session_id = ?"
            if not db.execute(sql, [transcript.id]).fetchone():
                db.execute(
                    "INSERT INTO conversations VALUES (NULL, ?, ?, '')", [transcript.id, transcript.key]
                )
            (conversation,) = db.execute(sql, [transcript.id]).fetchone()
            sql = "SELECT count(*) FROM messages WHERE conversation_id = ?"
            (stored,) = db.execute(sql, [conversation]).fetchone()
            records = [record for record in transcript.records if record["type"] == "message"]
            for seq, record in enumerate(records[stored:], stored + 1):
                message, content = record["message"], record["message"]["content"]
                text = content if isinstance(content, str) else content[0].get("text", "")
                role = {"user": "user", "toolResult": "tool"}.get(message["role"], "assistant")
                at = f"{datetime.fromisoformat(record['timestamp']):%Y-%m-%d %H:%M:%S}"
                who = {
                    k: v for k, v in message.get("__openclaw", {}).items() if k in ("senderId", "senderName")
                }
                row = [conversation, seq, role, text, at, record["id"] if with_ids else None]
                added = db.execute(
                    "INSERT INTO messages VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
                    [*row, json.dumps(who) if who else None],
                )
                part = [added.lastrowid, json.dumps({"originalRole": message["role"]})]
                db.execute("INSERT INTO message_parts VALUES (?, 0, ?)", part)


@pytest.fixture
def lcm(tmp_path):
    return Database(tmp_path / "lcm #1?.db")


def chat_with_milliseconds():
    return Transcript().wait(milliseconds=250)


def found(desk, word, viewer=OWNER):
    return [hit.text for hit in desk.store.searcher.by_keywords(word, viewer, limit=50) if word in hit.text]


def test_it_is_searchable_costs_nothing_and_is_left_as_it_was(desk, run, lcm):
    chat = (
        Transcript().turn("We decided on oak.").tool("a log of oak").message("compactionSummary", "On oak.")
    )
    for number in range(150):
        chat.turn(f"Turn {number}.")
    lcm.ingest(chat)
    before = lcm.path.read_bytes()
    desk.watch()
    run("index", lcm.path)
    desk.clock.sleep(7200)
    desk.watch()

    (hit,) = [hit for hit in run("search", "oak") if "oak" in hit["text"]]
    assert (hit["text"], hit["path"], hit["date"]) == ("We decided on oak.", str(lcm.path), "2026-03-01")
    assert found(desk, "149")
    assert (desk.model.prompts, lcm.path.read_bytes()) == ([], before)

    lcm.ingest(chat.turn("One more."))
    assert run("index", lcm.path)["new_messages"] == 2


@pytest.mark.parametrize("with_ids", [True, False])
def test_it_adds_only_what_the_hosts_store_lacks(desk, run, lcm, with_ids):
    chat = (
        chat_with_milliseconds().turn("We decided on elm.", "Elm it is.").turn("We decided on ash.", "Good.")
    )
    lcm.ingest(chat, with_ids=with_ids)
    del chat.records[1:3]
    desk.host.save(chat)

    assert run("index", lcm.path)["new_messages"] == 4
    assert (found(desk, "elm"), found(desk, "ash")) == (["We decided on elm."], ["We decided on ash."])


@pytest.mark.parametrize("with_ids", [True, False])
def test_it_adds_nothing_that_was_journalled_before_the_host_dropped_it(desk, lcm, with_ids):
    chat = chat_with_milliseconds().turn("We decided on elm.")
    desk.watch(chat)
    lcm.ingest(chat, with_ids=with_ids)
    desk.host.delete(chat, archive=False)
    desk.memory.index(lcm.path)

    assert found(desk, "elm") == ["We decided on elm."]


@pytest.mark.parametrize("with_ids", [True, False])
def test_what_was_off_the_record_does_not_come_back(desk, lcm, with_ids):
    desk.store.receipts.set_recording(MAIN, "private", False, START.timestamp())
    chat = chat_with_milliseconds().turn("The gift is a kayak.", by=sender("1", owner=True))
    desk.watch(chat)
    lcm.ingest(chat, with_ids=with_ids)
    desk.host.delete(chat, archive=False)
    desk.memory.index(lcm.path)

    assert not desk.holds("kayak")


def test_the_same_question_on_an_earlier_day_keeps_its_answer(desk, run, lcm):
    chat = chat_with_milliseconds().turn("What is for lunch?", "It is soup.").wait(days=1)
    lcm.ingest(chat.turn("What is for lunch?", "It is rice."), with_ids=False)
    del chat.records[1:3]
    desk.host.save(chat)
    run("index", lcm.path)

    assert (found(desk, "soup"), found(desk, "rice")) == (["It is soup."], ["It is rice."])


def test_its_history_is_flushed_on_request(desk, run, lcm):
    lcm.ingest(Transcript().turn("We decided on larch."))
    run("index", lcm.path)
    desk.memory.flush(model="host", since=START.date())

    assert desk.texts() == ["We decided on larch."]


def test_each_chat_sees_only_its_own(desk, run, lcm):
    lcm.ingest(Transcript("a", MAIN).turn("A private pear.").turn("A stranger's pear.", by=sender("7")))
    lcm.ingest(Transcript("b", GROUP).turn("A group pear.", by=sender("7")))
    lcm.ingest(
        Transcript("c", "agent:main:telegram:direct:7").turn("[Telegram Gus id:7 09:00] A direct pear.")
    )
    lcm.ingest(Transcript("d", None).turn("A nameless pear."))
    lcm.ingest(Transcript("e", "agent:other:main").turn("Another agent's pear."))
    lcm.ingest(Transcript("f", "agent:main:dashboard:incognito-1").turn("An incognito pear."))
    lcm.ingest(Transcript("g", "agent:main:subagent:1").turn("A subagent's pear."))
    run("index", lcm.path)

    assert {
        hit["text"]: hit["chat"] for hit in run("search", "pear", "--limit", 50) if "pear" in hit["text"]
    } == {
        "A private pear.": "private",
        "A stranger's pear.": "unknown",
        "A group pear.": "telegram.group.-100",
        "A direct pear.": "telegram.direct.7",
        "A nameless pear.": "unknown",
    }
    assert found(desk, "pear", viewer_in("telegram.group.-100", "main")) == ["A group pear."]
    assert not desk.holds("incognito pear")


def test_a_reply_never_falls_to_the_chat_that_spoke_before(desk, run, lcm):
    chat = chat_with_milliseconds().turn("[Telegram Gus id:7 09:00] Hello.").turn("My code?", "It is plum.")
    lcm.ingest(chat)
    chat.records = [chat.records[0], chat.records[3]]
    desk.host.save(chat)
    run("index", lcm.path)
    gus = viewer_in("telegram.direct.7", "main")

    assert (found(desk, "Hello", gus), found(desk, "plum", gus)) == (["Hello."], [])


def test_the_first_schema_is_read_and_an_unknown_one_is_refused(run, lcm):
    lcm.ingest(Transcript().turn("We decided on yew."))
    lcm.execute(
        "ALTER TABLE conversations DROP session_key; ALTER TABLE messages DROP transcript_entry_id;"
        "ALTER TABLE messages DROP openclaw_sender_metadata;"
    )
    assert run("index", lcm.path)["new_messages"] == 2

    lcm.execute("ALTER TABLE messages RENAME content TO body")
    assert "messages.content" in run("index", lcm.path, exit_code=2)


def test_flushes_go_on_when_it_compacts_in_silence_and_rotates_the_transcript(desk):
    chat = Transcript().turn("We decided on fir.", tokens=190_000)
    desk.watch(chat)
    desk.watch(chat.turn("We decided on box.", tokens=40_000))
    chat.turn("We decided on bay.", tokens=190_000)
    del chat.records[1:5]
    desk.host.delete(chat, archive=False)
    desk.watch(chat)

    assert desk.texts() == ["We decided on fir.", "We decided on box.", "We decided on bay."]
    assert len(desk.model.prompts) == 2
