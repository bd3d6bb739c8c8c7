"""An item goes in the file of the day on which the user said it."""

from datetime import datetime

import pytest

from tests.builders import Transcript
from tests.desk import item


def days(desk):
    return {entry.item.text: entry.path for entry in desk.entries()}


@pytest.mark.parametrize(
    ("zone", "moment", "day", "clock"),
    [
        ("Asia/Shanghai", "2026-04-11T19:53Z", "2026-04-12", "03:53"),
        ("America/New_York", "2026-03-08T04:30Z", "2026-03-07", "23:30"),
        ("America/New_York", "2026-03-09T04:30Z", "2026-03-09", "00:30"),
        ("America/New_York", "2026-11-02T04:30Z", "2026-11-01", "23:30"),
    ],
)
def test_the_day_is_the_users_also_across_daylight_saving(desk, zone, moment, day, clock):
    desk.configure(zone=zone)
    desk.replay(Transcript(at=datetime.fromisoformat(moment)).turn("We decided on tea."))

    assert days(desk) == {"We decided on tea.": f"memory/{day}.md"}
    assert f"## {clock} " in desk.notes()


def test_a_range_across_midnight_puts_each_item_in_one_file(desk):
    chat = Transcript(at=datetime.fromisoformat("2026-03-01T23:59:56Z"))
    desk.replay(chat.turn("We decided on tea.").wait(seconds=4).turn("We decided on toast."))

    assert days(desk) == {
        "We decided on tea.": "memory/2026-03-01.md",
        "We decided on toast.": "memory/2026-03-02.md",
    }


def test_the_models_idea_of_the_date_does_not_count(desk):
    desk.model.says(item("We decided on tea.", date="2025-06-27", until="2025-06-27"))
    desk.replay(Transcript().turn("We decided on tea."))

    assert days(desk) == {"We decided on tea.": "memory/2026-03-01.md"}
