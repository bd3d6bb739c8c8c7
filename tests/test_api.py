"""`Memory` as a program calls it: plain values go in, and what it reports has happened."""

from enum import Enum
from typing import get_args, get_type_hints

import pytest

import memflush
from memflush import Curator, InputError, Kind, MemflushError, Memory
from tests.builders import START

TEA = "Tea is at five."


@pytest.mark.parametrize("kind", Kind)
def test_remember_takes_a_kind_as_a_string(desk, kind):
    finding = desk.memory.remember(TEA, kind.value)

    assert finding.verdict == "written"
    assert [(item.id, item.kind, item.text) for item in desk.memory.curator.audit().items] == [
        (finding.id, kind, TEA)
    ]


@pytest.mark.parametrize("kind", ["wish", "Fact", "", None, 3])
def test_an_unknown_kind_is_refused_by_name(desk, kind):
    with pytest.raises(InputError, match=f"Unknown kind {kind!r}. Allowed: decision, constraint"):
        desk.memory.remember(TEA, kind)

    assert desk.notes() == ""


@pytest.mark.parametrize("text", ["", " \n", "\x00"])
def test_an_empty_note_is_refused(desk, text):
    with pytest.raises(InputError, match="1 to 2,000 characters"):
        desk.memory.remember(text)


@pytest.mark.parametrize("removal", ["drop", "editor"])
def test_what_was_taken_out_can_be_remembered_again(desk, removal):
    first = desk.memory.remember(TEA)
    assert desk.memory.remember(TEA).verdict == "repeat"
    if removal == "drop":
        desk.memory.curator.judge(first.id, "drop")
    else:
        next(desk.workspace.glob("memory/*.md")).write_text("")
    desk.clock.sleep(60)

    assert desk.memory.remember(TEA).verdict == "written"
    assert desk.texts() == [TEA]


def test_a_block_that_would_not_read_back_fails_and_holds_up_nothing(desk, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("memflush.notes.format.render_item", lambda item, *_: f"- {item.text}")
        with pytest.raises(MemflushError, match="would not read back"):
            desk.memory.remember(TEA)

    assert desk.notes() == ""
    assert desk.memory.status().last_flush is None
    assert desk.memory.remember(TEA).verdict == "written"


@pytest.mark.parametrize("day", ["soon", "2026-03-05", START])
def test_what_is_no_date_is_refused_by_name(desk, day):
    memory = desk.memory
    task = memory.curator.add(TEA, "task").id
    notes = desk.notes()

    with pytest.raises(InputError, match="`due` must be"):
        memory.curator.judge(task, "edit", due=day)
    with pytest.raises(InputError, match="`until` must be"):
        memory.curator.add("I am away.", until=day)
    with pytest.raises(InputError, match="`until` must be"):
        memory.items(until=day)
    assert desk.notes() == notes


@pytest.mark.parametrize("when", ["soon", START])
def test_since_takes_words_but_only_those_that_name_a_day(desk, when):
    with pytest.raises(InputError, match="`since` must be"):
        desk.memory.items(since=when)


def our_classes_in(hints):
    for hint in hints:
        if isinstance(hint, type) and hint.__module__.startswith("memflush"):
            yield hint
        yield from our_classes_in(hint if isinstance(hint, list) else get_args(hint))


def test_every_type_that_a_caller_needs_is_exported():
    members = [getattr(door, name) for door in (Memory, Curator) for name in vars(door) if name[0] != "_"]
    hints = [hint for member in members for hint in get_type_hints(getattr(member, "fget", member)).values()]
    in_signatures = set(our_classes_in(hints))
    reached = list(in_signatures)
    for outer in reached:
        reached += set(our_classes_in(get_type_hints(outer).values())) - set(reached)
    needed = in_signatures | {each for each in reached if issubclass(each, Enum)}

    assert len(needed) > 40
    assert needed - {getattr(memflush, name) for name in memflush.__all__} == set()
