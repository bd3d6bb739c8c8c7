"""Import and export against a stand-in for mem9's API. The real server is not run."""

import shutil

import pytest

from memflush.notes.item import Status
from tests.integrations import notes
from tests.integrations.servers import KEY, Mem9


@pytest.fixture
def mem9(monkeypatch):
    with Mem9() as server:
        monkeypatch.setenv("MEM9_API_URL", server.url)
        monkeypatch.setenv("MEM9_API_KEY", KEY)
        yield server


def test_import_follows_the_pages_and_leaves_out_what_is_no_memory(desk, run, mem9):
    for number in range(450):
        mem9.store(f"Box {number} is full.")
    mem9.store("user: hello there", memory_type="session")
    mem9.store("The old port is 80.", state="archived", superseded_by="id/1")

    assert run("import", "mem9")["notes"] == ["memory/2026-02-10.md"]
    assert sorted(desk.texts()) == sorted(f"Box {number} is full." for number in range(450))
    assert "## 08:15 · imported from mem9" in desk.notes()


def fill(mem9, count):
    return [mem9.store(f"Box {number} is full.")["content"] for number in range(count)]


@pytest.mark.parametrize(("count", "is_chain"), [(0, False), (200, False), (199, True)])
def test_a_list_that_ends_within_the_cap_is_whole(desk, run, mem9, count, is_chain):
    texts, mem9.is_chain = fill(mem9, count), is_chain
    run("import", "mem9")

    assert sorted(desk.texts()) == sorted(texts)


@pytest.mark.parametrize(
    "change",
    [lambda rows: rows.pop(0), lambda rows: rows.insert(0, rows.pop())],
    ids=["one that was read is deleted", "one that was not is updated"],
)
def test_a_write_between_two_pages_hides_no_memory(desk, run, mem9, change):
    texts, answer = fill(mem9, 210), mem9.answer

    def busy(request):
        if len(mem9.requests) == 2:
            change(mem9.memories)
        return answer(request)

    mem9.answer = busy
    run("import", "mem9")

    assert sorted(desk.texts()) == sorted(texts)


def test_a_space_chain_that_lists_only_its_first_page_is_refused(desk, run, mem9):
    fill(mem9, 210)
    mem9.is_chain = True

    assert "Space Chain" in run("import", "mem9", exit_code=1)
    assert desk.notes() == ""


def test_a_server_that_sends_the_same_page_for_ever_is_refused(desk, run, mem9):
    fill(mem9, 210)
    mem9.answer = lambda request: (200, {"memories": mem9.memories[:200], "total": 210})

    assert "do not add up" in run("import", "mem9", exit_code=1)


def test_a_memory_reworded_in_the_peer_replaces_its_item(desk, run, mem9):
    memory = mem9.store("Lives in Hanoi.")
    run("import", "mem9")
    memory |= {"content": "Lives in Hue.", "updated_at": "2026-04-01T10:00:00Z"}
    run("import", "mem9")

    assert [(entry.item.text, str(entry.item.day), entry.status) for entry in desk.entries()] == [
        ("Lives in Hanoi.", "2026-02-10", Status.REPLACED),
        ("Lives in Hue.", "2026-04-01", Status.LIVE),
    ]


def test_export_sends_the_live_private_items_once_even_with_journal_and_receipts_lost(desk, run, mem9):
    notes.fill(desk)
    run("export", "mem9")
    shutil.rmtree(desk.store.folder)
    desk.store.receipts.path.unlink()

    assert run("export", "mem9")["sent"] == 0
    assert mem9.texts() == sorted(notes.LIVE)


def test_an_export_that_fails_halfway_is_completed_by_the_next(desk, run, mem9):
    notes.fill(desk)
    mem9.faults[4] = 500, {"error": f"internal error for {KEY}"}
    error = run("export", "mem9", exit_code=1)

    assert "500" in error and KEY not in error
    assert run("export", "mem9")["sent"] == len(notes.LIVE) - 2
    assert mem9.texts() == sorted(notes.LIVE)


def test_a_rate_limit_is_waited_out(desk, run, mem9):
    notes.fill(desk)
    mem9.faults = dict.fromkeys([2, 3], (429, {"error": "rate limit exceeded"}))
    run("export", "mem9")

    assert mem9.texts() == sorted(notes.LIVE)


def test_a_replaced_item_stays_until_it_is_pruned_and_never_comes_back(desk, run, mem9):
    ids = notes.fill(desk)
    run("export", "mem9")
    live = notes.change_the_backup(desk, ids)

    assert run("export", "mem9")["outdated"] == 1
    assert "Back up nightly with restic." in mem9.texts()
    assert run("import", "mem9")["written"] == 0
    assert run("export", "mem9", "--prune")["removed"] == 1
    assert mem9.texts() == live


def test_pruning_spares_the_peers_own_memories_and_those_of_another_workspace(desk, other_desk, run, mem9):
    mem9.store("Likes jazz.")
    run("import", "mem9")
    notes.write(desk, "The cat is called Miso.")
    run("export", "mem9")
    notes.write(other_desk, "The dog is called Rex.")
    run("export", "mem9", at=other_desk)
    shutil.rmtree(desk.workspace / "memory")
    run("export", "mem9", "--prune")

    assert mem9.texts() == ["Likes jazz.", "The dog is called Rex."]


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        ((200, b"<html>Sign in</html>"), "did not answer in JSON"),
        ((200, {"items": []}), "a form that memflush does not know"),
        ((307, {}), "answered 307"),
    ],
)
def test_nothing_is_written_from_a_list_that_breaks_off(desk, run, mem9, answer, said):
    for number in range(201):
        mem9.store(f"Box {number}.")
    mem9.faults[2] = answer

    assert said in run("import", "mem9", exit_code=1)
    assert desk.notes() == ""


def test_a_server_that_would_reword_the_items_stops_the_export(desk, run, mem9):
    notes.fill(desk)
    mem9.faults[2] = 202, {"status": "accepted"}

    assert "pinned" in run("export", "mem9", exit_code=1)


@pytest.mark.parametrize("key", ["", "wrong", "ключ", "two\nlines"])
def test_a_bad_key_is_named_and_not_shown(run, mem9, monkeypatch, key):
    monkeypatch.setenv("MEM9_API_KEY", key)
    error = run("import", "mem9", exit_code=2)

    assert "MEM9_API_KEY" in error
    assert not key or key not in error


def test_a_bad_address_or_option_is_named(run, mem9):
    assert "http://host:port" in run("import", "mem9", "127.0.0.1:9", exit_code=2)
    assert "--user is for mem0" in run("import", "mem9", "--user", "mai", exit_code=2)


def test_a_server_that_is_down_is_named(run, monkeypatch):
    monkeypatch.setenv("MEM9_API_KEY", KEY)
    with Mem9() as gone:
        pass

    assert f"Cannot reach mem9 at {gone.url}" in run("import", "mem9", gone.url, exit_code=1)
