import pytest

from memflush.audience import OWNER, viewer_in
from memflush.errors import InputError
from tests.builders import Transcript, sender
from tests.search.shelf import note, write

DECIDED = "We decided on restic for backups."


def texts(expansion):
    return [passage.text for passage in expansion.passages]


@pytest.fixture
def entry(desk):
    chat = Transcript().turn("What about backups?", "Borg or restic.").turn(DECIDED, "Restic it is.")
    desk.watch(chat.turn("Psst, my PIN is mine.", by=sender("1")).compaction())
    desk.host.delete(chat, archive=False)
    return desk.entries()[0]


def test_an_item_leads_to_its_messages_after_the_host_has_deleted_them(desk, entry):
    for reference in (entry.item.id, f"^{entry.item.id}", entry.item.message, f"{entry.path}:{entry.line}"):
        expansion = desk.memory.expand(reference)
        assert texts(expansion) == ["What about backups?", "Borg or restic.", DECIDED, "Restic it is."]
        assert f"> 2026-03-01 09:00 owner: {DECIDED}" in expansion.text


def test_what_is_hidden_looks_like_what_is_not_there(desk, entry):
    stranger = viewer_in("telegram.direct.1", "main")
    for reference in (
        entry.item.id,
        entry.item.message,
        f"{entry.path}:{entry.line}",
        "nothing",
        "a:" + "9" * 30,
    ):
        with pytest.raises(InputError, match="Nothing in memory is called"):
            desk.store.recaller.expand(reference, stranger)


def test_a_note_with_no_message_behind_it_gives_the_lines_around(desk):
    write(desk, "MEMORY.md", "".join(f"- Line {n}\n" for n in range(1, 10)))
    note(desk, "old001", "Its journal is gone.", message="0a1b")

    assert texts(desk.memory.expand("MEMORY.md:5", reach=1)) == ["Line 4", "Line 5", "Line 6"]
    assert texts(desk.memory.expand("old001")) == ["Its journal is gone."]


def test_a_path_reaches_only_what_is_indexed(desk):
    write(desk, "diary.md", "Dear diary.")
    with pytest.raises(InputError):
        desk.store.recaller.expand("diary.md:1", OWNER)


def test_a_line_of_a_key_that_several_sessions_have_had_is_the_latest_that_may_be_seen(desk):
    desk.watch(
        Transcript("s1").turn("From a guest.", by=sender("1")),
        Transcript("s2").wait(days=1).turn("First.").turn("Only here."),
        Transcript("s3").wait(days=2).turn("Latest."),
    )
    guest = viewer_in("telegram.direct.1", "main")

    assert texts(desk.memory.expand("session:agent:main:main:2", reach=0)) == ["Latest."]
    assert texts(desk.memory.expand("session:agent:main:main:4", reach=0)) == ["Only here."]
    assert texts(desk.store.recaller.expand("session:agent:main:main:2", guest, 0)) == ["From a guest."]


def test_a_line_of_a_transcript_file_leads_to_its_message(desk):
    path = Transcript().turn(DECIDED).write(desk.folder / "talk.jsonl")
    desk.memory.index(path)

    assert texts(desk.memory.expand(f"{path}:2", reach=0)) == [DECIDED]
