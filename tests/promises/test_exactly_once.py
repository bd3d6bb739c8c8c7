"""Whatever goes wrong, each item ends up in the notes once."""

import multiprocessing
import os
import random
import shutil
from itertools import count

import pytest

from memflush.database import files_of
from memflush.journal import receipts
from tests.builders import Transcript
from tests.desk import Desk, item
from tests.promises import faults, storm

MINE = b"# 2026-03-01\n\nMy own line, with no line end"
DECISIONS = ["We decided on oak.", "We decided on elm.", "We decided on ash."]
ONCE = dict.fromkeys(DECISIONS, 1)

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")


def conversation():
    return Transcript().turn(" ".join(DECISIONS[:2])).compaction().wait(days=1).turn(DECISIONS[2]).reset()


@pytest.mark.parametrize(("kind", "steps"), [("kill", 30), ("kill in mid-write", 2), ("full disk", 30)])
def test_a_fault_at_any_step(tmp_path, kind, steps):
    for at in count(1):
        desk = Desk(tmp_path / str(at), tmp_path / str(at) / "state")
        chat = desk.host.save(conversation())
        desk.clock.now = chat.at.timestamp()
        desk.close()
        note = desk.workspace / "memory" / "2026-03-01.md"
        note.parent.mkdir()
        note.write_bytes(MINE)

        gateway = faults.Gateway(desk, desk.clock, faults.Fault(kind, at), threads=False)
        gateway.hook("before_reset", chat, reason="new")
        code = gateway.finish([chat])
        desk.restart()
        assert set(map(faults.as_said, desk.texts())) <= set(DECISIONS), at
        desk.close()
        restarted = faults.Gateway(desk, desk.clock, threads=False)
        assert restarted.finish([chat], wholly=True) == faults.UNHARMED, at
        desk.restart()

        assert faults.copies(desk) == ONCE, at
        assert note.read_bytes().startswith(MINE)
        assert desk.store.ledger.count_by_state() == {"pending": 0, "flushed": 4, "empty": 0, "skipped": 0}
        desk.close()
        if code == faults.UNHARMED:
            break
        assert code in (faults.STRUCK, faults.KILLED), at
    assert at > steps


def test_random_faults_in_running_gateways(tmp_path):
    struck, copies, _ = storm.trial(tmp_path, random.Random(1), 25)

    assert set(copies) == {1}, struck


def test_a_start_tries_again_what_the_model_failed_on_in_a_session_that_has_ended(desk):
    chat = Transcript().turn("We decided on oak.").reset()
    desk.model.script = lambda prompt: [] if len(desk.model.prompts) > 2 else '{"items": [{"kind": "deci'
    desk.watch(chat)
    assert (desk.store.ledger.count_stubborn(), desk.store.schedule.demands()) == (1, [])
    desk.close()

    assert faults.Gateway(desk, desk.clock, threads=False).finish([chat], wholly=True) == faults.UNHARMED
    desk.restart()
    assert faults.copies(desk) == {"We decided on oak.": 1}


def replay_twenty(folder, number):
    desk = Desk(folder, configured=True)
    for shared in (False, True):
        chat = Transcript("shared" if shared else f"own{number}")
        for step in range(20):
            chat.turn(f"We decided on {chat.id} step {step}.").compaction()
        desk.memory.replay(chat.write(folder / f"{chat.id}-{number}.jsonl"))


def test_eight_processes_on_one_workspace(desk):
    desk.close()
    shutil.rmtree(desk.store.folder)
    context = multiprocessing.get_context("fork")
    processes = [context.Process(target=replay_twenty, args=(desk.folder, number)) for number in range(8)]
    for process in processes:
        process.start()
    for process in processes:
        process.join()
    desk.restart()

    assert [process.exitcode for process in processes] == [0] * 8
    assert list(faults.copies(desk).values()) == [1] * (8 * 20 + 20)


def damage(path):
    for file in files_of(path)[1:]:
        file.unlink(missing_ok=True)
    with path.open("r+b") as file:
        file.seek(4096)
        file.write(b"\xa5" * path.stat().st_size)


def overwrite(path):
    damage(path)
    path.write_bytes(b"This is no database." * 500)


def delete_folder(path):
    shutil.rmtree(path.parent)


@pytest.mark.parametrize("name", ["journal.sqlite", "index.sqlite"])
@pytest.mark.parametrize("harm", [os.unlink, damage, overwrite, delete_folder])
def test_a_lost_or_damaged_database_costs_no_item_and_no_model_call(desk, name, harm):
    chat = conversation()
    desk.watch(chat)
    desk.watch(chat.turn("We decided on yew."))
    desk.memory.index()
    if harm in (damage, overwrite):
        desk.close()
    harm(desk.store.folder / name)
    if harm in (damage, overwrite):
        desk.restart()
    desk.watch(chat.reset())

    assert faults.copies(desk) == ONCE | {"We decided on yew.": 1}
    assert len(desk.model.prompts) == 3
    assert desk.memory.search("elm")


def test_a_journal_deleted_during_the_model_call(desk):
    answer = desk.model.script

    def delete_meanwhile(prompt):
        desk.model.script = answer
        shutil.rmtree(desk.store.folder)
        return answer(prompt)

    desk.model.script = delete_meanwhile
    desk.watch(conversation())
    desk.watch()

    assert faults.copies(desk) == ONCE


def test_with_the_receipts_gone_too_the_markers_prevent_a_reworded_copy(desk):
    desk.watch(Transcript().turn("We decided on oak.").reset())
    desk.close()
    shutil.rmtree(desk.store.folder)
    (desk.workspace / receipts.FILE_NAME).unlink()
    desk.restart()
    desk.model.says(item("Oak is the wood that was chosen.", "We decided on oak"))
    desk.watch()

    assert desk.texts() == ["We decided on oak."]


def test_an_item_deleted_in_an_editor_stays_deleted_after_the_journal_is_lost(desk):
    desk.watch(conversation())
    (desk.workspace / "memory" / "2026-03-02.md").unlink()
    shutil.rmtree(desk.store.folder)
    desk.watch()

    assert desk.texts() == DECISIONS[:2]


def test_a_read_only_workspace_costs_no_model_call_and_loses_nothing(desk, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(os, "access", lambda path, mode: False)  # permission bits do not stop root
        report = desk.replay(conversation())

    assert ("read-only" in report.error, report.pending_messages, desk.model.prompts) == (True, 4, [])
    desk.replay(conversation())
    assert faults.copies(desk) == ONCE


def test_a_note_that_cannot_be_opened_is_written_later_with_no_second_call(desk):
    in_the_way = desk.workspace / "memory" / "2026-03-01.md"
    in_the_way.mkdir(parents=True)

    assert "2026-03-01.md" in desk.replay(conversation()).error
    in_the_way.rmdir()
    desk.replay(conversation())
    assert (faults.copies(desk), len(desk.model.prompts)) == (ONCE, 2)
