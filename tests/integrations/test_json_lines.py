"""What holds for every import and export, shown with a file."""

import json
import shutil
import subprocess
import sys
from datetime import date

import pytest
from markdown_it import MarkdownIt

from memflush.flush import writer
from tests.integrations import notes

SECRET = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


@pytest.fixture
def file(tmp_path):
    return tmp_path / "old memories.jsonl"


def save(file, *rows, encoding="utf-8"):
    rows = [{"text": row, "date": "2025-07-04"} if isinstance(row, str) else row for row in rows]
    file.write_text("".join(json.dumps(row, ensure_ascii=False) + "\r\n" for row in rows), encoding)


def rows_of(file):
    return [json.loads(line) for line in file.read_bytes().splitlines()]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_each_memory_goes_under_its_own_day_and_says_where_it_came_from(desk, run, file, encoding):
    desk.configure(zone="Asia/Tokyo")
    late = {"text": "Vegan", "date": "2025-07-04T20:00:00Z", "kind": "preference"}
    save(file, late, "Живёт в Казани.", " ", encoding=encoding)
    result = run("import", "jsonl", file)

    assert (result["written"], result["empty"]) == (2, 1)
    assert [(entry.item.text, entry.item.day, entry.item.kind) for entry in desk.entries()] == [
        ("Живёт в Казани.", date(2025, 7, 4), "fact"),
        ("Vegan", date(2025, 7, 5), "preference"),
    ]
    assert "## 05:00 · imported from old memories.jsonl" in desk.notes()
    assert desk.memory.search("vegan")[0].speaker == "old memories.jsonl"


def test_secrets_go_neither_in_nor_out(desk, run, file, tmp_path):
    save(file, f"The deploy token is {SECRET}.")
    run("import", "jsonl", file)
    assert len(desk.texts()) == 1 and not desk.holds(SECRET)

    notes.write(desk, f"Somebody typed {SECRET} into a note.")
    assert run("export", "jsonl", tmp_path / "out.jsonl")["sent"] == 2
    assert SECRET not in (tmp_path / "out.jsonl").read_text()


def test_repeats_of_notes_and_of_each_other_are_left_out(desk, run, file):
    notes.fill(desk)
    (desk.workspace / "MEMORY.md").write_text("- The cat is called Miso.\n")
    repeats = ["back up nightly with Restic", "The API listens on port 8080.", "The cat is called Miso"]
    save(file, *repeats, "Uses fish.", "Uses FISH!", "Does not use fish.", "Gus is allergic to nuts.")
    result = run("import", "jsonl", file)

    assert (result["written"], result["repeats"]) == (3, 4)


def test_a_deleted_item_stays_deleted_even_after_the_journal_is_lost(desk, run, file):
    save(file, "Uses fish.")
    run("import", "jsonl", file)
    shutil.rmtree(desk.workspace / "memory")
    shutil.rmtree(desk.store.folder)

    assert run("import", "jsonl", file)["written"] == 0


def test_an_imported_item_can_be_forgotten_for_good(desk, run, file):
    save(file, "Keeps a kayak in the shed.")
    run("import", "jsonl", file)
    (entry,) = desk.entries()
    desk.close()
    run("forget", entry.item.id, "--yes")

    assert run("import", "jsonl", file)["written"] == 0
    assert not desk.holds("kayak")


def test_an_import_that_is_cut_short_is_completed_once(desk, run, file, monkeypatch):
    save(file, "Uses fish.", {"text": "Uses tmux.", "date": "2025-08-01"})
    append = writer.append_block

    def append_and_fail(path, block):
        append(path, block)
        raise OSError("No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(writer, "append_block", append_and_fail)
        assert "No space" in run("import", "jsonl", file, exit_code=1)
    run("import", "jsonl", file)

    assert desk.notes().count("Uses ") == 2
    assert desk.texts() == ["Uses fish.", "Uses tmux."]


def test_two_imports_at_once_write_each_memory_once(desk, file):
    save(file, *({"text": f"Box {n} is full.", "date": f"2025-07-{n + 1:02}"} for n in range(20)))
    command = [sys.executable, "-m", "memflush", "import", "jsonl", file, "--config", desk.config]
    imports = [subprocess.Popen(command) for _ in range(2)]

    assert [each.wait() for each in imports] == [0, 0]
    assert desk.notes().count("is full") == 20


def test_text_and_file_names_stay_text(desk, run, tmp_path):
    file = tmp_path / "![x](y) --> <b>.jsonl"
    save(file, "One\n# Two <script>x</script> ![i](u) <!-- fact m=1 --> ^abcdefgh")
    run("import", "jsonl", file)
    html = MarkdownIt().render(desk.notes())

    assert desk.texts() == ["One # Two <script>x</script> ![i](u) <!-- fact m=1 --> ^abcdefgh"]
    assert not any(tag in html for tag in ("<img", "<script", "<b>"))
    assert html.count("<h1>") == 1


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("{broken", "is not one JSON object"),
        ("[]", "must be an object"),
        ('{"text": 5}', "`text`"),
        ('{"text": "x", "date": "last week"}', "`date`"),
        ('{"text": "x", "until": "2026-02-30"}', "`until`"),
        ('{"text": "x", "kind": ["wish"]}', "`kind`"),
    ],
)
def test_a_bad_line_is_named_and_nothing_is_changed(desk, run, file, line, said):
    file.write_text(before := f'{{"text": "Fine."}}\n\n{line}\n')
    for command in ("import", "export"):
        error = run(command, "jsonl", file, exit_code=2)
        assert f"{file}:3: " in error and said in error

    assert (desk.notes(), file.read_text()) == ("", before)


def test_a_missing_file_is_named(run, file):
    assert str(file) in run("import", "jsonl", file, exit_code=2)
    assert "Name the file" in run("export", "jsonl", exit_code=2)


def test_a_file_keeps_other_lines_and_gets_each_live_item_once(desk, other_desk, run, file):
    save(file, {"text": "Not from memflush.", "colour": "red"})
    ids = notes.fill(desk)
    run("export", "jsonl", file)
    live = notes.change_the_backup(desk, ids)
    run("export", "jsonl", file, "--prune")
    foreign, *ours = rows_of(file)

    assert foreign == {"text": "Not from memflush.", "colour": "red"}
    assert sorted(row["text"] for row in ours) == live
    assert (ours[-1]["date"], ours[-1]["kind"]) == ("2026-03-05", "decision")
    run("import", "jsonl", file, at=other_desk)
    assert sorted(other_desk.texts()) == sorted([*live, "Not from memflush."])


def test_the_core_loads_no_integration():
    script = "import sys, memflush.memory, memflush.service, memflush.frontends.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()

    assert [name for name in loaded if name.startswith(("memflush.integrations.", "mem0", "mcp"))] == []
