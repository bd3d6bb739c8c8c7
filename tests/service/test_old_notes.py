"""A turn does not look at every daily note of the past years, and still misses no edit for long."""

import os
import time

import pytest

from memflush.search.index import note_files
from tests.builders import Transcript
from tests.search.shelf import write

OLD, TOPIC = "memory/2021-05-01.md", "memory/places/observatory.md"
GATE = "- The observatory gate code is quince."


@pytest.fixture
def rested(running, desk, monkeypatch):
    """Notes that were last changed a year ago, and that a sweep has seen since."""
    monkeypatch.setattr(note_files, "_COARSEST_CLOCK_SECONDS", 0)
    (desk.workspace / "memory/empty").mkdir(parents=True)
    files = [write(desk, path, "- Nothing happened.") for path in (OLD, TOPIC, "memory/2021-05-02.md")]
    for path in [*files, *{file.parent for file in files}, desk.workspace / "memory/empty", desk.workspace]:
        os.utime(path, (time.time() - 365 * 86_400,) * 2)
    running.wait(60)
    return running


def brief(running):
    prompt = "What is the observatory gate code?"
    return running.service.before_turn(running.owner, prompt, bootstrap_limit=0).brief


def test_a_turn_leaves_the_old_daily_notes_alone(rested, monkeypatch):
    rested.hear(Transcript().turn("Hello"))
    rested.wait(60)
    looked_at, stat = [], os.stat
    monkeypatch.setattr(os, "stat", lambda path, **how: looked_at.append(str(path)) or stat(path, **how))

    brief(rested)
    rested.hear(Transcript().turn("Hello").turn("Is it raining?"))

    assert {path.rpartition("/")[2] for path in looked_at if "/memory/" in path and ".md" in path} == {
        "observatory.md"
    }


@pytest.mark.parametrize("path", [TOPIC, "MEMORY.md", "memory/2021-05-03.md", "memory/empty/new.md"])
def test_the_next_turn_sees_a_new_note_or_an_edited_topic(rested, desk, path):
    write(desk, path, GATE)
    assert "quince" in brief(rested)


def test_the_next_turn_sees_an_old_note_saved_by_rename_and_then_deleted(rested, desk):
    write(desk, "memory/.draft", GATE).replace(desk.workspace / OLD)
    assert "quince" in brief(rested)

    (desk.workspace / OLD).unlink()
    assert "quince" not in brief(rested)


def test_an_old_note_edited_in_place_is_recalled_within_a_minute(rested, desk):
    write(desk, OLD, GATE)
    rested.wait(60)
    assert "quince" in brief(rested)


def test_the_search_tool_sees_such_an_edit_at_once(rested, desk):
    write(desk, OLD, GATE)
    assert "quince" in rested.service.search(rested.owner, "gate code", None).hits[0].text
