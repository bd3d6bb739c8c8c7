"""A verdict rewrites one line, can be undone, and outlives the journal."""

import json
import os
import shutil

import pytest

from memflush.audience import OWNER
from memflush.curation.verdicts import Action
from memflush.errors import InputError
from memflush.notes.write import rewrite
from tests.builders import Transcript
from tests.desk import every_decision, item

CHAT = Transcript().turn("We decided on oak. We decided on elm. Is the roof sound?").reset()


@pytest.fixture
def note(desk):
    desk.model.script = lambda prompt: [
        *every_decision(prompt),
        item("Is the roof sound?", kind="open_question"),
    ]
    return desk.workspace / "memory" / "2026-03-01.md"


def audited(desk):
    return desk.memory.curator.audit().items


@pytest.mark.parametrize("spelling", [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
@pytest.mark.parametrize(("action", "which"), [("keep", 0), ("edit", 0), ("drop", 0), ("resolve", 2)])
def test_one_line_changes_and_undo_gives_back_every_byte(desk, note, spelling, action, which):
    encoding, newline = spelling
    note.parent.mkdir()
    note.write_text("# My day\n\nCafe\u0301 notes.\n", encoding, newline=newline)
    desk.watch(CHAT)
    before = note.read_bytes()
    desk.memory.curator.judge(audited(desk)[which].id, Action(action), "We decided on *teak*.")

    pairs = zip(
        before.decode(encoding).split(newline), note.read_bytes().decode(encoding).split(newline), strict=True
    )
    assert sum(old != new for old, new in pairs) == 1
    desk.memory.curator.undo()
    assert note.read_bytes() == before


def test_verdicts_survive_the_loss_of_the_journal(desk, note, run):
    desk.watch(CHAT)
    oak, elm, roof = (entry.id for entry in audited(desk))
    run("edit", oak, "We decided on teak.")
    run("drop", elm)
    run("resolve", roof)
    assert [entry.text for entry in audited(desk)][1] == "We decided on elm."
    shutil.rmtree(desk.store.folder)
    desk.watch()

    assert [entry["status"] for entry in json.loads(run("audit", "--json").stdout)["items"]] == [
        "live",
        "dropped",
        "resolved",
    ]
    assert not {"oak.", "elm."} & set(note.read_text().split())
    assert desk.memory.search("teak")[0].item == oak
    assert [entry.status for entry in desk.entries()] == ["live", "resolved"]


@pytest.mark.parametrize(
    "prompt", ["Which port does the API listen on?", "Does the API listen on port 8080?"]
)
@pytest.mark.parametrize("session", [None, "s1"], ids=["elsewhere", "where it was said"])
@pytest.mark.parametrize("by", ["command", "editor"])
def test_the_correction_is_what_is_recalled(desk, note, run, prompt, session, by):
    desk.watch(Transcript().turn("We decided that the API listens on port 8080."))
    desk.memory.flush(model="host")
    if by == "command":
        run("edit", audited(desk)[0].id, "We decided that the API listens on port 8443.")
    else:
        note.write_text(note.read_text().replace("8080", "8443"))
    desk.memory.index()
    brief = desk.store.recaller.recall(prompt, OWNER, session=session).text

    assert "8443" in brief
    assert "8080" not in brief


def test_neither_a_dropped_item_nor_an_earlier_asking_is_recalled(desk, run):
    prompt = "Which port does the API listen on?"
    desk.watch(Transcript().turn("We decided that the API listens on port 8080.").turn(prompt).reset())
    assert [hit.text for hit in desk.memory.recall(prompt).hits] == desk.texts()

    run("drop", audited(desk)[0].id)
    assert desk.memory.recall(prompt).text == ""
    assert any("8080" in hit.text for hit in desk.memory.search("API port"))


def test_dropping_a_correction_brings_back_what_it_replaced(desk):
    chat = Transcript().turn("We decided on oak.")
    desk.replay(chat)
    desk.model.says(item("We decided on elm.", replaces=audited(desk)[0].id))
    desk.replay(chat.turn("We decided on elm."))
    oak, elm = audited(desk)
    assert desk.memory.curator.history(oak.id) == desk.memory.curator.history(elm.id) == [oak, elm]

    desk.memory.curator.judge(elm.id, Action.DROP)
    assert [entry.status for entry in audited(desk)] == ["live", "dropped"]


@pytest.mark.parametrize(("action", "text"), [("resolve", None), ("edit", " \n"), ("edit", "x" * 5_000)])
def test_a_verdict_that_makes_no_sense_changes_nothing(desk, note, action, text):
    desk.watch(CHAT)
    before = note.read_bytes()

    with pytest.raises(InputError):
        desk.memory.curator.judge(audited(desk)[0].id, Action(action), text)
    assert note.read_bytes() == before


def test_a_save_in_an_editor_during_the_rewrite_is_kept(tmp_path, monkeypatch):
    path = tmp_path / "note.md"
    path.write_bytes(b"one\ntwo \xff\n")
    saves = [b"one\ntwo \xff\nthree\n"]
    monkeypatch.setattr(os, "fsync", lambda descriptor: saves and path.write_bytes(saves.pop()))
    rewrite(path, lambda lines: ["1", *lines[1:]])

    assert path.read_bytes() == b"1\ntwo \xff\nthree\n"
    assert list(tmp_path.iterdir()) == [path]


def test_review_mode_holds_items_until_they_are_approved(desk, note):
    desk.configure(plugin={"review": {"hold": True}})
    desk.watch(CHAT)
    curator = desk.memory.curator
    oak, elm, roof = (entry.id for entry in curator.audit().held)
    assert not note.exists()
    assert not any(hit.item for hit in desk.memory.search("oak"))

    curator.judge(oak, Action.KEEP)
    curator.undo()
    assert ("oak" in desk.notes(), len(curator.audit().held)) == (False, 3)

    curator.judge(oak, Action.KEEP)
    curator.judge(elm, Action.DROP)
    curator.judge(roof, Action.EDIT, "Is the roof dry?")
    assert desk.texts() == ["We decided on oak.", "Is the roof dry?"]
    assert note.read_text().count("## 09:00") == 1
    assert not list((desk.workspace / "memflush-inbox").rglob("*.md"))


def test_one_wrong_id_among_several_changes_nothing(desk, note, run):
    desk.watch(CHAT)
    oak, _, roof = (each.id for each in audited(desk))
    before = note.read_bytes()

    assert run("drop", oak, "nosuchid").exit_code == 2
    assert run("resolve", roof, oak).exit_code == 2
    assert note.read_bytes() == before


def test_an_id_may_be_repeated_or_copied_with_its_caret(desk, note, run):
    desk.watch(CHAT)
    oak, before = audited(desk)[0].id, note.read_bytes()

    assert run("drop", oak, f"^{oak}").exit_code == 0
    assert run("undo", f"^{oak}").exit_code == 0
    assert note.read_bytes() == before
