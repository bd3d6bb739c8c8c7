"""Promotion to MEMORY.md and the topic files."""

from datetime import date

import pytest

from memflush.curation.verdicts import Action
from tests.builders import Transcript, sender
from tests.desk import item

MINE = "# Memory\n\nMy own line.\n<!-- openclaw-memory-promotion:abc -->\n- The host's line.\n"


@pytest.fixture
def main(desk):
    path = desk.workspace / "MEMORY.md"
    path.write_text(MINE)
    return path


def say(desk, chat, *items, by=None):
    desk.model.says(*items)
    desk.watch(chat.turn(" ".join(entry["text"] for entry in items), by=by).compaction())
    return {entry.item.text: entry.item.id for entry in desk.entries()}


def test_it_proposes_by_default_and_writes_only_its_own_section(desk, main, run):
    ids = say(
        desk,
        Transcript(),
        item("Never deploy on Fridays.", kind="constraint"),
        item("Lunch was late.", kind="fact"),
    )

    assert "+- Never deploy on Fridays." in run("distill").stdout
    assert main.read_text() == MINE
    run("distill", "--apply")
    assert main.read_text().startswith(MINE)
    assert f"- Never deploy on Fridays. [[2026-03-01#^{ids['Never deploy on Fridays.']}]]" in main.read_text()
    assert "Lunch" not in main.read_text()
    assert "up to date" in run("distill").stdout
    assert len([hit for hit in desk.memory.search("deploy Fridays") if hit.path.endswith(".md")]) == 1


def test_a_fact_earns_its_place_by_recurring_or_being_recalled(desk, main):
    chat, facts = (
        Transcript(),
        [item(f"The {thing} is blue.", kind="fact") for thing in ("door", "gate", "shed")],
    )
    ids = say(desk, chat, *facts)
    say(desk, chat, facts[0])
    for _ in range(2):
        desk.store.index.count_recalls([ids["The gate is blue."]], date(2026, 3, 1))

    moves = desk.memory.curator.distill().added
    assert {move.text: move.why for move in moves} == {
        "The door is blue.": "said 2 times",
        "The gate is blue.": "recalled 2 times",
    }


def test_what_was_replaced_goes_and_what_the_user_deleted_stays_gone(desk, main):
    chat = Transcript()
    ids = say(desk, chat, item("Use MySQL for orders."), item("Use Caddy in front."))
    desk.memory.curator.distill(apply=True)
    main.write_text("".join(line for line in main.read_text().splitlines(True) if "Caddy" not in line))
    say(desk, chat, item("Use Postgres for orders.", replaces=ids["Use MySQL for orders."]))
    desk.memory.curator.distill(apply=True)

    assert [name in main.read_text() for name in ("MySQL", "Caddy", "Postgres")] == [False, False, True]


def test_memory_md_stays_under_100_lines_and_constraints_come_first(desk, main):
    main.write_text("A line of mine.\n" * 90)
    say(
        desk,
        Transcript(),
        *(item(f"Use part {n}.") for n in range(20)),
        item("Never skip tests.", kind="constraint"),
    )
    for _ in range(2):
        desk.memory.curator.distill(apply=True)
        assert len(main.read_text().splitlines()) == 99
    assert "Never skip tests." in main.read_text()


def test_an_item_goes_to_the_topic_file_that_it_names(desk, main):
    project = desk.workspace / "memory" / "projects" / "blue-heron.md"
    project.parent.mkdir(parents=True)
    project.write_text("# Blue Heron\n")
    say(desk, Transcript(), item("Blue Heron ships in May."))
    desk.memory.curator.distill(apply=True)

    assert "ships in May" in project.read_text()
    assert main.read_text() == MINE


def test_other_peoples_items_need_a_person(desk, main):
    group = Transcript("g", "agent:main:telegram:group:-5")
    say(desk, group, item("Always meet at noon.", kind="constraint"), by=sender("1", owner=True))
    ids = say(desk, Transcript(), item("Always bring cake.", kind="constraint"), by=sender("22"))
    assert desk.memory.curator.distill(apply=True).added == []

    desk.memory.curator.judge(ids["Always meet at noon."], Action.PROMOTE)
    desk.memory.curator.distill(apply=True)
    assert "meet at noon" in main.read_text()
    desk.memory.curator.undo()
    assert main.read_text() == MINE


def test_an_edit_or_a_drop_reaches_the_promoted_copy(desk, main):
    (id_,) = say(desk, Transcript(), item("Use port 8080.")).values()
    curator = desk.memory.curator
    curator.distill(apply=True)

    curator.judge(id_, Action.EDIT, "Use port 8443.")
    assert ("8080" in main.read_text(), "8443" in main.read_text()) == (False, True)
    curator.judge(id_, Action.DROP)
    assert main.read_text() == MINE
    curator.undo()
    assert "8443" in main.read_text()
