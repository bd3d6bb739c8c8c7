"""Success is reported only for a write that was seen, and an error names the file."""

import errno
import os
from pathlib import Path

import pytest

from memflush.curation.verdicts import Action
from memflush.errors import InputError, MemflushError
from tests.builders import Transcript
from tests.desk import item

DAY = "2026-03-01.md"


@pytest.fixture
def oak(desk):
    desk.watch(Transcript().turn("We decided on oak.").reset())
    return desk.entries()[0].item.id


@pytest.fixture(params=["an editor saves its old text over it", "the disk is full"])
def lose_writes_to(request, monkeypatch):
    replace = Path.replace

    def lose(name):
        def replace_others(draft, target):
            if target.name != name:
                replace(draft, target)
            elif request.param == "the disk is full":
                raise OSError(errno.ENOSPC, "No space left on device")

        monkeypatch.setattr(Path, "replace", replace_others)

    return lose


def test_a_verdict_that_was_not_written_leaves_nothing_to_undo(desk, oak, lose_writes_to):
    lose_writes_to(DAY)
    with pytest.raises(MemflushError, match=DAY):
        desk.memory.curator.judge(oak, Action.DROP)
    with pytest.raises(InputError, match="no verdict"):
        desk.memory.curator.undo()


def test_a_verdict_whose_line_is_deleted_meanwhile(desk, oak, monkeypatch):
    note = desk.workspace / "memory" / DAY
    monkeypatch.setattr(os, "fsync", lambda descriptor: note.write_text("# My day\n"))
    with pytest.raises(MemflushError, match=DAY):
        desk.memory.curator.judge(oak, Action.KEEP)
    assert desk.store.verdicts.on(oak) == []


def test_a_drop_that_reached_only_one_copy_says_so_and_can_be_finished(desk, oak, lose_writes_to):
    (desk.workspace / "memory" / "2026-03-02.md").write_text(desk.notes())
    lose_writes_to("2026-03-02.md")
    with pytest.raises(MemflushError, match="2026-03-02"):
        desk.memory.curator.judge(oak, Action.DROP)
    lose_writes_to("")
    desk.memory.curator.judge(oak, Action.DROP)
    assert "oak" not in desk.notes()


@pytest.mark.parametrize(("action", "name"), [(Action.DROP, DAY), (Action.PROMOTE, "MEMORY.md")])
def test_an_undo_that_was_not_written_can_be_tried_again(desk, oak, lose_writes_to, action, name):
    desk.memory.curator.judge(oak, action)
    lose_writes_to(name)
    with pytest.raises(MemflushError, match=name):
        desk.memory.curator.undo()
    assert len(desk.store.verdicts.on(oak)) == 1


def test_a_promotion_that_was_not_written(desk, oak, lose_writes_to):
    lose_writes_to("MEMORY.md")
    with pytest.raises(MemflushError, match="MEMORY"):
        desk.memory.curator.judge(oak, Action.PROMOTE)
    with pytest.raises(MemflushError, match="MEMORY"):
        desk.memory.curator.distill(apply=True)
    assert [move.id for move in desk.memory.curator.distill().added] == [oak]


def test_a_copy_that_was_lost_in_a_move_is_not_taken_for_deleted_by_the_user(desk, oak, lose_writes_to):
    desk.memory.curator.distill(apply=True)
    topic = desk.workspace / "memory" / "topics" / "oak.md"
    topic.parent.mkdir()
    topic.write_text("# Oak\n")
    lose_writes_to(topic.name)
    with pytest.raises(MemflushError, match=topic.name):
        desk.memory.curator.distill(apply=True)
    assert [move.path for move in desk.memory.curator.distill().added] == ["memory/topics/oak.md"]


def test_an_item_that_has_ended_is_not_called_promoted(desk):
    desk.model.says(item("We decided on oak until 2026-03-02.", until="2026-03-02"))
    desk.watch(Transcript().turn("We decided on oak until 2026-03-02.").reset())
    desk.clock.sleep(5 * 86_400)
    with pytest.raises(InputError, match="2026-03-02"):
        desk.memory.curator.judge(desk.entries()[0].item.id, Action.PROMOTE)


def test_a_note_stays_until_the_archive_is_seen_to_have_it(desk, oak, lose_writes_to):
    archived = desk.workspace / "memory" / "archive" / "2026" / DAY
    archived.parent.mkdir(parents=True)
    archived.write_text("# 2026-03-01\n\nAn earlier line.\n")
    desk.clock.sleep(40 * 86_400)
    lose_writes_to(DAY)
    with pytest.raises(MemflushError, match=DAY):
        desk.memory.curator.tidy(desk.memory.curator.survey())
    assert "oak" in desk.notes()


def test_forgetting_that_was_not_written(desk, oak, lose_writes_to):
    lose_writes_to(DAY)
    with pytest.raises(MemflushError, match=DAY):
        desk.memory.curator.forget(desk.memory.curator.erasure(item=oak))


@pytest.mark.parametrize("phrase", ["on oak", "my own secret"])
def test_forgetting_a_line_that_changed_since_it_was_shown(desk, oak, phrase):
    curator, note = desk.memory.curator, desk.workspace / "memory" / DAY
    note.write_text(note.read_text() + "\n- This is my own secret.\n")
    plan = curator.erasure(phrase=phrase)
    note.write_text(note.read_text().replace("\n- ", "\n* "))

    curator.forget(plan)
    assert not desk.holds(phrase)
