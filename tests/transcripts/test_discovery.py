"""A look for news passes over what has not changed, and misses nothing that has."""

import json
import random
import shutil
import sqlite3
import time
from contextlib import closing, contextmanager

import pytest

from memflush.database import files_of
from memflush.flush import intake
from memflush.flush.intake import Intake
from memflush.transcripts.openclaw import discovery, host_store
from memflush.transcripts.openclaw.host_store import HostStore
from tests.builders import Transcript

OAK = "We decided on oak."


@pytest.fixture(autouse=True)
def short_marks(monkeypatch):
    """So that a few small sessions reach further back than a mark does."""
    monkeypatch.setattr(host_store, "_DEPTHS", (0, 4, 12))
    monkeypatch.setattr(host_store, "_OVERLAP", 4)


@pytest.fixture
def host(desk):
    desk.clock.now = time.time() + 3600  # the files of a test count as settled
    return desk.host


@pytest.fixture
def old(desk, host):
    chats = [host.save(talk(f"old{number}")) for number in range(12)]
    desk.store.intake.read_news()
    return chats


@pytest.fixture
def look(desk, monkeypatch):
    """Reads the news, and returns the ids of the sessions that it looked at."""
    seen, has_read = [], Intake.has_read

    def noting(self, source):
        seen.append(source.session.id)
        return has_read(self, source)

    def look(**options):
        seen.clear()
        desk.store.intake.read_news(**options)
        return list(seen)

    monkeypatch.setattr(Intake, "has_read", noting)
    return look


def talk(id, text=None):
    return Transcript(id, f"agent:main:{id}").turn(text or f"This is {id}.")


def journalled(desk):
    return {message.text for message in desk.store.reports.all_messages()}


def edit_in_place(host, chat, text):
    """The last event, with no new row to show for it."""
    record = json.dumps(Transcript("edit").user(text).records[-1])
    sql = "UPDATE transcript_events SET event_json = ? WHERE session_id = ? AND seq = ?"
    host.execute(sql, record, chat.id, len(chat.records) - 1)


def copy_store(source, target):
    with closing(sqlite3.connect(source)) as original, closing(sqlite3.connect(target)) as copy:
        original.backup(copy)


def test_after_a_restart_only_the_latest_sessions_and_those_with_news_are_looked_at(desk, host, old, look):
    desk.restart()
    assert look() == ["old10", "old11"]

    host.save(old[2].turn(OAK))
    assert look() == ["old2", "old10", "old11"]
    assert OAK in journalled(desk)


def test_the_hosts_store_does_no_more_work_for_ten_times_the_history(desk, host, monkeypatch):
    steps, connect = [], HostStore.connect

    @contextmanager
    def counting(self):
        with connect(self) as db:
            db.set_progress_handler(lambda: steps.append(1), 1)
            yield db

    def cost_with(numbers):
        for number in numbers:
            host.delete(talk(f"gone{number}"))
            host.save(talk(f"s{number}"))
        desk.store.intake.read_news()
        steps.clear()
        desk.memory.search("oak")
        return len(steps)

    monkeypatch.setattr(HostStore, "connect", counting)
    assert cost_with(range(6)) == pytest.approx(cost_with(range(6, 60)), abs=10)


@pytest.mark.parametrize("deleted", [1, 3, 12])
def test_a_session_in_the_rows_of_deleted_ones_is_found(desk, host, old, look, deleted):
    for chat in old[-deleted:]:
        host.delete(chat, archive=False)
    for number in range(deleted):
        host.save(talk(f"new{number}"))

    assert "old0" not in look()
    assert {f"This is new{number}." for number in range(deleted)} <= journalled(desk)


@pytest.mark.parametrize("which", [0, -1])
def test_a_rewrite_to_the_same_length_is_found(desk, host, old, look, which):
    del old[which].records[1:]
    host.rewrite(old[which].wait(minutes=1).turn(OAK))
    look()

    assert OAK in journalled(desk)


def test_an_edit_of_a_recent_event_is_found(desk, host, old, look):
    edit_in_place(host, old[-2], OAK)
    look()

    assert OAK in journalled(desk)


def test_renumbered_rows_hide_nothing(desk, host, old, look):
    host.delete(old[0], archive=False)
    host.save(old[1].turn(OAK))
    host.execute("UPDATE transcript_events SET rowid = rowid - 3")  # as a VACUUM may
    look()

    assert OAK in journalled(desk)


def test_what_is_said_after_an_older_copy_was_restored_is_found(desk, host, old, look, tmp_path):
    copy_store(host.path, tmp_path / "backup")
    for number in range(3):
        host.save(talk(f"lost{number}"))
    look()
    copy_store(tmp_path / "backup", host.path)
    host.save(old[0].turn(OAK))
    for number in range(5):
        host.save(talk(f"new{number}"))
    look()

    assert OAK in journalled(desk)


def test_another_file_in_the_stores_place_is_looked_through(desk, host, old, look, tmp_path):
    edit_in_place(host, old[0], OAK)
    copy_store(host.path, tmp_path / "other")
    for path in files_of(host.path):
        path.unlink(missing_ok=True)
    shutil.move(tmp_path / "other", host.path)
    look()

    assert OAK in journalled(desk)


