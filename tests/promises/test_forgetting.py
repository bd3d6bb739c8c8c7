"""A forget is finished or still owed, and what it took stays gone."""

import json
import shutil
from itertools import count, cycle

import pytest

from memflush import MemflushError
from memflush.database import files_of
from memflush.journal.receipts import FILE_NAME
from memflush.search.index import indexer
from tests.builders import Transcript
from tests.desk import Desk, every_decision
from tests.promises import faults

SECRET = "We decided to elope to Zanzibar in June."
OTHERS = ["We decided on oak.", "We decided on elm."]
WAYS = ["item", "phrase"]

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")


def conversation():
    return Transcript().turn(OTHERS[0]).turn(f"{SECRET} {OTHERS[1]}", "Zanzibar it is!").turn("It rains.")


def lived(desk):
    """With the secret in an item, its cues, its echo, a promoted copy and an undo record."""
    desk.model.script = lambda prompt: [
        each | {"when": ["book Zanzibar"] * ("Zanzibar" in each["text"])} for each in every_decision(prompt)
    ]
    desk.replay(conversation())
    id_ = desk.entries()[1].item.id
    desk.memory.curator.judge(id_, "promote")
    desk.memory.index()
    desk.clock.now += 3600
    return {"item": {"item": id_}, "phrase": {"phrase": "zanzibar"}}


def forget(memory, named):
    return memory.curator.forget(memory.curator.erasure(**named))


def has_bytes(desk):
    files = (path for path in [*desk.workspace.rglob("*"), *desk.state_dir.rglob("*")] if path.is_file())
    return [path for path in files if b"anzibar" in path.read_bytes()]


def assert_gone(desk):
    assert [hit.text for hit in desk.memory.search("elope to Zanzibar") if "anzibar" in hit.text] == []
    assert has_bytes(desk) == []
    assert desk.texts() == OTHERS


def restore(desk, backup, names):
    for file in (file for name in names for file in files_of(desk.store.folder / name)):
        file.unlink(missing_ok=True)
        if (backup / file.name).exists():
            shutil.copy(backup / file.name, file)


def move(desk, backup):
    desk.workspace = desk.workspace.rename(desk.workspace.with_name("renamed"))
    desk.configure()


def lose_and_replay(desk, backup):
    shutil.rmtree(desk.store.folder)
    desk.restart()
    assert desk.replay(conversation()).flushes == []


AFTERMATHS = {
    "nothing": lambda desk, backup: None,
    "the state is restored": lambda desk, backup: restore(desk, backup, ["journal.sqlite", "index.sqlite"]),
    "the journal is restored": lambda desk, backup: restore(desk, backup, ["journal.sqlite"]),
    "the index is restored": lambda desk, backup: restore(desk, backup, ["index.sqlite"]),
    "the workspace is moved": move,
    "the state is lost, and the transcript replayed": lose_and_replay,
}


@pytest.mark.parametrize(("kind", "way"), [("kill", "item"), ("full disk", "phrase")])
def test_a_fault_at_any_step_of_a_forget(tmp_path, kind, way):
    aftermaths = cycle(AFTERMATHS.values())
    for at in count(1):
        desk = Desk(tmp_path / str(at), tmp_path / str(at) / "state")
        named = lived(desk)[way]
        desk.close()
        backup = shutil.copytree(desk.store.folder, desk.folder / "backup")

        code = faults.Command(
            desk, desk.clock, lambda m, n=named: forget(m, n), faults.Fault(kind, at)
        ).finish()
        assert code != faults.CRASHED, at
        if b'"forget"' in (desk.workspace / FILE_NAME).read_bytes():
            next(aftermaths)(desk, backup)
            desk.restart()
            assert_gone(desk)
        else:
            assert code != faults.UNHARMED
            assert SECRET in desk.notes()
        desk.close()
        if code == faults.UNHARMED:
            break
    assert at > 20


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("aftermath", AFTERMATHS)
def test_it_stays_gone(desk, aftermath, way):
    named = lived(desk)[way]
    desk.close()
    backup = shutil.copytree(desk.store.folder, desk.folder / "backup")
    desk.restart()
    assert forget(desk.memory, named).found_in == []
    desk.close()

    AFTERMATHS[aftermath](desk, backup)
    desk.restart()
    assert_gone(desk)
    source = next(each for each in desk.memory.expand(desk.entries()[1].item.id).passages if each.is_source)
    assert OTHERS[1] in source.text


@pytest.mark.parametrize("way", WAYS)
def test_a_forget_with_no_journal_holds_when_the_transcript_is_read_again(desk, way):
    named = lived(desk)[way]
    shutil.rmtree(desk.store.folder)
    desk.restart()
    forget(desk.memory, named)
    desk.replay(conversation())

    assert_gone(desk)


