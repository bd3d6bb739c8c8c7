"""A backup carries all of memory, and a restore neither loses nor doubles nor revives anything."""

import json
import shutil
import sqlite3
import threading
from contextlib import closing
from itertools import count

import pytest
from click.testing import CliRunner

from memflush import InputError
from memflush.frontends.cli import main
from memflush.journal import transfer
from memflush.journal.receipts import identity_of
from memflush.notes.layout import CUES, INBOX, SET_ASIDE
from tests.builders import START, Transcript
from tests.desk import Desk, every_decision, item
from tests.promises import faults
from tests.promises.orchard import ASH, DAY, ELM, OAK, SECRET, YEW, files, flushed, id_of

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")


def quotes(desk):
    return {each.text: f"{each.quote.rstrip('.')}." for each in desk.memory.curator.audit().items}


def assert_whole(desk, own=()):
    assert desk.memory.status().warnings == []
    assert quotes(desk).items() >= {OAK: OAK, SECRET: SECRET}.items()
    passages = desk.memory.expand(id_of(desk, SECRET)).passages
    assert "Zanzibar it is!" in [each.text for each in passages]
    assert desk.memory.curator.undo().item.text == ELM
    asked = len(desk.model.prompts)
    desk.watch()
    assert [every_decision(prompt)[0]["text"] for prompt in desk.model.prompts[asked:]] == [ASH]
    assert sorted(desk.texts()) == sorted([OAK, SECRET, ELM, ASH, *own])


@pytest.mark.parametrize("transcripts", ["are left behind", "come along", "were read before"])
def test_another_machine_keeps_sources_and_undo_and_flushes_only_what_was_pending(
    desk, saved, far, transcripts
):
    if transcripts != "are left behind":
        far.host.save(flushed().turn(ASH))
    if transcripts == "were read before":
        far.memory.index()

    far.memory.restore(saved)

    assert files(far) == files(desk)
    assert f"memory/{CUES}" in files(far)
    assert far.memory.status().costs == desk.memory.status().costs
    assert far.memory.curator.audit() == desk.memory.curator.audit()
    assert_whole(far)


def test_a_second_restore_changes_nothing(desk, saved, far):
    far.memory.restore(saved)
    before = files(far), far.memory.status(), far.memory.curator.audit()

    again = far.memory.restore(saved)

    assert (again.written, again.differing, again.messages) == ([], [], 0)
    assert (files(far), far.memory.status(), far.memory.curator.audit()) == before


def test_another_memory_is_refused_until_it_is_merged(saved, far):
    far.watch(Transcript("s2", at=START.replace(minute=11)).turn(YEW).compaction())
    before = files(far)
    with pytest.raises(InputError, match=r"another memory.*--merge"):
        far.memory.restore(saved)
    assert files(far) == before

    far.memory.restore(saved, merge=True)

    assert far.texts() == [OAK, SECRET, YEW]
    assert quotes(far)[YEW] == YEW
    assert [each.text for each in far.store.ledger.last_written("main")] == [YEW]
    audit = far.memory.curator.audit()
    assert sorted(each.messages for each in audit.flushes) == [2, 6]
    assert [each.messages for each in audit.compactions] == [{"flushed": 6}, {"flushed": 2}]
    assert_whole(far, own=[YEW])


def test_a_lost_journal_comes_back_and_later_work_stays(desk, saved):
    desk.watch(flushed().turn(ASH).turn(YEW).compaction())
    desk.host.delete(flushed(), archive=False)
    shutil.rmtree(desk.store.folder)
    desk.restart()

    result = desk.memory.restore(saved)

    assert (result.written, result.differing) == ([], [])
    assert desk.memory.status().pending_messages == 0
    assert desk.memory.curator.undo().item.text == ELM
    assert desk.texts() == [OAK, SECRET, ELM, ASH, YEW]


