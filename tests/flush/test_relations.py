"""A model's relations: what is kept of them, and how they leave again."""

import pytest

from memflush.curation.verdicts import Action
from memflush.notes.format import parse_note, render_item
from memflush.notes.item import Item, Kind
from memflush.notes.relation import Relation
from tests.builders import Transcript
from tests.desk import item
from tests.search.shelf import DAY

SAID = "The night ferry docks at Port Ellen."
DOCKS = Relation("night ferry", "docks at", "Port Ellen")


def flush(desk, relations, said=SAID, text=None):
    desk.model.says(item(text or said, said, kind="fact", relations=relations))
    desk.replay(Transcript().turn(said))


def kept(desk):
    return [each for listed in parse_note(desk.notes(), DAY, "private").relations.values() for each in listed]


def edit_by_hand(desk, old, new):
    (path,) = (desk.workspace / "memory").glob("*.md")
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")


@pytest.mark.parametrize(
    "relations",
    [
        ["night ferry | docks at | Port Ellen"],
        "night ferry|docks at|Port Ellen; nonsense",
        [list(DOCKS)],
        [{"object": "Port Ellen", "subject": "night ferry", "predicate": "docks at"}, 7, None, {"a": 1}],
        {"from": "night ferry", "type": "docks at", "to": "Port Ellen"},
    ],
)
def test_they_come_with_the_flush_and_reach_the_graph(desk, relations):
    flush(desk, relations)

    assert len(desk.model.prompts) == 1
    assert [(e.subject, e.verb, e.object) for e in desk.memory.graph("port ellen").edges] == [DOCKS]
    assert kept(desk) == [DOCKS]


@pytest.mark.parametrize("relations", [None, 3, "none", ["a | b"], [" | docks at | "], [[1, 2, 3]]])
def test_unreadable_ones_do_not_cost_the_item(desk, relations):
    flush(desk, relations)

    assert (desk.texts(), kept(desk)) == ([SAID], [])


def test_both_things_must_be_in_the_item_and_in_its_source(desk):
    relations = ["ferry | docks at | Oban", "Calmac | runs | ferry", "ferry | sank in | Port Ellen"]
    flush(desk, relations, "From Oban, the ferry docks at Port Ellen.", "Calmac's ferry docks at Port Ellen.")

    assert kept(desk) == [Relation("ferry", "", "Port Ellen")]


def test_a_denial_is_not_turned_into_its_opposite(desk):
    flush(
        desk, ["ferry | docks at | Oban", "ferry | never docks at | Oban"], "The ferry never docks at Oban."
    )

    assert kept(desk) == [Relation("ferry", "never docks at", "Oban")]


def test_no_word_of_theirs_can_end_the_marker():
    odd = Relation("a --> b, c; d", "<!-- 100% + &#65;", "后端 ^k7m2qa")
    written = Item("abcd2345", Kind.FACT, "Text.", DAY)
    line = render_item(written, relations=[odd, DOCKS])
    note = parse_note(f"{line}\n", DAY, "private")

    assert (line.count("<!--"), line.count("-->")) == (1, 1)
    assert (note.items, note.relations) == ({1: written}, {1: (odd, DOCKS)})


def test_they_go_stale_when_a_person_edits_the_line(desk):
    flush(desk, [list(DOCKS)])
    edit_by_hand(desk, "at Port Ellen", "at Oban")

    assert desk.memory.graph("Port Ellen").edges == []
    assert [edge.object for edge in desk.memory.graph("night ferry").edges] == ["Oban"]


@pytest.mark.parametrize("action", [Action.KEEP, Action.EDIT, Action.DROP])
def test_only_a_verdict_that_keeps_the_text_keeps_them(desk, action):
    flush(desk, [list(DOCKS)])
    desk.memory.curator.judge(desk.entries()[0].item.id, action, "It docks at Oban.")

    assert kept(desk) == [DOCKS] * (action is Action.KEEP)
    assert ("Ellen" in desk.notes()) is (action is Action.KEEP)


def test_forgetting_the_item_leaves_none_of_their_bytes(desk):
    flush(desk, [list(DOCKS)])
    assert desk.memory.graph("Port Ellen").edges
    curator = desk.memory.curator
    curator.forget(curator.erasure(item=desk.entries()[0].item.id))

    assert not any(map(desk.holds, ["Ellen", "ellen", "docks"]))


def test_a_phrase_that_is_left_only_in_a_marker_is_forgotten_and_the_line_stays(desk):
    flush(desk, [list(DOCKS)])
    curator = desk.memory.curator
    curator.judge(desk.entries()[0].item.id, Action.KEEP)
    edit_by_hand(desk, "at Port Ellen", "at Oban")
    curator.forget(curator.erasure(phrase="port ellen"))

    assert desk.texts() == ["The night ferry docks at Oban."]
    assert not any(map(desk.holds, ["Ellen", "ellen"]))
