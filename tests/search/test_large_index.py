"""An index that has outgrown FTS5 and the exact scan. Here that takes 40 units."""

import sqlite3
from contextlib import closing
from random import Random

import numpy as np
import pytest

from memflush.audience import OWNER, viewer_in
from memflush.search import weights
from memflush.search.index import segments, sketches
from memflush.search.index.sketches import turned
from memflush.search.index.vectors import Meaning
from memflush.search.retrieval import gather
from tests.builders import Transcript, sender
from tests.search.shelf import embedding_server, found, using, vector_of, write

GROUP = "telegram.group.7"
CAR = "Our car is blue."
WORDS = [f"{start}{end}" for start in ("bal", "cor", "dun", "fel", "gim") for end in ("ak", "op", "ut", "ix")]


@pytest.fixture(autouse=True)
def low_thresholds(monkeypatch):
    monkeypatch.setattr(segments, "UNITS", 40)
    monkeypatch.setattr(segments, "_SAMPLE_STEP", 2)
    monkeypatch.setattr(sketches, "UNITS", 40)
    monkeypatch.setattr(weights, "ROUGHLY_NEAREST", 30)
    monkeypatch.setattr(weights, "CLOSELY_NEAREST", 10)


@pytest.fixture(autouse=True)
def server(desk):
    with embedding_server() as server:
        desk.configure(plugin=using(server))
        yield server


def chatter(desk, sessions=3, name="filler"):
    """50 messages a session, with common and rare words."""
    random = Random(name)
    for number in range(sessions):
        chat = Transcript(f"{name}{number}")
        for _ in range(50):
            chat.user(" ".join(random.choices(WORDS, range(1, 21), k=random.randint(2, 12))))
        desk.host.save(chat)
        desk.memory.index()


def stored(desk, sql):
    with closing(sqlite3.connect(desk.store.folder / "index.sqlite")) as index:
        return index.execute(sql).fetchall()


def search(desk, query, viewer=OWNER):
    return [hit.text for hit in desk.store.searcher.search(query, viewer, limit=5).hits]


def test_sealing_changes_no_keyword_result(desk, monkeypatch):
    chatter(desk)
    write(desk, "MEMORY.md", "- The balak of corop.")
    queries = ["balak", "balop corop", "corut balix balak", "nothing"]
    sealed = [found(desk, query) for query in queries]
    assert len(stored(desk, "SELECT * FROM segments")) == 3

    monkeypatch.setattr(segments, "UNITS", 1_000)
    (desk.store.folder / "index.sqlite").unlink()
    assert [found(desk, query) for query in queries] == sealed
    assert stored(desk, "SELECT * FROM segments") == []


def test_the_best_match_is_found_whether_it_is_old_or_new(desk):
    write(desk, "memory/old.md", "The gimix kayak is red.")
    chatter(desk, sessions=6)
    write(desk, "memory/new.md", "The gimix canoe is green.")

    assert found(desk, "gimix gimut kayak")[0] == "The gimix kayak is red."
    assert found(desk, "gimix gimut canoe")[0] == "The gimix canoe is green."


def test_meaning_is_found_through_a_sketch_also_after_a_restart(desk):
    write(desk, "memory/car.md", CAR)
    chatter(desk)
    assert len(stored(desk, "SELECT * FROM sketches")) == 3

    assert search(desk, "automobile")[0] == CAR
    desk.restart()
    assert search(desk, "automobile")[0] == CAR


def test_a_match_that_the_sieves_dropped_still_gets_its_cosine(desk):
    write(desk, "memory/long.md", "A kayak " + " ".join(f"word{n}" for n in range(40)) + " gimix")
    chatter(desk)
    meaning = Meaning(desk.store.searcher.status().embedder, vector_of("kayak gimix") / np.sqrt(2))

    found = gather(
        desk.store.index, desk.store.settings, "kayak gimix", OWNER, 200, meaning_of=lambda: meaning
    )
    hits = [each.hit for each in found]
    (kayak,) = [hit for hit in hits if "kayak" in hit.text]
    assert kayak.parts.words > 0
    assert kayak.parts.meaning > 0


@pytest.mark.parametrize("query", ["salary", "wage"])
def test_a_small_group_is_not_crowded_out_and_sees_nothing_else(desk, query):
    theirs = "Nobody here may ask about a salary or a bonus."
    write(desk, "MEMORY.md", "".join(f"- salary salary {n}\n" for n in range(400)))
    write(desk, f"chat-notes/{GROUP}/2026-03-01.md", f"- {theirs}")
    chatter(desk, sessions=1)

    assert search(desk, query, viewer_in(GROUP, "main")) == [theirs]
    assert search(desk, query, viewer_in("telegram.group.8", "main")) == []


def test_an_agent_does_not_see_the_sealed_messages_of_another(desk):
    desk.host.save(Transcript("g", "agent:main:telegram:group:7").user(CAR, by=sender("1")))
    chatter(desk, sessions=1)

    assert search(desk, "car", viewer_in(GROUP, "main")) == [CAR]
    assert search(desk, "car", viewer_in(GROUP, "ops")) == []


def test_an_edit_of_a_sealed_note_is_seen(desk):
    write(desk, "memory/car.md", CAR)
    chatter(desk)
    assert search(desk, "automobile")[0] == CAR
    write(desk, "memory/car.md", "Our bicycle is red.")
    desk.memory.index()

    assert CAR not in search(desk, "automobile") + search(desk, "blue car")
    assert search(desk, "bicycle")[0] == "Our bicycle is red."


def test_forget_leaves_no_term_and_no_trace_of_the_vector(desk):
    secret = "We sail to Zanzibar."
    desk.host.save(Transcript().user(secret))
    chatter(desk)
    ((vector,),) = stored(desk, "SELECT vector FROM units JOIN vectors USING (passage) WHERE id = 1")
    ((centre, signs),) = stored(desk, "SELECT centre, signs FROM sketches WHERE first = 1")
    assert stored(desk, "SELECT units FROM segment_postings WHERE term = 'zanzibar'") == [(1,)]

    desk.memory.curator.forget(desk.memory.curator.erasure(phrase=secret))

    files = b"".join(path.read_bytes() for path in desk.store.folder.iterdir() if path.is_file())
    assert [trace for trace in (b"anzibar", b"sail", vector, centre, signs) if trace in files] == []
    ((centre,),) = stored(desk, "SELECT centre FROM sketches WHERE first = 2")
    assert abs(np.frombuffer(centre, np.float32) @ turned(vector_of("zanzibar"))) < 0.001
    assert search(desk, "gimix")


def test_turning_session_memory_off_empties_segments_and_sketches(desk, server):
    chatter(desk)
    assert desk.store.index.counts().messages == 150
    desk.configure(plugin=using(server, experimental={"sessionMemory": False}))
    write(desk, "memory/car.md", CAR)
    desk.memory.index()

    assert desk.store.index.counts().messages == 0
    assert [stored(desk, f"SELECT * FROM {t}") for t in ("segments", "segment_postings", "sketches")] == [
        []
    ] * 3
    assert search(desk, "gimix car") == [CAR]