@pytest.mark.parametrize(
    ("prefer", "stays", "aside"), [("backup", "Huế", "Hanoi"), ("workspace", "Hanoi", "Huế")]
)
def test_what_differs_needs_a_choice_and_neither_version_is_lost(desk, saved, prefer, stays, aside):
    (desk.workspace / "USER.md").write_text("Mai lives in Hanoi.\n")
    (desk.workspace / DAY).unlink()
    before = files(desk)
    assert desk.memory.restore(saved, dry_run=True).differing == ["USER.md"]
    with pytest.raises(InputError, match=r"(?s)Nothing was restored.*USER\.md.*--prefer"):
        desk.memory.restore(saved)
    assert files(desk) == before

    (other,) = desk.memory.restore(saved, prefer=prefer).set_aside

    assert stays.encode() in files(desk)["USER.md"]
    assert aside.encode() in files(desk)[other]
    assert desk.texts() == [OAK, SECRET]
    assert desk.memory.search(aside) == []
    desk.memory.curator.forget(desk.memory.curator.erasure(phrase=aside))
    assert not desk.holds(aside)


def test_an_item_that_is_only_set_aside_is_not_served_and_goes_with_its_session(desk, saved):
    desk.watch(Transcript("s2", at=START.replace(minute=11)).turn(YEW).compaction())
    desk.memory.curator.judge(id_of(desk, OAK), "edit", "We decided on teak.")

    desk.memory.restore(saved, prefer="backup")

    assert YEW not in desk.texts()
    assert OAK in desk.texts()
    desk.memory.curator.forget(desk.memory.curator.erasure(session="s2"))
    assert not desk.holds("on yew")


def test_items_that_have_moved_since_are_not_doubled(desk, far):
    desk.configure(plugin={"review": {"hold": True}})
    desk.watch(Transcript().turn(OAK).compaction())
    file = desk.memory.backup(desk.folder / "held.zip").file
    (held,) = desk.memory.curator.audit().held
    desk.memory.curator.judge(held.id, "keep")
    before = files(desk)

    desk.memory.restore(file)

    assert files(desk) == before
    assert far.memory.restore(file).written == [f"{INBOX}/private/held 2026-03-01.md"]
    assert far.memory.curator.audit().held == [held]


def empty(desk):
    shutil.rmtree(desk.workspace)


def lose_all_but_the_receipts(desk):
    shutil.rmtree(desk.workspace / "memory")
    shutil.rmtree(desk.store.folder)


def go_elsewhere(desk):
    empty(desk)
    desk.workspace = desk.workspace.with_name("elsewhere")


@pytest.mark.parametrize("way", ["item", "phrase"])
@pytest.mark.parametrize("then", [lambda desk: None, empty, lose_all_but_the_receipts, go_elsewhere])
def test_what_was_forgotten_since_stays_forgotten(desk, saved, far, way, then):
    named = {"item": id_of(desk, SECRET)} if way == "item" else {"phrase": "zanzibar"}
    desk.memory.curator.forget(desk.memory.curator.erasure(**named))
    desk.close()
    then(desk)
    desk.configure()

    assert desk.memory.restore(saved).later_forgets == 1

    assert desk.texts() == [OAK]
    assert not desk.holds("anzibar")
    far.memory.restore(desk.memory.backup(desk.folder / "next.zip").file)
    far.memory.restore(saved)
    assert not far.holds("anzibar")


def test_a_forgotten_session_stays_forgotten_though_its_note_was_gone_at_the_time(desk, saved):
    (desk.workspace / DAY).unlink()
    desk.memory.curator.forget(desk.memory.curator.erasure(session="s1"))

    desk.memory.restore(saved)

    assert OAK not in desk.notes()


def test_two_workspaces_of_one_gateway_are_not_taken_for_each_other(desk, saved, tmp_path):
    with closing(Desk(tmp_path / "second agent", tmp_path / "state")) as second:
        second.watch()
        assert identity_of(second.workspace) != identity_of(desk.workspace)


def test_what_was_off_the_record_stays_so(desk, far):
    desk.store.receipts.set_recording("agent:main:main", "private", False, START.timestamp())
    desk.watch(transcript := Transcript().turn(SECRET))
    far.host.save(transcript)
    assert far.memory.search("Zanzibar")

    far.memory.restore(desk.memory.backup(desk.folder / "off.zip").file)

    assert far.memory.search("Zanzibar") == []


def test_an_uninstall_on_the_old_machine_does_not_stop_the_new_one(desk, saved, far):
    far.store.receipts.set_watching(True, desk.clock() - 1)
    desk.memory.stop_watching()

    far.memory.restore(desk.memory.backup(saved, overwrite=True).file)

    assert far.store.receipts.was_watching(far.clock())


