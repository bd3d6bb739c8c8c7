"""What is forgotten leaves no bytes behind, and does not come back."""

import json
import shutil

import pytest

from memflush.curation.verdicts import Action
from tests.builders import Transcript
from tests.desk import every_decision

SECRET = "We decided to elope to Zanzibar in June."


@pytest.fixture
def id_(desk):
    """The secret is in an item, its echo, a tool call, a promoted copy, an undo record and the index."""
    chat = Transcript().turn("We decided on oak.").user(SECRET).tool("booked", command="book Zanzibar")
    desk.watch(chat.assistant("Zanzibar it is!").turn("The gutter leaks.").reset())
    desk.watch(Transcript("s2", "agent:main:work").turn("We decided on elm.").reset())
    id_ = desk.entries()[1].item.id
    desk.memory.curator.judge(id_, Action.PROMOTE)
    assert desk.memory.recall("Where do we elope to in June?").text
    return id_


def has_no_trace(desk):
    return not any(desk.holds(spelling) for spelling in ("anzibar", "elope"))


@pytest.mark.parametrize("way", ["item", "session", "phrase"])
def test_no_byte_stays_and_the_host_does_not_bring_it_back(desk, run, id_, way):
    target = {"item": [id_], "session": ["--session", "agent:main:main"], "phrase": ["--phrase", "zanzibar"]}[
        way
    ]
    result = run("forget", *target, "--yes")  # while the desk has the databases open, as a gateway would

    assert "OpenClaw's transcript of the session agent:main:main" in result.stdout
    assert not desk.holds("anzibar")
    assert way == "phrase" or has_no_trace(desk)
    shutil.rmtree(desk.store.folder)
    desk.watch()
    desk.memory.index()
    assert has_no_trace(desk)
    assert desk.texts() == ["We decided on oak."] * (way != "session") + ["We decided on elm."]
    assert bool(desk.memory.search("gutter")) is (way != "session")


def test_it_shows_what_will_go_and_asks(desk, run, id_):
    declined = run("forget", id_, input="n\n")

    assert "memory/2026-03-01.md" in declined.stdout
    assert "Zanzibar it is!" in declined.stdout
    assert run("forget", id_).exit_code == 2
    assert SECRET in desk.notes()
    assert json.loads(run("forget", id_, "--yes", "--json").stdout)["items"] == [id_]


def test_a_phrase_is_cut_from_a_pending_message_and_the_rest_is_still_flushed(desk, run):
    chat = Transcript().turn("My riddle is about a blue  heron. We decided on oak.")
    desk.watch(chat)
    (desk.workspace / "USER.md").write_text("# Me\n\nThe hint: Blue\nHeron.\n\nI like tea.\n")
    run("forget", "--phrase", "blue heron", "--yes")
    desk.watch(chat.reset())

    assert not desk.holds("eron")
    assert "I like tea." in (desk.workspace / "USER.md").read_text()
    assert desk.texts() == ["We decided on oak."]
    assert "My riddle is about a [forgotten]." in desk.model.prompts[0]


def test_a_flush_that_is_under_way_does_not_write_it(desk):
    def forget_meanwhile(prompt):
        desk.model.script = every_decision
        desk.memory.curator.forget(desk.memory.curator.erasure(phrase=SECRET))
        return every_decision(prompt)

    desk.model.script = forget_meanwhile
    desk.watch(Transcript().turn(f"{SECRET} We decided on oak.").reset())
    desk.clock.sleep(60)
    desk.watch()

    assert has_no_trace(desk)
    assert desk.texts() == ["We decided on oak."]


def test_a_block_that_loses_its_last_item_loses_its_headings(desk, run):
    desk.watch(Transcript().turn("We decided on oak.").compaction())
    before = desk.notes()
    desk.watch(Transcript("s2", "agent:main:work").turn(SECRET).reset())
    run("forget", desk.entries()[1].item.id, "--yes")

    assert desk.notes() == before
