"""What a person adds by hand is kept at once, and traces to its message."""

from datetime import date

import pytest

from memflush import InputError
from tests.builders import Transcript

SAID = "Nice weather. The spare key hangs behind the barometer. Anyway, lunch?"


@pytest.fixture
def message(desk):
    """The key of one that a flush passed over, a week ago."""
    desk.replay(Transcript().turn(SAID))
    desk.clock.sleep(7 * 86_400)
    return desk.memory.search("barometer")[0].message


def test_a_saved_message_is_the_items_source(desk, message):
    desk.memory.curator.add("Spare key: behind the barometer.", message=message)

    (item,) = desk.memory.items()
    assert (item.message, item.day, item.verdict) == (message, date(2026, 3, 1), "kept")
    assert item.quote == "spare key hangs behind the barometer"


def test_saving_twice_gives_one_line(desk, message):
    curator = desk.memory.curator
    first = curator.add("The key is hidden.", message=message)
    again = curator.add("The key is hidden.", message=message)
    assert (again.verdict, again.id) == ("repeat", first.id)

    curator.judge(first.id, "drop")
    with pytest.raises(InputError, match=first.id):
        curator.add("The key is hidden.", message=message)
    assert desk.notes().count(first.id) == 1


def test_a_typed_rule_is_not_held_loses_its_secret_and_can_be_forgotten(desk):
    desk.configure(plugin={"review": {"hold": True}})
    curator = desk.memory.curator
    added = curator.add("Never print\nSERVICE_TOKEN=h8Kq2LmZ7xWv4Tn9 in the zebra logs.", "constraint")

    assert "zebra" in desk.memory.context("hello").standing
    assert not desk.holds("h8Kq2LmZ7xWv4Tn9")
    curator.forget(curator.erasure(item=added.id))
    assert not desk.holds("zebra")


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ({"text": " "}, "1 to 2,000"),
        ({"kind": "wish"}, "Unknown kind"),
        ({"message": "nobody"}, "no words"),
        ({"due": date(2027, 1, 1)}, "can be due"),
        ({"until": date(2020, 1, 1)}, "has passed"),
        ({"kind": "task", "until": date(2027, 1, 1)}, "when it is due"),
    ],
)
def test_nonsense_is_refused(desk, arguments, complaint):
    with pytest.raises(InputError, match=complaint):
        desk.memory.curator.add(**{"text": "Tea is at five."} | arguments)
    assert desk.notes() == ""


def test_undo_takes_back_what_was_added_and_then_what_came_before(desk):
    curator = desk.memory.curator
    desk.replay(Transcript().turn("We decided on oak."))
    curator.judge(desk.entries()[0].item.id, "drop")
    desk.clock.sleep(1)
    added = curator.add("The shed is green.")

    assert (curator.undo().item.id, desk.texts()) == (added.id, [])
    curator.undo()
    assert desk.texts() == ["We decided on oak."]
    curator.undo(added.id)
    assert "The shed is green." in desk.texts()
