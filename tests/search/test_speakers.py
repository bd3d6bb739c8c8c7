"""A query that names someone prefers what they said, though a private chat stores no names."""

import pytest

from memflush.audience import OWNER
from memflush.search.workers import Deadline
from tests.builders import Transcript

MINE, THEIRS = "I paddle a red kayak.", "I paddle a blue kayak."


def judged_first(desk, query):
    desk.store.index.refresh()
    return desk.store.searcher.gather(query, OWNER, 20, Deadline.after(60_000)).found[0]


def chat_with(*replies):
    chat = Transcript().turn(MINE, THEIRS)
    for n, reply in enumerate(replies):
        chat.turn(f"Change logo {n}.", "Changed.").turn(f"Change font {n}.", reply)
    return chat


def test_a_name_belongs_to_the_one_who_is_called_by_it(desk):
    desk.watch(chat_with("Thanks, Ana!", "It is bold now, Ana."))
    assert judged_first(desk, "Which kayak does Ana paddle?").reading == f"Ana: {MINE}"


def test_a_name_belongs_to_the_one_who_signs_with_it(desk):
    desk.watch(Transcript().turn(f"Ana: {MINE}", "Bo: Ana, I paddle a kayak."))
    assert judged_first(desk, "Which kayak does Ana paddle?").reading == f"Ana: {MINE}"


@pytest.mark.parametrize(
    "replies",
    [
        ["Thanks, Ana!"],
        ["Ask Bo, Ana, Mai.", "Invite Mai, Ana, Bo."],
        ["Hi Ana!", "Thanks, Ana!", "Ana is late.", "Tell Ana soon.", "I met Ana."],
    ],
)
def test_one_call_a_list_or_a_third_person_names_nobody(desk, replies):
    desk.watch(chat_with(*replies))
    assert judged_first(desk, "Which kayak does Ana paddle?").said_by == ""
