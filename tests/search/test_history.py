"""Corrections win, and nothing is said twice."""

from datetime import date

from tests.builders import Transcript
from tests.search.shelf import found, note


def test_a_replaced_item_gives_way_to_the_last_of_its_chain(desk):
    note(desk, "a", "Use MySQL for the shop.")
    note(desk, "b", "Switch to Postgres.", replaces="a")
    note(desk, "c", "Switch to SQLite.", replaces="b")

    assert found(desk, "MySQL shop") == ["Switch to SQLite."]
    assert len(desk.entries()) == 3


def test_items_that_replace_each_other_do_not_hang_a_search(desk):
    note(desk, "a", "Use MySQL.", replaces="b")
    note(desk, "b", "Use Postgres.", replaces="a")
    assert len(found(desk, "MySQL")) == 1


def test_an_item_holds_through_its_last_day(desk):
    note(desk, "a", "The office is closed.", until=date(2026, 3, 5))
    desk.clock.now += 4 * 86_400
    assert [hit.outdated for hit in desk.memory.search("office")] == [""]
    desk.clock.now += 86_400
    assert [hit.outdated for hit in desk.memory.search("office")] == ["expired"]


def test_an_item_and_its_message_are_one_hit(desk):
    desk.replay(Transcript().user("Well. We decided on restic for backups."))
    assert found(desk, "restic") == ["We decided on restic for backups."]


def test_a_message_that_says_more_than_its_item_is_still_found(desk):
    desk.replay(Transcript().user("We decided on restic for backups. The drive is in the attic."))
    assert "attic" in found(desk, "attic drive")[0]


def test_a_later_word_on_a_match_follows_it_though_it_has_none_of_the_query(desk):
    chat = Transcript().turn("Shipping is free above 128.")
    for topic in ("logo", "font", "banner"):
        chat.turn(f"Change the {topic}.")
    desk.watch(chat.turn("We lose money at 128, make it 168."))

    assert found(desk, "free shipping")[:2] == [
        "Shipping is free above 128.",
        "We lose money at 128, make it 168.",
    ]
