"""A change of mind in other words, weeks later."""

import re
from datetime import date, timedelta
from itertools import pairwise

import pytest

from memflush import InputError, Status
from memflush.notes.item import Kind
from tests.builders import START, Transcript
from tests.desk import ProviderError, item, outage
from tests.search.shelf import note

OLD = "The background workers run on Celery."
NEW = "Every async worker is on Dramatiq."
ASKED = "what do the background workers run on?"


def noticing(prompt):
    listed = re.findall(r"^(\w+) \w+: (.+)$", prompt, re.M)
    old, new = ([id for id, text in listed if word in text] for word in ("Celery", "Dramatiq"))
    return [(a, b) for a in old for b in new]


@pytest.fixture(autouse=True)
def stored(desk):
    desk.configure(plugin={"recall": {"deadlineMs": 60_000}})
    desk.model.reconciler = noticing
    note(desk, "old001", OLD, day=date(2026, 1, 5))


def say(desk, text=NEW, **details):
    desk.model.says(item(text, **details))
    return desk.replay(Transcript(f"s{len(desk.model.prompts)}").turn(f"{details.get('project', '')} {text}"))


def statuses(desk):
    return {each.text: each.status for each in desk.memory.curator.audit().items}


def given(desk, prompt=ASKED):
    return [hit.text for hit in desk.memory.recall(prompt).hits]


def test_the_old_item_gives_way_and_its_words_lead_to_the_new_one(desk):
    old_note = (desk.workspace / "memory/2026-01-05.md").read_bytes()
    say(desk)

    old, new = desk.memory.curator.audit().items
    assert (old.status, old.successor, new.replaces) == (Status.REPLACED, new.id, old.id)
    assert given(desk) == [NEW]
    assert f"old001 decision: {OLD}\n" in desk.model.comparisons[0]
    assert (desk.workspace / "memory/2026-01-05.md").read_bytes() == old_note
    assert f"- [[2026-03-01#^{new.id}]] Replaces: [[2026-01-05#^old001]]" in desk.notes()


def test_the_notes_alone_hold_the_replacement(desk):
    say(desk)
    desk.close()
    for file in desk.store.folder.glob("*.sqlite*"):
        file.unlink()
    desk.restart()

    assert statuses(desk) == {OLD: "replaced", NEW: "live"}
    assert desk.memory.search("replacement replaces") == []


def test_one_item_can_replace_several(desk):
    note(desk, "old002", "We chose Celery for our workers.", day=date(2026, 1, 9))
    say(desk)
    assert list(statuses(desk).values()) == ["replaced", "replaced", "live"]


def test_nothing_is_asked_when_nothing_is_near(desk):
    say(desk, "The cat eats at six.")
    assert (desk.model.comparisons, desk.store.unreconciled.count()) == ([], 0)


@pytest.mark.parametrize(
    "reply",
    [
        lambda prompt: [],
        lambda prompt: [(new, old) for old, new in noticing(prompt)],
        lambda prompt: [("old001", "old001"), ("nobody", "old001"), ("old001", "nobody")],
        lambda prompt: '{"replacements": [7, {"old": null}], "note": "hm"}',
        lambda prompt: "NO_FLUSH",
    ],
)
def test_a_reply_that_names_no_sound_pair_changes_nothing(desk, reply):
    desk.model.reconciler = reply
    say(desk)
    assert (statuses(desk), desk.store.unreconciled.count()) == ({OLD: "live", NEW: "live"}, 0)


@pytest.mark.parametrize(
    "fields",
    [{"chat": "telegram.group.7"}, {"agent": "twin"}, {"speaker": "Gus"}, {"until": date(2099, 1, 1)}],
)
def test_no_other_chat_agent_sender_or_passing_state_replaces_the_owners_word(desk, fields):
    note(desk, "new001", NEW, **fields)
    desk.model.reconciler = lambda prompt: [("old001", "new001")]
    assert desk.memory.curator.reconcile().replacements == []


def test_it_never_crosses_a_project(desk):
    say(desk, project="Kestrel")
    assert set(statuses(desk).values()) == {"live"}


def test_an_answer_closes_its_question(desk):
    note(desk, "ask001", "Celery or another library for the workers?", Kind.OPEN_QUESTION, date(2026, 1, 2))
    say(desk)
    assert desk.memory.curator.questions() == []


@pytest.mark.parametrize("failing", [outage, lambda prompt: "I cannot say."])
def test_a_failure_loses_nothing_and_is_made_good(desk, failing):
    desk.model.reconciler = failing
    report = say(desk)
    assert (report.error, statuses(desk)) == (None, {OLD: "live", NEW: "live"})
    assert "Not yet compared" in " ".join(desk.memory.status().warnings)

    desk.model.reconciler = noticing
    desk.restart()
    desk.memory.flush(model="host")
    assert (statuses(desk)[OLD], desk.memory.status().warnings) == ("replaced", [])


def test_an_edit_while_the_model_reads_wins(desk):
    def slowly(prompt):
        desk.memory.curator.judge("old001", "edit", "The nightly report workers stay on Celery.")
        return noticing(prompt)

    desk.model.reconciler = slowly
    say(desk)
    assert set(statuses(desk).values()) == {"live"}


