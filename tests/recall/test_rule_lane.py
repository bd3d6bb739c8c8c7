"""Rules found by their situation, with no model. `tests/models/test_published.py` has the models."""

from datetime import date

import pytest

from memflush.audience import PRIVATE, viewer_in
from memflush.notes.cues import store_cues
from memflush.notes.item import Kind
from memflush.notes.layout import cue_file
from tests.search.shelf import note, write

NO_NUTS = "Nobody may bring peanuts."
ORDER = "order the snacks for Friday"


@pytest.fixture(autouse=True)
def patient(desk):
    desk.configure(plugin={"recall": {"deadlineMs": 60_000}})


def rule(desk, text=NO_NUTS, when=("order some snacks", "book a team lunch"), id="rule01", **fields):
    note(desk, id, text, Kind.CONSTRAINT, **fields)
    store_cues(cue_file(desk.workspace, fields.get("chat", PRIVATE)), {id: when})


def given(desk, prompt=ORDER):
    return [hit.text for hit in desk.memory.recall(prompt).hits]


@pytest.mark.parametrize(
    ("text", "cue", "order"),
    [
        (NO_NUTS, "order some snacks", ORDER),
        ("办公室不能有花生。", "订一些零食", "周五的零食你来订"),
        ("В офисе нельзя арахис.", "закажи закуски", "закуски на пятницу закажешь?"),
        ("Văn phòng không được có đậu phộng.", "đặt đồ ăn vặt", "dat do an vat cho thu sau"),
    ],
)
def test_a_cue_leads_to_its_rule_and_is_never_shown(desk, text, cue, order):
    rule(desk, text, [cue])
    brief = desk.memory.recall(order)

    assert [hit.text for hit in brief.hits] == [text]
    assert cue not in brief.text
    assert given(desk, "rename the staging branch") == []


def test_the_brief_does_not_tell_the_agent_to_ignore_a_rule(desk):
    rule(desk)
    assert "Keep to the owner's rules" in desk.memory.recall(ORDER).text


def test_cues_outlive_the_index_and_follow_their_file(desk):
    rule(desk)
    assert given(desk) == [NO_NUTS]
    (desk.store.folder / "index.sqlite").unlink()
    assert given(desk) == [NO_NUTS]

    cue_file(desk.workspace, PRIVATE).unlink()
    assert given(desk) == []


def test_a_rule_that_has_run_out_or_was_dropped_is_not_given(desk):
    rule(desk, until=date(2020, 1, 1))
    rule(desk, "Crisps are banned.", id="rule02")
    assert given(desk) == ["Crisps are banned."]

    desk.memory.curator.judge("rule02", "drop")
    assert given(desk) == []


def test_a_group_gets_only_its_own_rules(desk):
    rule(desk)
    rule(desk, "Crisps are banned.", id="rule02", chat="telegram.group.7")
    desk.store.index.refresh()

    brief = desk.store.recaller.recall(ORDER, viewer_in("telegram.group.7", "main"))
    assert [hit.text for hit in brief.hits] == ["Crisps are banned."]


def test_a_line_written_by_hand_is_a_rule_under_such_a_heading(desk):
    line = "Snacks must be vegan."
    write(
        desk,
        "memory/food.md",
        f"## My preferences\n- {line}\n\n## Log\n- The snacks came late.\n",
    )
    assert given(desk, "order snacks and drinks before the quarterly planning meeting") == [line]


def test_rules_and_answers_share_the_brief(desk):
    note(desk, "fact01", "The snack supplier is Borel.", Kind.FACT)
    for n, thing in enumerate(["peanuts", "pork", "gum", "alcohol", "shellfish", "durian"]):
        rule(desk, f"No {thing}.", ["who is our snack supplier"], f"rule0{n}")

    texts = given(desk, "who is the snack supplier?")
    assert (texts[0], len(texts)) == ("The snack supplier is Borel.", 5)
