"""What stays in the system prompt."""

from datetime import date

import pytest

from memflush.audience import OWNER, viewer_in
from memflush.notes.item import Kind
from memflush.tokens import count_tokens
from tests.builders import Transcript
from tests.desk import item, outage
from tests.search.shelf import note, write

IN_GROUP = viewer_in("telegram.group.7", "main")
SAID = {
    "Can the UPS signal a shutdown over USB?": "open_question",
    "We chose restic for the nightly backups.": "decision",
    "Never deploy the shop on Fridays.": "constraint",
    "The server is called pantry.": "fact",
}
QUESTION, DECISION, CONSTRAINT, FACT = SAID


@pytest.fixture
def chat(desk):
    desk.configure(plugin={"recall": {"deadlineMs": 60_000}})
    desk.model.script = lambda prompt: [
        item(text, kind=kind) for text, kind in SAID.items() if text in prompt
    ]
    chat = Transcript()
    for text in SAID:
        chat.turn(text)
    return chat


def handoff(desk, viewer=OWNER):
    return desk.store.recaller.standing.handoff("s1", viewer).text


def test_a_compaction_hands_on_constraints_first_and_a_reset_clears_them(desk, chat):
    desk.watch(chat)
    assert handoff(desk) == ""
    desk.watch(chat.compaction())
    text = handoff(desk)

    assert text.index(CONSTRAINT) < text.index(DECISION) < text.index(QUESTION)
    assert FACT not in text
    assert (handoff(desk, IN_GROUP), desk.store.recaller.standing.handoff("s2", OWNER).text) == ("", "")
    desk.watch(chat.reset())
    assert handoff(desk) == ""
    desk.watch(chat.turn("Tell a joke about penguins.").compaction())
    assert handoff(desk) == ""


def test_a_small_budget_keeps_the_constraint(desk, chat):
    desk.configure(plugin={"recall": {"handoffTokens": 75, "deadlineMs": 60_000}})
    desk.watch(chat.compaction())
    assert count_tokens(handoff(desk)) <= 75
    assert (CONSTRAINT in handoff(desk), QUESTION in handoff(desk)) == (True, False)


def test_the_snapshot_waits_for_the_flush(desk, chat):
    script, desk.model.script = desk.model.script, outage
    desk.watch(chat.compaction())
    assert handoff(desk) == ""
    desk.model.script = script
    desk.clock.now += 3_600
    desk.watch()
    assert CONSTRAINT in handoff(desk)


def test_a_replaced_line_leaves_it_and_the_correction_comes_in_the_brief(desk, chat):
    desk.watch(chat.compaction())
    before = handoff(desk)
    assert CONSTRAINT not in desk.store.recaller.recall("deploy on Fridays?", OWNER, session="s1").text
    old = next(entry.item.id for entry in desk.entries() if entry.item.text == CONSTRAINT)
    note(desk, "new001", "Any weekday will do now.", Kind.CORRECTION, replaces=old)
    desk.restart()

    assert handoff(desk).split("\n") == [line for line in before.split("\n") if CONSTRAINT not in line]
    assert "Any weekday" in desk.store.recaller.recall("go ahead", OWNER, session="s1").text
    desk.watch(chat.turn("Tell a joke about penguins.").compaction())
    assert ("Any weekday" in handoff(desk), CONSTRAINT in handoff(desk)) == (True, False)


def test_a_line_that_the_user_deletes_leaves_the_snapshot(desk, chat):
    desk.watch(chat.compaction())
    assert DECISION in handoff(desk)
    write(desk, "memory/2026-03-01.md", "\n".join(x for x in desk.notes().split("\n") if DECISION not in x))
    assert (DECISION in handoff(desk), CONSTRAINT in handoff(desk)) == (False, True)


@pytest.fixture
def opening(desk):
    desk.configure(plugin={"recall": {"deadlineMs": 60_000}})
    note(desk, "ups001", QUESTION, Kind.OPEN_QUESTION, day=date(2026, 1, 5))
    note(desk, "ask001", "Which colour?", Kind.OPEN_QUESTION, day=date(2026, 1, 5))
    note(desk, "ans001", "Paint it green.", day=date(2026, 1, 6), replaces="ask001")
    note(desk, "grp001", "The group meets at noon.", chat="telegram.group.7")
    note(desk, "dec001", DECISION)
    write(desk, "memory/2026-02-28-evening.md", "Fixed the gutter.")
    write(desk, "memory/2026-02-27.md", "Bought a ladder.")
    texts = desk.store.recaller.standing
    return lambda viewer, session=None, loaded=(): texts.opening(viewer, session, loaded).text


def test_a_private_session_opens_with_two_days_and_the_open_questions(opening):
    assert opening(OWNER).split("\n")[2:-1] == [
        f"- Open question: {QUESTION} (2026-01-05, ups001)",
        f"- Decision: {DECISION} (2026-03-01, dec001)",
        "- Fixed the gutter. (memory/2026-02-28-evening.md)",
    ]
    assert opening(IN_GROUP) == ""
    assert DECISION not in opening(OWNER, loaded=["memory/2026-03-01.md"])


def test_a_sessions_opening_outlasts_new_notes_and_midnight_but_no_reset(desk, opening):
    before = opening(OWNER, session="s1")
    note(desk, "new001", "It can.", replaces="ups001")
    desk.clock.now += 86_400

    assert opening(OWNER, session="s1") == before
    desk.watch(Transcript().turn("Hello").reset())
    assert "It can." in opening(OWNER, session="s1")
