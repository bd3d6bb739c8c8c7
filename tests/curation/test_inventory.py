"""`Memory.items`: a short answer to "what does it know?"."""

from datetime import date

import pytest

from memflush import InputError, Status
from tests.builders import Transcript
from tests.desk import item


@pytest.fixture
def known(desk):
    """One item in each state, said on two days."""
    chat = Transcript().turn("We decided on oak floors. We decided on elm.").reset()
    desk.replay(chat)
    oak, elm = desk.memory.items()
    desk.memory.curator.judge(elm.id, "drop")
    desk.model.says(
        item("We use ash floors now.", "Use ash floors now", replaces=oak.id),
        item("No drilling until 4 March.", "No drilling until 4 March", "constraint", until="2026-03-04"),
        item("I like green tea.", kind="preference"),
    )
    desk.replay(
        chat.wait(days=2).turn("Use ash floors now. No drilling until 4 March. I like green tea.").reset()
    )
    desk.memory.curator.judge(desk.memory.items(kind="preference")[0].id, "edit", project="Shed")
    desk.configure(plugin={"review": {"hold": True}})
    desk.clock.sleep(9 * 86_400)
    desk.memory.remember("The gate sticks.")
    return desk.memory


def test_each_filter_narrows_the_items(known):
    def words(**filters):
        return [each.text.split()[2].rstrip(".") for each in known.items(**filters)]

    assert words() == words(status=Status.LIVE) == words(since=date(2026, 3, 3)) == ["ash", "green"]
    assert words(kind="preference") == words(project="shed") == ["green"]
    assert words(project="") == ["ash"]
    assert words(status="expired") == ["until"]
    assert words(status="held") == ["sticks"]
    assert len(words(status=None)) == 6
    assert [each.status for each in known.items(status=None, until=date(2026, 3, 2))] == [
        "replaced",
        "dropped",
    ]


@pytest.mark.parametrize(
    ("filters", "complaint"),
    [
        ({"kind": "wish"}, "Unknown kind"),
        ({"status": "gone"}, "Allowed: live, held, expired"),
        ({"since": date(2026, 3, 2), "until": date(2026, 3, 1)}, "comes after"),
    ],
)
def test_a_wrong_filter_is_named(desk, filters, complaint):
    with pytest.raises(InputError, match=complaint):
        desk.memory.items(**filters)
