"""The index follows the files and the journal, as people really have them."""

import os

import pytest

from memflush.audience import OWNER
from tests.builders import Transcript
from tests.search.shelf import found, write

KAYAK = "The kayak is red."


@pytest.mark.parametrize(
    ("path", "day"),
    [
        ("memory/2026-02-03.md", "2026-02-03"),
        ("memory/2026-02-01-1332.md", "2026-02-01"),
        ("memory/status-report-2026-01-27.md", "2026-01-27"),
        ("memory/projects/boats.md", None),
        ("MEMORY.md", None),
        ("USER.md", None),
    ],
)
def test_every_kind_of_note_is_found_with_its_date(desk, path, day):
    write(desk, path, KAYAK)
    assert [(hit.path, hit.date) for hit in desk.memory.search("kayak")] == [(path, day)]


@pytest.mark.parametrize(
    "start",
    [
        "# 2026-02-03 (Tuesday)\n",
        "# 2026-02-05 工作日志\n",
        "---\ntags: x\n---\n",
        "## 🚣 A\n## 🚣 A\n",
        "\ufeff",
    ],
)
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-16", "\r\n")])
def test_first_lines_and_encodings_change_nothing(desk, start, encoding, newline):
    write(desk, "memory/empty.md", "")
    (desk.workspace / "memory/a.md").write_text(f"{start}- {KAYAK}", encoding, newline=newline)
    assert found(desk, "kayak") == [KAYAK]


def test_the_hosts_dreams_and_markers_are_not_memories(desk):
    dream = "- Candidate: the kayak is blue. confidence: 0.6"
    block = f"<!-- openclaw:dreaming:light:start -->\n{dream}\n<!-- openclaw:dreaming:light:end -->"
    write(desk, "memory/2026-02-03.md", f"{block}\n<!-- openclaw-memory-promotion:kayak -->\n- {KAYAK}\n")
    write(desk, "memory/dreaming/light/2026-02-03.md", dream)
    assert found(desk, "kayak") == [KAYAK]


def test_other_files_are_searched_only_if_named(desk):
    write(desk, "docs/boats.md", KAYAK)
    assert found(desk, "kayak") == []
    desk.configure(plugin={"memorySearch": {"paths": ["docs/*.md"]}})
    assert found(desk, "kayak") == [KAYAK]


def test_an_edit_is_seen_at_once_even_if_size_and_time_stay(desk):
    file = write(desk, "MEMORY.md", KAYAK)
    assert found(desk, "kayak") == [KAYAK]
    before = file.stat()
    file.write_text("The canoe is red.")
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))

    assert (found(desk, "kayak"), found(desk, "canoe")) == ([], ["The canoe is red."])
    file.unlink()
    assert found(desk, "canoe") == []


def test_a_secret_in_a_note_stays_out_of_the_index(desk):
    write(desk, "MEMORY.md", "- For the kayak shop: export SERVICE_TOKEN=q7Zp2LmX9vTr4Ks8Wd1N")
    assert "q7Zp2LmX9vTr4Ks8Wd1N" not in found(desk, "kayak")[0]
    assert found(desk, "q7Zp2LmX9vTr4Ks8Wd1N") == []


def test_a_restart_adds_only_what_is_new(desk):
    chat = desk.host.save(Transcript().turn(KAYAK, "A fine colour."))
    before = desk.memory.index().searchable.units
    desk.restart()
    desk.host.save(chat.turn("The paddle is black.", "So it is."))

    assert (before, desk.memory.index().searchable.units) == (2, 4)


def test_conversations_leave_the_index_when_session_memory_is_turned_off(desk):
    desk.watch(Transcript().turn(KAYAK))
    assert KAYAK in found(desk, "kayak")
    desk.configure(plugin={"memorySearch": {"experimental": {"sessionMemory": False}}})
    assert found(desk, "kayak") == []


@pytest.mark.parametrize("harm", [lambda file: file.unlink(), lambda file: file.write_bytes(b"junk" * 2_000)])
def test_a_lost_index_is_rebuilt(desk, harm):
    write(desk, "MEMORY.md", KAYAK)
    desk.memory.index()
    desk.close()
    harm(desk.store.folder / "index.sqlite")
    desk.restart()
    assert [hit.text for hit in desk.store.searcher.by_keywords("kayak", OWNER, limit=5)] == [KAYAK]
