"""Appending to a daily note as the user has it."""

import errno
import os
from dataclasses import replace
from datetime import date, time

import pytest

from memflush.notes.format import Block, parse_note
from memflush.notes.item import Item, Kind
from memflush.notes.write import addition_for, append_block
from memflush.text import decode

DAY = date(2026, 3, 1)
TEXTS = ["Café at 09:00.", "数据库用 Postgres。"]
BLOCK = Block(
    time(9),
    "on request",
    tuple(Item(f"abcdefg{n}", Kind.FACT, t, DAY, "0f") for n, t in enumerate(TEXTS)),
    {},
)
MINE = "# 2026-03-01 (Sunday)\n\nMy own café notes.\n"


def texts_in(data):
    return [item.text for item in parse_note(decode(data), DAY, "private").items.values()]


@pytest.mark.parametrize(
    "before",
    [
        b"",
        MINE.encode(),
        MINE.rstrip().encode(),
        MINE.encode("utf-8-sig"),
        MINE.encode("utf-16"),
        MINE.encode("utf-16-be"),
        MINE.replace("\n", "\r\n").encode(),
        MINE.replace("\n", "\r\n").encode("utf-16"),
        b"---\ntags: [daily]\n---\n",
        b"```sh\nls\n",
    ],
)
def test_the_users_bytes_stay_a_prefix_and_a_repeat_adds_nothing(tmp_path, before):
    path = tmp_path / "note.md"
    path.write_bytes(before)
    append_block(path, BLOCK)
    append_block(path, BLOCK)

    assert path.read_bytes().startswith(before)
    assert texts_in(path.read_bytes()) == TEXTS


def test_line_ends_follow_the_file():
    added = addition_for(MINE.replace("\n", "\r\n").encode(), BLOCK)

    assert added.count(b"\n") == added.count(b"\r\n") > 0


def test_a_legacy_code_page_is_kept_and_loses_no_letter():
    before = "# Заметки за день\n\nСегодня мы обсуждали сервер и резервные копии.\n".encode("cp1251")
    after = before + addition_for(before, BLOCK)

    assert "резервные копии" in decode(after)
    assert texts_in(after) == TEXTS


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_write_cut_at_any_byte_gives_no_half_item_and_is_completed(encoding):
    before = MINE.encode(encoding)
    whole = before + addition_for(before, BLOCK)
    for cut in range(len(before), len(whole)):
        torn = whole[:cut]
        ids = [item.id for item in parse_note(decode(torn), DAY, "private").items.values()]

        assert ids in ([], ["abcdefg0"], ["abcdefg0", "abcdefg1"])
        assert decode(torn + addition_for(torn, BLOCK)).strip() == decode(whole).strip()


def test_a_line_that_was_cut_in_its_marker_says_nothing_once_another_block_follows():
    whole = addition_for(b"", BLOCK)
    other = replace(
        BLOCK, title="later", items=(replace(BLOCK.items[0], id="zyxwvuts", text="Other words."),)
    )
    for cut in range(whole.rindex(b"<!--") + 1, whole.rindex(b"^") + 9):
        note = parse_note(decode(whole[:cut] + addition_for(whole[:cut], other)), DAY, "private")

        assert [item.id for item in note.items.values()] == ["abcdefg0", "zyxwvuts"]
        assert not any(line.startswith("- ") for line in note.lines)


def test_a_full_disk_leaves_the_file_as_it_was(tmp_path, monkeypatch):
    path = tmp_path / "note.md"
    path.write_bytes(MINE.encode())
    write, room = os.write, [40]

    def write_until_full(descriptor, data):
        if not room:
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(descriptor, data[: room.pop()])

    with monkeypatch.context() as patch, pytest.raises(OSError, match=r"No space.*note\.md"):
        patch.setattr(os, "write", write_until_full)
        append_block(path, BLOCK)
    assert path.read_bytes() == MINE.encode()


def test_an_editor_that_saves_by_rename_during_the_append_loses_nothing(tmp_path, monkeypatch):
    path, draft = tmp_path / "note.md", tmp_path / "draft"
    path.write_bytes(MINE.encode())
    draft.write_bytes(MINE.encode() + b"Typed just now.\n")
    monkeypatch.setattr(os, "fsync", lambda descriptor: draft.exists() and draft.replace(path))
    append_block(path, BLOCK)

    assert b"Typed just now." in path.read_bytes()
    assert texts_in(path.read_bytes()) == TEXTS