@pytest.mark.parametrize("how", ["reinstate", "undo the old", "undo the new"])
def test_it_can_be_undone_and_is_then_not_made_again(desk, how):
    say(desk)
    curator, new = desk.memory.curator, desk.entries()[1].item.id
    if how == "reinstate":
        curator.judge("old001", "reinstate")
    else:
        curator.undo(new if "new" in how else "old001")

    assert curator.reconcile().replacements == []
    assert set(statuses(desk).values()) == {"live"}
    curator.undo()
    assert statuses(desk)[OLD] == "replaced"


def test_only_a_replaced_item_can_be_reinstated(desk):
    with pytest.raises(InputError, match="No item has replaced"):
        desk.memory.curator.judge("old001", "reinstate")


def test_a_command_does_the_same_for_existing_notes_at_a_stated_cost(desk):
    note(desk, "new001", NEW)
    note(desk, "cat001", "The cat eats at six.")
    cost = desk.memory.curator.estimate_reconcile()
    assert (cost.items, cost.calls, desk.model.comparisons) == (1, 1, [])

    assert [vars(each) for each in desk.memory.curator.reconcile().replacements] == [
        {"old": "old001", "new": "new001"}
    ]
    assert desk.memory.curator.audit().input_tokens == cost.input_tokens


def test_a_held_item_is_compared_once_it_is_kept(desk):
    desk.configure(plugin={"review": {"hold": True}})
    say(desk)
    assert desk.model.comparisons == []

    desk.memory.curator.judge(desk.memory.curator.audit().held[0].id, "keep")
    desk.memory.flush(model="host")
    assert statuses(desk)[OLD] == "replaced"


def test_two_live_items_that_may_disagree_are_both_given_the_newest_first(desk):
    later = "We moved the workers to Dramatiq."
    note(desk, "new001", later, day=START.date() - timedelta(days=1))
    lines = desk.memory.recall("what runs on Celery?").text.splitlines()[2:-1]

    assert lines == [f"- {later} (2026-02-28, owner, new001)", f"- {OLD} (2026-01-05, owner, old001)"]


def test_a_request_that_is_too_long_for_the_model_is_halved(desk):
    for n in range(30):
        note(
            desk,
            f"fact{n:02}",
            ["The rack is grey.", "Workers log to a file."][n % 2],
            day=date(2026, 1, 9),
        )
    note(desk, "new001", "Dramatiq runs the background workers.")
    note(desk, "new002", "The rack is full.")
    desk.store.unreconciled.add(["new001", "new002"])

    def short_sighted(prompt):
        if prompt.count(" decision: ") > 20:
            raise ProviderError(
                400, "This model's maximum context length is 400 tokens.", "context_length_exceeded"
            )
        return noticing(prompt)

    desk.model.reconciler = short_sighted
    desk.memory.flush(model="host")
    assert (statuses(desk)[OLD], len(desk.model.comparisons)) == ("replaced", 3)


def test_a_promoted_copy_follows_at_once(desk):
    desk.memory.curator.judge("old001", "promote")
    say(desk)
    assert "Celery" not in (desk.workspace / "MEMORY.md").read_text()


def test_the_assistants_report_closes_a_task_and_no_decision(desk):
    task, report = "I will move the Celery workers.", "The Celery workers are moved to Dramatiq."
    desk.model.reconciler = lambda prompt: []
    say(desk, task, kind="task")
    desk.model.reconciler = noticing
    desk.model.says(item(report, kind="outcome"))
    desk.replay(Transcript("later").wait(hours=1).turn("Go on.", report))

    assert statuses(desk) == {OLD: Status.LIVE, task: Status.RESOLVED, report: Status.LIVE}


def by_order(prompt):
    """Each item replaces the one above it."""
    return list(pairwise(re.findall(r"^(\w+) \w+: ", prompt, re.M)))


@pytest.mark.parametrize("kind", ["decision", "correction"])
@pytest.mark.parametrize(
    ("change", "back"),
    [("The background workers run on Dramatiq.", OLD), (NEW, f"Back to how it was: {OLD}")],
)
def test_going_back_within_one_flush_is_no_repeat(desk, change, back, kind):
    desk.model.reconciler = by_order
    desk.model.says(item(change, kind=kind), item(OLD))
    desk.replay(Transcript().turn(change).turn(back))

    assert [each.text for each in desk.memory.items()] == [OLD]


@pytest.mark.parametrize("how", ["drop", "strike"])
def test_the_middle_of_a_chain_can_go_and_nothing_comes_back(desk, how):
    say(desk)
    middle, last = desk.entries()[1], "Every async worker is on Huey."
    say(desk, last, replaces=middle.item.id)
    if how == "drop":
        desk.memory.curator.judge(middle.item.id, "drop")
    else:
        path = desk.workspace / middle.path
        path.write_text(path.read_text().replace(NEW, f"~~{NEW}~~"))

    assert [each.text for each in desk.memory.items()] == given(desk) == [last]
    desk.memory.curator.judge(desk.memory.items()[0].id, "drop")
    assert [each.text for each in desk.memory.items()] == [OLD]
