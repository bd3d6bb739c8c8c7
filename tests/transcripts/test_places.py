"""`session.store`: finding the host's database, and saying so when it is not found."""

import json

import pytest

from memflush.doctor import storage
from tests.builders import HostStore, Transcript


def set_store(desk, store):
    desk.config.write_text(json.dumps(json.loads(desk.config.read_text()) | {"session": {"store": store}}))
    desk.restart()


def database(desk, path, owner, *keys):
    host = HostStore(desk.folder / "draft")
    host.execute("CREATE TABLE schema_meta (meta_key, role, agent_id)")
    host.execute("INSERT INTO schema_meta VALUES ('primary', 'agent', ?)", owner)
    for key in keys:
        host.save(Transcript(key.replace(":", "-"), key).turn("Hello."))
    (desk.folder / path).parent.mkdir(parents=True, exist_ok=True)
    host.path = host.path.rename(desk.folder / path)
    return host


def keys_of(desk, agent):
    return [source.session.key for source in desk.store.transcripts.of_host(agent)]


@pytest.mark.parametrize(
    ("store", "of_main", "of_ops"),
    [
        ("s/{agentId}.sqlite", "s/main.sqlite", "s/ops.sqlite"),
        (
            "r/agents/{agentId}/sessions/sessions.json",
            "r/agents/main/agent/openclaw-agent.sqlite",
            "r/agents/ops/agent/openclaw-agent.sqlite",
        ),
        ("{agentId}/sessions.json", "main/openclaw-agent.sqlite", "ops/openclaw-agent.ops.sqlite"),
        ("s/talk.json", "s/talk.sqlite", "s/talk.ops.2.sqlite"),
        ("s/talk.json", "s/talk.main.sqlite", "s/talk.sqlite"),
    ],
)
def test_each_agent_finds_its_own_database(desk, store, of_main, of_ops):
    set_store(desk, f"{desk.folder}/{store}")
    database(desk, of_main, "main", "agent:main:main")
    database(desk, of_ops, "ops", "agent:ops:main")

    assert (keys_of(desk, "main"), keys_of(desk, "ops")) == (["agent:main:main"], ["agent:ops:main"])


def test_in_a_shared_file_an_agent_reads_only_its_own_sessions_and_archives(desk):
    set_store(desk, f"{desk.folder}/sessions/all.sqlite")
    host = database(desk, "sessions/all.sqlite", "main", "agent:main:main", "agent:ops:main", "global")
    host.home = desk.folder
    host.delete(host.save(Transcript("gone", "agent:ops:old").turn("Hello.")))
    Transcript("stray").turn("Hello.").write(desk.folder / "sessions/stray.jsonl")

    assert keys_of(desk, "main") == ["agent:main:main", "global"]
    assert keys_of(desk, "ops") == ["agent:ops:old", "agent:ops:main"]
    assert desk.memory.index(host.path).new_messages == 4


def test_transcripts_that_are_not_found_are_reported_once_the_host_has_talked(desk):
    set_store(desk, f"{desk.folder}/s/all.sqlite")
    assert desk.memory.status().warnings == []

    desk.store.intake.read_session("main", "s1")
    (warning,) = desk.memory.status().warnings
    (check,) = storage.transcripts(desk.store, follower=None)
    for text in (warning, str(check)):
        assert "s/all.sqlite" in text
        assert "session.store" in text

    database(desk, "s/all.sqlite", "main", "agent:main:main")
    assert desk.memory.status().warnings == []


def test_a_relative_store_that_is_not_found_asks_for_an_absolute_one(desk):
    set_store(desk, "talk/sessions.json")

    assert "absolute path" in desk.memory.status().warnings[0]
