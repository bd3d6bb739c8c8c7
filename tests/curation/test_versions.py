"""An action names its item and the version that was seen, and hits nothing else."""

import os

import pytest

from memflush import ChangedError, InputError
from memflush.curation import promotion
from tests.builders import Transcript
from tests.desk import item


@pytest.fixture
def note(desk):
    desk.watch(Transcript().turn("We decided on oak. We decided on elm.").reset())
    return desk.workspace / "memory" / "2026-03-01.md"


@pytest.fixture
def curator(desk, note):
    return desk.memory.curator


def retype(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


@pytest.mark.parametrize("action", ["keep", "edit", "drop", "promote"])
def test_a_verdict_on_a_line_that_an_editor_has_changed_writes_nothing(curator, note, action):
    oak, elm = curator.audit().items
    retype(note, "oak", "teak")
    typed = note.read_text()

    with pytest.raises(ChangedError) as refusal:
        curator.judge(oak.id, action, "We decided on ash.", version=oak.version)
    assert (refusal.value.now.text, note.read_text()) == ("We decided on teak.", typed)
    assert curator.judge(elm.id, action, "We decided on fir.", version=elm.version).item.verdict
    assert curator.judge(oak.id, action, "We decided on ash.", version=refusal.value.now.version).item.verdict


def test_a_verdict_on_a_line_that_is_gone(curator, note):
    oak = curator.audit().items[0]
    note.unlink()
    with pytest.raises(ChangedError) as refusal:
        curator.judge(oak.id, "keep", version=oak.version)
    assert refusal.value.now is None


def test_a_double_tap_on_undo_takes_back_one_verdict(curator):
    oak = curator.audit().items[0]
    curator.judge(oak.id, "keep")
    shown = curator.judge(oak.id, "promote").item

    curator.undo(oak.id, shown.version)
    with pytest.raises(ChangedError):
        curator.undo(oak.id, shown.version)
    assert curator.audit().items[0].verdict == "kept"


def test_the_revision_follows_notes_verdicts_and_flushes(desk, curator, note):
    seen = [curator.revision()]
    for change in (
        lambda: retype(note, "oak", "teak"),
        lambda: curator.judge(curator.audit().items[0].id, "keep"),
        lambda: desk.watch(Transcript("s2").turn("Nothing much, just the weather today.").reset()),
    ):
        change()
        seen.append(curator.revision())
        curator.audit()
        assert curator.revision() == seen[-1]
    assert len(set(seen)) == 4


@pytest.fixture
def main(desk):
    return desk.workspace / "MEMORY.md"


def test_a_save_in_the_middle_of_a_verdict_wins(curator, note, monkeypatch):
    oak, typed = curator.audit().items[0], note.read_text().replace("oak", "teak")
    monkeypatch.setattr(os, "fsync", lambda descriptor: note.write_text(typed))
    with pytest.raises(ChangedError) as refusal:
        curator.judge(oak.id, "edit", "We decided on ash.")
    assert (refusal.value.now.text, refusal.value.wanted) == ("We decided on teak.", "We decided on ash.")
    assert note.read_text() == typed


@pytest.mark.parametrize("action", ["keep", "pin", "promote"])
def test_undo_takes_back_the_verdict_and_not_the_words_typed_since(curator, note, action):
    expected = note.read_text().replace("oak", "teak")
    curator.judge(curator.audit().items[0].id, action)
    retype(note, "oak", "teak")
    curator.undo()
    assert note.read_text() == expected


@pytest.mark.parametrize(("action", "left"), [("edit", "We decided on ash."), ("drop", "~~dropped~~")])
def test_undo_shows_both_texts_and_asks_before_it_replaces_a_persons(curator, note, run, action, left):
    curator.judge(curator.audit().items[0].id, action, "We decided on ash.")
    retype(note, left, "We decided on teak.")
    typed = note.read_text()

    for answer in (None, "n\n"):
        refused = run("undo", input=answer)
        assert (refused.exit_code, note.read_text()) == (2, typed)
        assert all(wood in refused.stdout for wood in ("teak", "oak"))
    assert run("undo", input="y\n").exit_code == 0
    assert curator.audit().items[0].text == "We decided on oak."
    run("undo")
    assert note.read_text() == typed


def test_an_edit_of_a_version_that_is_gone_asks(curator, note, run):
    oak = curator.audit().items[0]
    retype(note, "oak", "teak")
    assert run("edit", oak.id, "We decided on ash.", "--seen", oak.version).exit_code == 2
    assert "teak" in note.read_text()
    assert run("edit", oak.id, "We decided on ash.", "--seen", oak.version, input="y\n").exit_code == 0
    assert "ash" in note.read_text()


def test_undo_can_name_its_verdict(curator, run):
    oak, elm = curator.audit().items
    curator.judge(oak.id, "drop")
    curator.judge(elm.id, "edit", "We decided on ash.")
    curator.judge(elm.id, "pin")

    assert "has had a pin since" in run("undo", "--verdict", "edit").stderr
    assert run("undo", "--verdict", "drop").exit_code == 0
    assert [(each.status, each.pinned) for each in curator.audit().items] == [("live", False), ("live", True)]


def test_a_reworded_promoted_line_outlasts_every_verdict(curator, main):
    oak = curator.audit().items[0]
    curator.judge(oak.id, "promote")
    retype(main, "We decided on oak.", "Oak, as Ines wanted.")
    typed = main.read_text()

    for action in ("edit", "drop"):
        curator.judge(oak.id, action, "We decided on ash.")
        assert "- (no longer holds) Oak, as Ines wanted." in main.read_text()
        assert ("ash" in main.read_text()) is (action == "edit")
        curator.undo()
        assert main.read_text() == typed
    assert "MEMORY.md" in curator.undo().notice
    curator.distill(apply=True)
    assert f"- Oak, as Ines wanted. [[2026-03-01#^{oak.id}]]\n" in main.read_text()


def test_an_undo_puts_no_replaced_decision_back(desk, curator, main):
    oak = curator.audit().items[0]
    curator.judge(oak.id, "promote")
    desk.model.says(item("We use teak now, and no oak.", replaces=oak.id))
    desk.watch(Transcript("s2").wait(days=1).turn("We use teak now, and no oak.").reset())
    curator.judge(oak.id, "drop")

    assert curator.undo().item.status == "replaced"
    assert "We decided on oak" not in main.read_text()


def test_undoing_a_keep_leaves_the_copy_that_was_made_since(curator, desk, main):
    oak = curator.audit().items[0]
    curator.judge(oak.id, "keep")
    promotion.distill(desk.store, apply=True)  # as the schedule does
    assert curator.undo().action == "keep"
    assert "oak" in main.read_text()


def test_distill_takes_part_of_its_plan_and_is_undone_whole(curator, main, run):
    oak, elm = curator.audit().items
    curator.judge(oak.id, "keep")
    main.write_text("# Mine\n")
    assert run("distill", "--apply", elm.id, "nosuchid").exit_code == 2
    run("distill", "--apply", elm.id)
    part = main.read_text()
    assert ("oak" in part, "elm" in part) == (False, True)
    assert [move.id for move in curator.distill().added] == [oak.id]

    topic = main.parent / "memory" / "topics" / "elm.md"
    topic.parent.mkdir()
    topic.write_text("# Elm\n")
    run("distill", "--apply")
    assert ("oak" in main.read_text(), "on elm" in topic.read_text()) == (True, True)
    assert "Undid the distill. That covers 2 items." in run("undo").stdout
    assert (main.read_text(), topic.read_text()) == (part, "# Elm\n")
    run("undo")
    assert main.read_text() == "# Mine\n"
    assert curator.audit().items[0].verdict == "kept"
    assert len(curator.distill().added) == 2


def test_tidy_drops_no_duplicate_that_was_reworded_after_its_plan(curator, note):
    retype(note, "elm", "oak")
    plan = curator.survey()
    note.write_text("teak".join(note.read_text().rsplit("oak", 1)))
    with pytest.raises(ChangedError):
        curator.tidy(plan)
    assert "teak" in note.read_text()


@pytest.mark.parametrize("is_correction_kept", [False, True])
def test_a_held_item_that_a_correction_replaces_is_not_live(desk, is_correction_kept):
    desk.configure(plugin={"review": {"hold": True}})
    curator = desk.memory.curator
    desk.replay(Transcript().turn("We decided on oak."))
    oak = curator.audit().held[0]
    desk.model.says(item("We use teak now, and no oak.", replaces=oak.id))
    desk.replay(Transcript("s2").wait(days=1).turn("We use teak now, and no oak."))
    teak = curator.audit().held[1]
    if is_correction_kept:
        curator.judge(teak.id, "keep")

    assert next((each.status, each.successor) for each in curator.audit().held) == ("replaced", teak.id)
    with pytest.raises(InputError, match="replaced"):
        curator.judge(oak.id, "promote")
