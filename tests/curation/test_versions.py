"""An action names its item and the version that was seen, and hits nothing else."""

import pytest

from memflush import ChangedError
from tests.builders import Transcript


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