def test_an_older_workspace_does_not_bring_the_item_back(desk):
    named = lived(desk)["item"]
    backup = shutil.copytree(desk.workspace, desk.folder / "backup")
    forget(desk.memory, named)
    shutil.copytree(backup, desk.workspace, dirs_exist_ok=True)

    assert_gone(desk)


def test_a_receipt_of_the_first_release_is_applied_to_a_journal_that_missed_it(desk):
    desk.replay(Transcript().turn(OTHERS[0]).turn("My hideout is Zanzibar.").turn(OTHERS[1]))
    key = desk.memory.search("hideout")[0].message
    desk.store.receipts.append({"forgotten": key})

    assert_gone(desk)


def test_what_is_owed_is_not_served_and_the_doctor_says_so(desk, monkeypatch):
    named = lived(desk)["phrase"]

    def full(*_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr("memflush.forgetting.debts.revise", full)
        with pytest.raises(MemflushError, match="not finished"):
            forget(desk.memory, named)
        with pytest.raises(MemflushError, match="not finished"):
            desk.memory.search("Zanzibar")
        checks = desk.memory.checkup(desk.workspace, config=desk.config).checks
        assert [check.level for check in checks if check.name == "forget"] == ["fault"]
    assert_gone(desk)


def test_what_is_said_or_written_again_is_remembered(desk):
    forget(desk.memory, lived(desk)["phrase"])
    (desk.workspace / "USER.md").write_text("Zanzibar is on again.\n")
    desk.replay(Transcript("s2").wait(days=1).turn(SECRET))
    shutil.rmtree(desk.store.folder)
    desk.memory.index(desk.folder / "s2.jsonl")

    assert {hit.text for hit in desk.memory.search("Zanzibar")} == {SECRET, "Zanzibar is on again."}


@pytest.mark.parametrize("is_typed", [False, True])
def test_a_moved_workspace_keeps_its_journal_and_a_copy_gets_its_own(desk, is_typed):
    if is_typed:
        desk.memory.curator.add(OTHERS[0])
        desk.memory.curator.add("We will elope.")
    else:
        desk.replay(conversation())
    desk.memory.curator.judge(desk.entries()[0].item.id, "drop")
    desk.close()
    move(desk, None)
    assert desk.memory.curator.undo().item.text == OTHERS[0]

    folder = desk.store.folder
    desk.workspace = shutil.copytree(desk.workspace, desk.workspace.with_name("copy"))
    desk.configure()
    assert sorted(folder.parent.glob("*-*")) == sorted([folder, desk.store.folder])
    assert any(str(folder) in copy for copy in desk.memory.curator.erasure(phrase="elope").copies_that_remain)


def test_a_receipt_has_no_words(desk):
    forget(desk.memory, lived(desk)["item"] | {"phrase": "elope"})
    receipts = [json.loads(line) for line in (desk.workspace / FILE_NAME).read_text().splitlines()]

    assert [each["v"] for each in receipts[-2:]] == [2, 2]
    assert not any(word in str(receipts).lower() for word in ("elope", "zanzibar", "elm"))


def test_two_workspaces_of_the_first_release_are_told_apart(tmp_path):
    """Its gateway wrote the same first receipt to each."""
    desks = [Desk(tmp_path / name) for name in "ab"]
    for desk in desks:
        (desk.workspace / FILE_NAME).write_text('{"v":1,"switch":"watching","on":true,"at":1.0}\n')
        desk.replay(conversation())
        desk.close()
    desks[0].workspace.rename(tmp_path / "not opened yet")
    desks[1].restart()
    forget(desks[1].memory, {"phrase": "Zanzibar"})
    desks[1].close()

    assert (desks[0].store.folder / "journal.sqlite").exists()


@pytest.mark.parametrize("step", ["read_note", "units_of_message"])
def test_an_indexer_that_read_the_words_before_a_forget_does_not_store_them_after_it(desk, monkeypatch, step):
    if step == "read_note":
        (desk.workspace / "MEMORY.md").write_text("We elope to Zanzibar in June.\n")
    else:
        desk.watch(Transcript().turn("We elope to Zanzibar in June."))
    plan = desk.memory.curator.erasure(phrase="Zanzibar")
    desk.close()
    for file in desk.store.folder.glob("index.sqlite*"):
        file.unlink()
    desk.restart()
    original = getattr(indexer, step)

    def overtaken(*arguments):
        monkeypatch.setattr(indexer, step, original)
        desk.memory.curator.forget(plan)
        return original(*arguments)

    monkeypatch.setattr(indexer, step, overtaken)
    desk.store.index.refresh()

    assert getattr(indexer, step) is original
    assert not desk.holds("anzibar")
    assert desk.memory.search("elope")
