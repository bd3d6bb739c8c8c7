"""What the built-in extractor marks as replaced. All sentences here are model-written."""

from dataclasses import replace
from datetime import UTC, date, datetime
from pathlib import Path

import pytest

from memflush.message import Message, Role
from memflush.models.rules import extract
from memflush.notes.item import Item, Kind

LAUNCH = Item("launch", Kind.DECISION, "We decided to launch on Tuesday 17 March.", date(2026, 3, 2))
MOVE = "Change of plan: the launch is moved to Tuesday 24 March, because the photos are late."


def replaced(*texts, known, on=date(2026, 3, 3)):
    at = datetime(on.year, on.month, on.day, tzinfo=UTC)
    messages = [Message(key=text, role=Role.USER, text=text, at=at, speaker="owner") for text in texts]
    return [proposal.replaces for proposal in extract(messages, (), known) if proposal.replaces]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (LAUNCH.text, MOVE),
        (MOVE, "The launch is pushed back to March 31st."),
        ("The audit is on 10 March at 9:30.", "The audit is moved to 12 March at 2pm."),
        ("The audit is on 10 March.", "Change of plan: we moved the audit from 10 March to 12 March."),
        ("发布会定在3月10日。", "因为场地没空，发布会推迟到3月24日。"),
        ("Встреча с юристом назначена на 10 марта.", "Встречу с юристом перенесли на 24 марта."),
        ("Mình chốt khai trương vào ngày 10/3.", "Khai trương dời sang ngày 24 tháng 3 vì thiếu bàn ghế."),
    ],
)
def test_a_thing_that_is_moved_to_another_date_replaces_its_old_date(old, new):
    assert replaced(new, known=[replace(LAUNCH, text=old)]) == ["launch"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("The launch party is on 17 March.", MOVE),
        (LAUNCH.text, "The launch party is moved to 24 March."),
        ("We launch on 17 March, and Priya writes the post.", MOVE),
        ("We launch on 17 March, because of the fair. Priya writes the post.", MOVE),
        ("We must not launch on 17 March.", MOVE),
        ("The launch is on 17 March at 9:30.", MOVE),
        (LAUNCH.text, "We decided to launch on 24 March."),
        (LAUNCH.text, "Correction: the launch is not moved to 24 March."),
        (LAUNCH.text, "Remember this: the launch may be moved to 24 March."),
        (LAUNCH.text, "The launch is moved to 17 March."),
        (LAUNCH.text, "Change of plan: the launch is moved from 10 March to 24 March."),
        (LAUNCH.text, "Tom wrote this. The launch is moved to 24 March. Is that true?"),
        (LAUNCH.text, "Has the launch been moved to 24 March"),
        ("The launch is on 17 March because of the fair and Priya must approve all copy.", MOVE),
        (LAUNCH.text, "The launch is moved to 24 March. No."),
        (LAUNCH.text, '"The launch is moved to 24 March"'),
        ("The IT review is on 17 March.", "The review is moved to 24 March."),
        ("The server update is on 17 March.", "The server is moved to 24 March."),
        ("The 9am train is on 17 March.", "The 5pm train is moved to 24 March."),
        ("The piano is on 17 March.", "Correction: we moved the piano on 2 March."),
        ("Sprint 4 is on 17 March.", "Sprint 5 is moved to 24 March."),
        ("His exam is on 17 March.", "Her exam is moved to 24 March."),
        ("It is on 17 March.", "It is moved to 24 March."),
        ("发布会彩排定在3月10日。", "发布会推迟到3月24日。"),
        ("发布会定在3月10日。", "发布会不能推迟到3月24日。"),
        ("Встреча с юристом назначена на 10 марта.", "Встречу с врачом перенесли на 24 марта."),
        ("Встреча назначена на 10 марта.", "Встречу не перенесли на 24 марта."),
        ("Mình chốt khai trương vào ngày 10/3.", "Khai trương không dời sang ngày 24/3."),
    ],
)
def test_a_near_miss_replaces_nothing(old, new):
    assert replaced(new, known=[replace(LAUNCH, text=old)]) == []


def test_nothing_is_replaced_if_it_is_unclear_which_one_is_meant():
    other = replace(LAUNCH, id="other", text="We decided to launch on 5 June.")

    assert replaced(MOVE, known=[LAUNCH, other]) == []
    assert replaced(other.text, MOVE, known=[LAUNCH]) == []


@pytest.mark.parametrize("difference", [{"speaker": "Priya"}, {"kind": Kind.OPEN_QUESTION}])
def test_it_leaves_what_somebody_else_said_and_open_questions(difference):
    assert replaced(MOVE, known=[replace(LAUNCH, **difference)]) == []


def test_what_has_taken_place_is_not_moved():
    assert replaced(MOVE, known=[LAUNCH], on=date(2026, 3, 20)) == []
    assert replaced(MOVE, known=[replace(LAUNCH, day=date(2025, 3, 2))]) == []
    assert replaced(MOVE, known=[replace(LAUNCH, day=date(2025, 12, 2))]) == ["launch"]


def test_the_demo_keeps_only_the_new_launch_date_live(desk):
    desk.memory.replay(Path(__file__).parents[2] / "fixtures/transcripts/launch.jsonl", model="local")

    outdated = [item.text for item in desk.memory.curator.audit().items if item.status != "live"]
    assert outdated == [LAUNCH.text]
