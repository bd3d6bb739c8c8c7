"""Search with vectors, which the real openai SDK gets from a loopback server."""

import sqlite3
from contextlib import closing

import pytest

from memflush.audience import OWNER
from tests.models.vendors import Answer
from tests.search.shelf import embedding_server, embeddings, texts_sent, using, write

CAR, DOCTOR = "Our car is blue.", "Her doctor moved away."


@pytest.fixture
def server(desk):
    write(desk, "memory/car.md", CAR)
    write(desk, "memory/health.md", DOCTOR)
    with embedding_server() as server:
        desk.configure(plugin=using(server))
        yield server


def search(desk, query):
    return desk.store.searcher.search(query, OWNER, limit=5)


def stored_vectors(desk):
    with closing(sqlite3.connect(desk.store.folder / "index.sqlite")) as index:
        return index.execute("SELECT count(*) FROM vectors").fetchone()[0]


def test_meaning_finds_what_words_do_not(desk, server):
    desk.memory.index()
    hit = desk.memory.search("automobile")[0]
    assert (hit.text, hit.parts.words, hit.notice) == (CAR, 0, "")
    assert hit.is_doubtful  # a vendor's cosine has no known bar
    assert hit.parts.meaning == pytest.approx(hit.score)


def test_keywords_answer_until_the_vectors_are_made_slice_by_slice(desk, server):
    write(desk, "MEMORY.md", "".join(f"- Crate {n} is empty.\n" for n in range(300)))
    desk.store.index.refresh()

    assert [hit.text for hit in search(desk, "car").hits] == [CAR]
    assert search(desk, "automobile").hits == []
    assert [desk.store.searcher.embed_some() for _ in range(3)] == [True, False, False]
    assert search(desk, "automobile").hits[0].text == CAR


def test_a_text_is_embedded_once_wherever_it_stands(desk, server):
    desk.memory.index()
    write(desk, "memory/car.md", f"A new first line.\n\n{CAR}")
    write(desk, "memory/copy.md", DOCTOR)
    desk.restart()
    desk.memory.index()
    assert sorted(texts_sent(server)) == ["A new first line.", DOCTOR, CAR]


def test_a_deleted_text_takes_its_vector_along(desk, server):
    desk.memory.index()
    (desk.workspace / "memory/car.md").unlink()

    assert CAR not in [hit.text for hit in desk.memory.search("automobile")]
    assert stored_vectors(desk) == 1


def test_vectors_of_two_models_are_never_mixed(desk, server):
    desk.memory.index()
    desk.configure(plugin=using(server, model="another"))

    assert search(desk, "automobile").hits == []
    assert desk.store.searcher.status().waiting == 2


def test_a_model_that_changes_behind_its_name_is_refused(desk, server):
    desk.memory.index()
    server.respond = lambda body: embeddings(body, width=64)
    results = search(desk, "car")
    assert [hit.text for hit in results.hits] == [CAR]
    assert "64 numbers" in results.notices[0]


def test_in_an_outage_keywords_answer_and_say_so_and_the_work_is_made_up(desk, server):
    server.always(Answer({"error": {"message": "Down."}}, 503))
    desk.memory.index()
    (hit,) = desk.memory.search("car")

    assert (hit.text, stored_vectors(desk)) == (CAR, 0)
    assert hit.notice.startswith("Keywords only")
    assert "503" in hit.notice
    server.respond = embeddings
    assert desk.memory.search("automobile")[0].text == CAR


def test_an_embedder_that_hangs_does_not_hold_the_search(desk, server):
    desk.configure(plugin=using(server, query={"deadlineMs": 100}))
    desk.memory.index()
    server.always(lambda handler: server.closing.wait())
    results = search(desk, "car")
    assert [hit.text for hit in results.hits] == [CAR]
    assert results.notices == ["Keywords only: the model was not ready in time."]


@pytest.mark.parametrize(
    ("vector", "text", "first"), [(1, 0, CAR), (0, 1, "An automobile museum opens today.")]
)
def test_the_weights_decide_between_meaning_and_words(desk, server, vector, text, first):
    write(desk, "memory/museum.md", "An automobile museum opens today.")
    desk.configure(plugin=using(server, query={"hybrid": {"vectorWeight": vector, "textWeight": text}}))
    desk.memory.index()
    assert search(desk, "automobile").hits[0].text == first


def test_a_key_alone_sends_nothing_to_a_vendor(desk, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "made-up")
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    desk.configure()
    desk.memory.index()
    assert (desk.memory.search("car")[0].text, server.requests) == (CAR, [])
