"""The curator reads an argument as it was meant, or refuses it."""

import pytest

from memflush.curation.audit import Scope
from memflush.errors import InputError
from memflush.notes.item import Kind
from tests.builders import Transcript
from tests.desk import item


@pytest.fixture
def curator(desk):
    desk.model.says(item("We decided on oak."), item("The user lives in Lisbon.", kind="fact"))
    desk.watch(Transcript().turn("We decided on oak.").reset())
    return desk.memory.curator


def test_a_plain_string_stands_for_an_action_or_a_kind(desk, curator):
    (oak,) = curator.audit(Scope(kind="decision")).items
    assert Scope(kind="decision").kind is Kind.DECISION

    assert curator.judge(oak.id, "edit", "We decided on teak.").item.text == "We decided on teak."
    assert curator.judge_all([oak.id], "promote")[0].action.name == "PROMOTE"
    assert "teak" in (desk.workspace / "MEMORY.md").read_text()


def test_what_would_be_misread_is_refused_before_anything_is_written(desk, curator):
    oak, before = curator.audit().items[0].id, desk.notes()
    calls = {
        "'delete'": lambda: curator.judge(oak, "delete"),
        "'Drop'": lambda: curator.judge_all([oak], "Drop"),
        "'decisions'": lambda: Scope(kind="decisions"),
        "item_ids": lambda: curator.judge_all(oak, "drop"),
        "seen": lambda: curator.docket(seen=oak),
        "flushes": lambda: curator.reflush("11", model="local"),
        "Name a range": lambda: curator.reflush(scope=Scope(kind="fact"), model="local"),
        "offset": lambda: curator.omissions(offset=-1),
    }
    for named, call in calls.items():
        with pytest.raises(InputError, match=named):
            call()
    assert desk.notes() == before
    assert desk.store.verdicts.last() is None


def test_the_queue_heeds_the_whole_scope(desk, curator):
    desk.model.says(item("We decided on elm."))
    desk.watch(Transcript("s2").turn("We decided on elm.").reset())

    def found(**narrowed):
        scope = Scope(**narrowed)
        return [case.item.text for case in curator.docket(scope).cases], len(
            curator.omissions(scope).omissions
        )

    assert found(session="s2") == (["We decided on elm."], 0)
    assert found(kind="fact") == ([], 1)
    assert found(kind="decision", session="s1") == (["We decided on oak."], 0)
