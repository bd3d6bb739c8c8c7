"""Mem0's real package: its library on a real local Qdrant, and its platform's client against a stand-in."""

import json
import os
from contextlib import contextmanager
from datetime import date
from importlib.util import find_spec

import pytest

from memflush import extras
from tests.integrations import notes
from tests.integrations.servers import DIMENSIONS, KEY, Mem0Platform, Models

pytestmark = pytest.mark.skipif(not find_spec("mem0"), reason="Mem0 is missing. Run: pip install '.[mem0]'")


@pytest.fixture
def models():
    with Models() as models:
        yield models


@pytest.fixture
def config(tmp_path, models):
    openai = {"api_key": "none", "openai_base_url": models.url}
    qdrant = {"path": str(tmp_path / "qdrant"), "on_disk": True, "embedding_model_dims": DIMENSIONS}
    config = {
        "llm": {"provider": "openai", "config": openai},
        "embedder": {"provider": "openai", "config": openai},
        "vector_store": {"provider": "qdrant", "config": qdrant},
        "history_db_path": str(tmp_path / "history.db"),
    }
    (tmp_path / "mem0.json").write_text(json.dumps(config))
    return tmp_path / "mem0.json"


@pytest.fixture
def platform(monkeypatch):
    monkeypatch.setenv("MEM0_API_KEY", KEY)
    with Mem0Platform() as platform:
        yield platform


@contextmanager
def library(config):
    from mem0 import Memory

    with Memory.from_config(json.loads(config.read_text())) as memory:
        yield memory
        memory.vector_store.client.close()


def held(config):
    with library(config) as memory:
        return memory.get_all(filters={"user_id": "mai"}, top_k=1_000)["results"]


def test_a_round_trip_keeps_every_live_item_once(desk, other_desk, run, config, models):
    notes.fill(desk)
    mem0 = ["mem0", config, "--user", "mai"]
    assert [run("export", *mem0)["sent"] for _ in range(2)] == [len(notes.LIVE), 0]
    assert sorted((row["memory"], row["created_at"][:10]) for row in held(config)) == [
        (text, str(notes.DAY)) for text in sorted(notes.LIVE)
    ]

    assert run("import", *mem0)["written"] == 0
    assert [run("import", *mem0, at=other_desk)["written"] for _ in range(2)] == [len(notes.LIVE), 0]
    items = [entry.item for entry in other_desk.entries()]
    assert sorted((item.text, item.kind, item.day) for item in items) == [
        (text, kind, notes.DAY) for text, kind in sorted(notes.LIVE.items())
    ]
    assert [item.until for item in items if item.until] == [date(2999, 1, 1)]
    assert run("export", *mem0, at=other_desk)["sent"] == 0
    assert models.chats() == []


def test_all_of_one_users_memories_are_imported_and_none_is_sent_back(desk, run, config):
    with library(config) as memory:
        memory.add(
            [{"role": "user", "content": f"Box {n} is full"} for n in range(130)], user_id="mai", infer=False
        )
        memory.add("Is on leave", user_id="mai", infer=False, expiration_date="2999-05-01")
        memory.add("Likes jazz", user_id="gus", infer=False)

    assert run("import", "mem0", config, "--user", "mai")["written"] == 131
    assert "Is on leave. Until: 2999-05-01." in desk.texts()
    assert "jazz" not in desk.notes()
    assert run("export", "mem0", config, "--user", "mai")["sent"] == 0


def test_pruning_removes_a_replaced_item(desk, run, config):
    ids = notes.fill(desk)
    run("export", "mem0", config, "--user", "mai")
    live = notes.change_the_backup(desk, ids)
    run("export", "mem0", config, "--user", "mai", "--prune")

    assert sorted(row["memory"] for row in held(config)) == live


def test_an_embedder_that_fails_is_reported(desk, run, config, models):
    notes.fill(desk)
    models.faults[1] = 400, {"error": {"message": "no such model"}}

    assert "no such model" in run("export", "mem0", config, "--user", "mai", exit_code=1)


def test_the_platform_is_read_page_by_page_into_the_users_days(desk, run, platform):
    for number in range(230):
        platform.store(f"Box {number} is full", user_id="mai & co")
    desk.configure(zone="Asia/Ho_Chi_Minh")
    result = run("import", "mem0", platform.url, "--user", "mai & co")

    assert (result["written"], result["notes"]) == (230, ["memory/2026-02-11.md"])
    assert "## 14:30 · imported from Mem0" in desk.notes()


def test_the_platform_gets_each_item_once(desk, run, platform):
    notes.fill(desk)
    for _ in range(2):
        run("export", "mem0", platform.url, "--user", "mai")

    assert sorted(memory["memory"] for memory in platform.memories) == sorted(notes.LIVE)


def test_mistakes_are_named(run, platform, config, monkeypatch):
    def error(*arguments):
        return run("import", "mem0", *arguments, exit_code=2)

    assert "--user" in error(platform.url)
    monkeypatch.setenv("MEM0_API_KEY", "wrong")
    assert "Check MEM0_API_KEY" in error(platform.url, "--user", "mai")
    monkeypatch.delenv("MEM0_API_KEY")
    assert "Set MEM0_API_KEY" in error(platform.url, "--user", "mai")
    for text in ("{", '{"vector_store": {"provider": "none"}}'):
        config.write_text(text)
        assert str(config) in error(config, "--user", "mai")


def test_without_the_extra_the_install_command_is_given(run, config, monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda package: None)

    assert "pip install '.[mem0]'" in run("import", "mem0", config, "--user", "mai", exit_code=2)


def test_telemetry_is_turned_off_before_the_package_loads(run, config, monkeypatch):
    monkeypatch.delenv("MEM0_TELEMETRY")
    seen = []
    monkeypatch.setattr(extras, "find_spec", lambda package: seen.append(os.environ["MEM0_TELEMETRY"]))
    run("import", "mem0", config, "--user", "mai", exit_code=2)

    assert seen == ["False"]
