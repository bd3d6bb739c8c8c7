"""Reading the host's own store and archives."""

from datetime import timedelta

import pytest

from memflush.errors import InputError
from tests.builders import START, Transcript


def test_compressed_rows_are_read_and_the_store_is_left_as_it_was(desk):
    host = desk.host
    host.save(Transcript().turn("We decided on oak. " + "So it goes. " * 400))
    before = host.path.read_bytes()
    desk.memory.index()

    assert host.execute("SELECT count(event_zstd) FROM transcript_events") == [(1,)]
    assert "We decided on oak." in desk.memory.search("oak")[0].text
    assert host.path.read_bytes() == before


def test_a_restart_reads_only_what_is_new(desk):
    chat = Transcript()
    for number in range(250):
        chat.turn(f"Turn {number}.")
    desk.host.save(chat)
    assert desk.memory.index().new_messages == 500

    desk.restart()
    desk.host.save(chat.turn("One more."))
    assert desk.memory.index().new_messages == 2


def test_an_unknown_schema_is_reported(desk):
    desk.host.execute("ALTER TABLE transcript_events RENAME event_json TO payload")

    with pytest.raises(InputError, match=r"schema that memflush does not know.*event_json"):
        desk.memory.index()


@pytest.mark.parametrize("archive", [True, False])
def test_a_session_that_the_host_deletes_is_still_flushed_once(desk, archive):
    chat = Transcript().turn("We decided on elm.")
    desk.watch(chat)
    desk.host.delete(chat, archive=archive)
    desk.clock.sleep(3600)
    desk.watch()

    assert desk.texts() == ["We decided on elm."]
    assert sum(desk.memory.status().messages.values()) == 2


def test_a_session_deleted_before_it_was_ever_read_comes_from_its_archive(desk):
    desk.host.delete(Transcript().turn("We decided on ash.").reset())
    desk.watch()

    assert desk.texts() == ["We decided on ash."]


def test_a_renamed_file_of_an_older_host_is_not_read_twice(desk):
    folder = desk.state_dir / "agents" / "main" / "sessions"
    path = Transcript().turn("We decided on yew.").reset().write(folder / "s1.jsonl")
    desk.watch()
    path.rename(folder / "s1.jsonl.reset.2026-03-01T10-00-00.000Z")
    desk.watch()

    assert (len(desk.model.prompts), desk.texts()) == (1, ["We decided on yew."])


def test_a_rewritten_transcript_loses_nothing_and_repeats_nothing(desk):
    chat = Transcript().turn("We decided on fir.").turn("We decided on box.").reset()
    desk.watch(chat)
    chat.turn("We decided on bay.").reset()
    del chat.records[1:3]
    desk.host.delete(chat, archive=False)
    desk.watch(chat)

    assert desk.texts() == ["We decided on fir.", "We decided on box.", "We decided on bay."]


def test_history_is_searchable_costs_nothing_and_is_flushed_on_request(desk):
    chat = Transcript(at=START - timedelta(days=9)).turn("We decided on cedar.").wait(days=5)
    desk.watch(chat.turn("We decided on larch.", tokens=190_000).compaction())

    assert desk.model.prompts == []
    assert desk.memory.search("cedar")

    since = (START - timedelta(days=6)).date()
    estimate = desk.memory.estimate(since)
    report = desk.memory.flush(model="host", since=since)
    assert desk.texts() == ["We decided on larch."]
    assert (estimate.messages, estimate.input_tokens) == (2, report.flushes[0].input_tokens)