def test_a_store_whose_rowids_prove_nothing_is_looked_through(desk, host, old, look):
    host.execute("ALTER TABLE transcript_events RENAME TO former")
    host.execute(
        "CREATE TABLE transcript_events"
        " (session_id, seq, event_json, event_zstd, PRIMARY KEY (session_id, seq)) WITHOUT ROWID"
    )
    host.execute("INSERT INTO transcript_events SELECT * FROM former")

    assert len(look()) == len(look()) == len(old)


def test_a_chat_that_is_no_longer_excluded_is_read(desk, host, look):
    desk.configure(plugin={"excludeChats": ["*:shed", "*:barn"]})
    host.delete(talk("barn"))
    for id in ("shed", *"abcdef"):
        host.save(talk(id))
    look()
    assert not {"This is shed.", "This is barn."} & journalled(desk)

    desk.configure()
    look()
    assert {"This is shed.", "This is barn."} <= journalled(desk)


def test_a_journal_made_during_a_look_is_not_taken_for_read(desk, host, old, look):
    def replace_the_journal(step, done, total):
        for path in files_of(desk.store.journal.db.path):
            path.unlink(missing_ok=True)
        desk.store.journal.reopen()

    host.save(talk("new"))
    desk.store.intake.read_host(progress=replace_the_journal)
    look()

    assert "This is old0." in journalled(desk)


def test_a_look_that_was_cut_short_is_taken_up(desk, host, old, look):
    def interrupt(step, done, total):
        raise KeyboardInterrupt

    chats = [host.save(talk(f"new{number}")) for number in range(8)]
    with pytest.raises(KeyboardInterrupt):
        desk.store.intake.read_host(progress=interrupt)
    look()

    assert {f"This is {chat.id}." for chat in chats} <= journalled(desk)


def test_what_the_host_writes_during_a_look_is_in_the_next(desk, host, old, look):
    def write(step, done, total):
        host.save(old[0].turn(OAK))
        for number in range(8):
            host.save(talk(f"later{number}"))

    host.save(talk("new"))
    desk.store.intake.read_host(progress=write)
    look()

    assert OAK in journalled(desk)


def test_the_audit_goes_round_across_restarts_and_finds_what_left_no_sign(desk, host, old, look, monkeypatch):
    monkeypatch.setattr(discovery, "AUDITED_SESSIONS", 5)
    edit_in_place(host, old[7], OAK)
    rounds = []
    for _ in range(4):
        desk.restart()
        rounds.append(look(audit=True))

    assert [seen[0] for seen in rounds] == ["old0", "old5", "old10", "old0"]
    assert OAK in journalled(desk)


def test_the_index_command_looks_at_everything(desk, host, old):
    edit_in_place(host, old[0], OAK)

    assert desk.memory.index().new_messages == 1


def test_archives_are_looked_at_only_when_one_has_come(desk, host, look):
    host.delete(talk("first"))
    assert (look(), look()) == (["first"], [])

    time.sleep(0.02)  # a tick of the file system's clock
    host.delete(talk("second", OAK))
    look()
    assert OAK in journalled(desk)


def test_a_folder_that_has_only_just_changed_is_listed_again(desk, host, look):
    host.delete(talk("first"))
    desk.clock.now = time.time()

    assert look() == look() == ["first"]


def test_the_audit_lists_the_archives_now_and_then(desk, host, look, monkeypatch):
    monkeypatch.setattr(discovery, "AUDITS_PER_LISTING", 3)
    host.delete(talk("first"))

    assert [look(audit=True) for _ in range(4)] == [["first"], [], ["first"], []]


def test_an_older_hosts_file_is_followed_as_it_grows(desk, host, look):
    host.delete(talk("archived"))
    chat, path = talk("live"), host.home / "sessions" / "live.jsonl"
    chat.write(path)
    look()
    chat.turn(OAK).write(path)

    assert look() == ["live"]
    assert OAK in journalled(desk)


def test_an_archive_that_could_not_be_read_is_tried_again(desk, host, look):
    host.delete(talk("bad", OAK))
    (path,) = (host.home / "sessions").iterdir()
    whole = path.read_bytes()
    path.write_bytes(whole[:4] + b"\xff" * 40)
    look()
    path.write_bytes(whole)
    look()

    assert OAK in journalled(desk)


@pytest.mark.parametrize("seed", range(5))
def test_whatever_the_host_does_a_full_look_finds_nothing_more(desk, host, old, seed):
    chance, chats = random.Random(seed), list(old)
    for step in range(80):
        chat = chance.choice(chats[-3:] if chance.random() < 0.5 else chats)
        match chance.choice(["append", "append", "begin", "rewrite", "delete", "vacuum", "look", "look"]):
            case "append":
                host.save(chat.turn(f"Turn {step}."))
            case "begin":
                chats.append(host.save(talk(f"new{step}")))
            case "rewrite":
                del chat.records[chance.randint(1, len(chat.records)) :]
                host.rewrite(chat.turn(f"Instead, {step}."))
            case "delete" if len(chats) > 1:
                chats.remove(chat)
                host.delete(chat, archive=False)
            case "vacuum":
                host.execute("VACUUM")
            case "look":
                desk.store.intake.read_news()
                tally = intake.Tally()
                desk.store.intake.read_host(tally)
                assert tally.new_messages == 0