def test_a_kill_at_any_step_is_told_of_and_the_same_command_finishes(tmp_path, saved):
    told = 0
    for at in count(1):
        far = Desk(tmp_path / str(at), tmp_path / str(at) / "state")
        far.close()
        code = faults.Command(far, far.clock, lambda m: m.restore(saved), faults.Fault("kill", at)).finish()
        far.restart()
        is_told = "has not finished" in str(far.memory.status().warnings)
        told += is_told
        assert code != faults.CRASHED
        assert is_told or not files(far) or quotes(far)[OAK] == OAK
        far.memory.restore(saved)
        assert_whole(far)
        far.close()
        if told and not is_told:  # the rest is the index, which is only derived
            break
    assert told > 10


def test_a_backup_beside_running_flushes_is_of_one_moment(desk, tmp_path):
    transcript = Transcript()
    for number in range(25):
        transcript.turn(f"We decided on step {number}.").compaction()
    has_begun, backups = threading.Event(), []
    desk.model.script = lambda prompt: has_begun.set() or every_decision(prompt)
    gateway = threading.Thread(target=desk.watch, args=[transcript])
    gateway.start()
    has_begun.wait(60)
    while len(backups) < 4:
        backups.append(desk.memory.backup(tmp_path / f"{len(backups)}.zip").file)
    gateway.join()

    for file in backups:
        with closing(Desk(tmp_path / file.stem, tmp_path / f"state {file.stem}")) as far:
            far.memory.restore(file)
            assert len(far.texts()) + far.memory.status().pending_messages // 2 == 25
            assert all(quote == text for text, quote in quotes(far).items())


def test_every_table_of_the_journal_is_merged_or_left_on_purpose(desk, saved):
    with closing(sqlite3.connect(desk.store.folder / "journal.sqlite")) as db:
        tables = {name for (name,) in db.execute("SELECT name FROM sqlite_schema WHERE type = 'table'")}
    statements = []
    desk.store.journal.db.connection.set_trace_callback(statements.append)

    desk.memory.restore(saved)

    left = {name for name in tables if not any(f"INTO main.{name} " in each for each in statements)}
    assert left == {*transfer.NOT_MERGED, "sqlite_sequence"}


def test_the_commands(desk, saved, tmp_path, monkeypatch):
    def run(*arguments):
        return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)

    file, new = tmp_path / "by hand.zip", ["--workspace", tmp_path / "new"]
    assert run("backup", file, *new).exit_code == 2
    assert "Saved 2 notes and 8 messages" in run("backup", file, "--config", desk.config).stdout
    monkeypatch.setenv("OPENCLAW_STATE_DIR", str(tmp_path / "new state"))
    assert "Would add 2 notes and 8 messages" in run("restore", file, "--dry-run", *new).stdout
    assert not (tmp_path / "new").exists()
    assert json.loads(run("restore", file, "--json", *new).stdout)["written"] == ["USER.md", DAY]
    (tmp_path / "new/USER.md").write_text("Other words.\n")
    assert run("restore", file, *new).exit_code == 2
    assert SET_ASIDE in run("restore", file, "--prefer", "backup", *new).stdout
    assert "not a memflush backup" in run("restore", desk.config, *new).stderr


def test_a_later_backup_brings_the_later_verdicts(desk, far):
    added = desk.memory.curator.add(OAK)
    far.memory.restore(desk.memory.backup(desk.folder / "first.zip").file)
    desk.clock.now += 60
    desk.memory.curator.judge(added.id, "edit", ELM)
    far.memory.restore(desk.memory.backup(desk.folder / "second.zip").file, prefer="backup")

    assert far.texts() == [ELM]
    far.memory.curator.undo(added.id)
    assert far.texts() == [OAK]


def test_a_restored_copy_of_a_replaced_item_loses_its_words(desk):
    desk.replay(Transcript().turn(OAK))
    desk.memory.curator.judge(old := id_of(desk, OAK), "promote")
    file = desk.memory.backup(desk.folder / "memory.zip").file
    desk.model.says(item("We decided on elm, not oak.", replaces=old))
    desk.replay(Transcript("s2").wait(days=1).turn("We decided on elm, not oak."))
    desk.memory.restore(file, prefer="backup")

    assert OAK not in (desk.workspace / "MEMORY.md").read_text()
