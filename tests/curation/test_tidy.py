"""The monthly clean-up."""

import json
import shutil
from datetime import date

import pytest

from memflush.curation.tidy import contradictions
from memflush.notes.item import Item, Kind
from tests.builders import Transcript
from tests.desk import item


def test_it_shows_asks_and_archived_notes_stay_searchable(desk, run):
    desk.model.says(item("We decided on oak."), item("Is the roof sound?", kind="open_question"))
    desk.watch(Transcript().turn("We decided on oak. Is the roof sound?").reset())
    (desk.workspace / "MEMORY.md").write_text("See [[2026-03-01]].\n" * 120)

    shown = run("tidy", input="n\n").stdout
    assert all(
        part in shown for part in ("memory/archive/2026/2026-03-01.md", "Is the roof sound?", "120 lines")
    )
    assert "oak" in desk.notes()

    run("tidy", "--yes")
    assert desk.notes() == ""
    assert desk.memory.search("oak")[0].path == "memory/archive/2026/2026-03-01.md"
    assert json.loads(run("tidy", "--json").stdout)["broken_links"] == []


def test_a_late_note_joins_its_archived_day(desk, run):
    chat = Transcript()
    for wood in ("oak", "elm"):
        desk.watch(chat.turn(f"We decided on {wood}.").reset())
        run("tidy", "--yes")

    assert desk.texts() == ["We decided on oak.", "We decided on elm."]
    assert desk.notes("memory/archive/2026").count("# 2026-03-01") == 1


@pytest.mark.parametrize("difference", ["kind", "pin", "promote"])
def test_a_twin_that_does_more_than_the_first_is_no_duplicate(desk, difference):
    desk.watch(Transcript().turn("We decided on oak.").reset())
    copy = desk.notes().replace(desk.entries()[0].item.id, "abcdefgh")
    (desk.workspace / "memory" / "2026-03-02.md").write_text(copy)
    curator = desk.memory.curator
    assert curator.survey().duplicates

    curator.judge("abcdefgh", "edit" if difference == "kind" else difference, kind="constraint")
    assert not curator.survey().duplicates


def test_a_duplicate_is_dropped_and_can_come_back(desk, run):
    desk.watch(Transcript().turn("We decided on oak.").reset())
    copy = desk.notes().replace(desk.entries()[0].item.id, "abcdefgh")
    (desk.workspace / "memory" / "2026-03-02.md").write_text(copy)
    run("tidy", "--yes")
    assert len(desk.texts()) == 1

    run("undo")
    assert len(desk.texts()) == 2


@pytest.mark.parametrize(
    ("one", "other", "flagged"),
    [
        ("The API listens on port 8080.", "The API listens on port 8443. Why: TLS.", True),
        ("Use MySQL for the order store.", "Use Postgres for the order store.", True),
        ("Deploy on Fridays.", "Never deploy on Fridays.", True),
        ("部署在周五进行", "部署不在周五进行", True),
        ("Use MySQL for the order store.", "Back up the order store nightly.", False),
    ],
)
def test_possible_contradictions(one, other, flagged):
    items = [Item(text, Kind.FACT, text, date(2026, 3, 1)) for text in (one, other)]

    assert bool(list(contradictions(items))) is flagged


def test_links_are_understood_as_obsidian_does(desk):
    files = {
        "memory/2020-01-01.md": "A line. ^here\n",
        "memory/2020-01-02.md": "Linked by path.\n",
        "memory/people/Mai Lan.md": (
            "[[2020-01-01#^here|then]] [day](../2020-01-02.md) [me](Mai%20Lan.md) [[people/mai lan]]\n"
            "`[[code]]` [site](https://example.com/x.md)\n"
            "[[Nobody]] [[2020-01-01#^gone]] [lost](../lost.md)\n"
        ),
    }
    for name, text in files.items():
        (desk.workspace / name).parent.mkdir(parents=True, exist_ok=True)
        (desk.workspace / name).write_text(text)
    plan = desk.memory.curator.survey()

    assert [(link.line, link.target) for link in plan.broken_links] == [
        (3, "Nobody"),
        (3, "2020-01-01#^gone"),
        (3, "../lost.md"),
    ]
    assert ([move.path for move in plan.archive], plan.left_in_place) == (
        ["memory/2020-01-01.md"],
        ["memory/2020-01-02.md"],
    )


def test_old_transcript_copies_go_for_good_and_pending_ones_stay(desk):
    desk.configure(idleMinutes=0, plugin={"keepTranscriptDays": 7})
    desk.watch(
        Transcript().turn("We decided on oak. My aunt breeds axolotls.").reset().turn("Still pending.")
    )
    assert desk.memory.search("axolotls")
    desk.clock.sleep(8 * 86_400)
    desk.memory.curator.tidy(desk.memory.curator.survey())

    assert not desk.holds("axolotl")
    assert desk.holds("Still pending")
    assert desk.memory.curator.audit().items[0].quote == "We decided on oak"
    shutil.rmtree(desk.store.folder)
    desk.watch()
    assert not desk.holds("axolotl")
