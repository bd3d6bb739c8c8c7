"""The first indexing of a long history, and a start after it."""

import pytest

from memflush.doctor import status
from memflush.search.index import indexer
from tests.builders import Transcript
from tests.search.shelf import embedding_server, found, using


@pytest.fixture
def history(desk, monkeypatch):
    monkeypatch.setattr(indexer, "_MESSAGES_PER_BATCH", 10)
    monkeypatch.setattr(indexer, "_FAR_BEHIND", 15)
    chats = [Transcript(f"s{number}") for number in range(5)]
    for number in range(50):
        chats[number // 10].user(f"Crate {number} is empty.")
    return [desk.host.save(chat) for chat in chats]


def interrupt_at(desk, messages):
    def progress(step, done, total):
        if step == "Indexing" and done >= messages:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        desk.memory.index(progress=progress)


def sessions_opened(desk):
    steps = []
    desk.store.intake.read_host(progress=lambda *step: steps.append(step))
    return len(steps)


def test_it_goes_on_where_it_was_stopped(desk, history):
    interrupt_at(desk, 20)
    desk.restart()
    steps = []
    indexed = desk.memory.index(progress=lambda *step: steps.append(step))

    assert steps == [("Indexing", done, 30) for done in (0, 10, 20, 30)]
    assert (indexed.searchable.messages, indexed.searchable.units) == (50, 50)


def test_the_status_says_how_far_a_gateway_has_got_and_does_not_do_its_work(desk, history):
    interrupt_at(desk, 20)
    with desk.store.runner.gateway_lock():
        assert "20 of the 50 messages" in status.current(desk.store).warnings[-1]
    assert status.current(desk.store).warnings == []


def test_vectors_wait_for_the_keywords(desk, history):
    with embedding_server() as server:
        desk.configure(plugin=using(server))
        interrupt_at(desk, 20)
        assert (desk.store.searcher.embed_some(), server.requests) == (False, [])
        desk.memory.index()
        assert desk.store.searcher.status().waiting == 0


def test_a_start_opens_only_the_sessions_with_news(desk, history):
    assert sessions_opened(desk) == 5
    desk.restart()
    desk.host.save(history[1].user("One more crate."))
    assert sessions_opened(desk) == 1


def test_a_session_that_was_rewritten_to_the_same_length_is_news(desk, history):
    desk.memory.index()
    desk.host.delete(history[0], archive=False)
    history[0].records[-1]["message"]["content"] = "The kayak is red."
    desk.host.save(history[0])

    assert sessions_opened(desk) == 1
    assert found(desk, "kayak")[0] == "The kayak is red."
