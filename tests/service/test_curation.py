"""Checking and mending memory from the chat, and by the calendar."""

import json
import re
from dataclasses import replace

import pytest

from memflush.errors import InputError
from memflush.frontends.gateway import commands, tools
from memflush.journal.records import Reason
from memflush.notes.item import Kind
from memflush.service.background import Activity
from tests.builders import Transcript

FENCE, ROOF = "We decided to tar the fence.", "We decided to slate the roof."
DAY = 86_400


def send(running, arguments, caller=None):
    return commands.run(running.service, caller or running.owner, "memflush", arguments)


def promoted(desk):
    return "".join(path.read_text() for path in desk.workspace.glob("MEMORY.md"))


def test_the_owner_lists_the_last_flush_drops_an_item_and_undoes_that(running, desk):
    running.hear(Transcript().turn(FENCE), Reason.RESET)
    running.hear(Transcript("s2").turn(ROOF), Reason.RESET)
    listing = send(running, "last")
    assert FENCE not in listing

    item = re.search(rf"• (\w+) {ROOF}", listing)[1]
    assert ROOF in send(running, f"drop {item}")
    assert desk.texts() == [FENCE]
    assert "dropped" in send(running, "last")
    send(running, "undo")
    assert desk.texts() == [FENCE, ROOF]


def test_the_owner_sees_the_open_questions(running):
    running.service.remember(running.owner, "Can the UPS signal a shutdown?", Kind.OPEN_QUESTION)

    assert "Can the UPS signal a shutdown?" in send(running, "questions")


@pytest.mark.parametrize("arguments", ["last", "questions", "drop k7m2qa", "undo", "preview", "save 1"])
def test_a_guest_and_the_owner_in_a_group_are_refused(running, arguments):
    for caller in (
        running.guest,
        replace(running.owner, session_key="agent:main:telegram:group:-5", chat="telegram.group.-5"),
    ):
        with pytest.raises(InputError, match="Only the owner"):
            send(running, arguments, caller)


def test_the_agent_saves_only_what_the_owner_chose_in_a_later_turn(running, desk):
    service, owner, transcript = running.service, running.owner, Transcript().turn(f"{FENCE} {ROOF}")
    running.hear(transcript)
    service.previews.begin_turn(owner, "asking")
    assert f"2. decision: {ROOF}" in tools.preview(service, owner, {})

    service.previews.begin_turn(owner, "asking")  # as when the host tries the turn again
    service.previews.begin_turn(running.guest, "another's")
    with pytest.raises(InputError, match="has not chosen"):
        tools.save(service, owner, {"numbers": [1]})
    with pytest.raises(InputError, match="has not chosen"):
        tools.remember(service, owner, {"text": FENCE})

    running.hear(transcript.turn("Remember this: what is worth saving?", f"1. {FENCE} 2. {ROOF} Which?"))
    assert not desk.texts()
    service.previews.begin_turn(owner, "choosing")
    assert ROOF in tools.save(service, owner, {"numbers": [2]})
    running.hear(transcript.turn("The second."), Reason.RESET)
    assert desk.texts() == [ROOF]


def test_a_preview_that_a_flush_has_overtaken_is_refused(running):
    transcript = Transcript().turn(FENCE)
    running.hear(transcript)
    assert FENCE in send(running, "preview")
    with pytest.raises(InputError, match="from 1 to 1"):
        send(running, "save 1, 2")
    running.hear(transcript, Reason.COMPACTION)

    with pytest.raises(InputError, match="A flush has come since"):
        send(running, "save none")


def test_an_unanswered_preview_does_not_keep_messages_from_being_saved(running, desk):
    running.hear(Transcript().turn(FENCE))
    send(running, "preview")
    running.wait(3600)

    assert desk.texts() == [FENCE]


def test_in_review_mode_saved_says_held(running):
    running.start(plugin={"review": {"hold": True}})
    running.hear(Transcript().turn(FENCE))

    assert "held for review" in commands.run(running.service, running.owner, "flush", "")
    assert "held for review" in send(running, "last")
    assert "held for review" in tools.remember(running.service, running.owner, {"text": "Tea is at five."})


def test_one_proposal_is_told_once_and_only_to_the_owner(running, desk):
    running.hear(Transcript().turn(FENCE), Reason.RESET)
    running.start(plugin={"distill": {"schedule": "daily"}})

    assert running.service.take_notice(running.guest) is None
    assert "1 to add" in running.service.take_notice(running.owner)
    running.start(plugin={"distill": {"schedule": "daily"}})
    running.wait(2 * DAY, DAY)
    assert running.service.take_notice(running.owner) is None
    running.hear(Transcript("s2").turn(ROOF), Reason.RESET)
    running.wait(DAY, DAY)
    assert "2 to add" in running.service.take_notice(running.owner)
    assert not promoted(desk)


@pytest.mark.parametrize(
    ("schedule", "expected"),
    [("off", [0, 0, 0]), ("daily", [1, 1, 1]), ("weekly", [0, 1, 1]), ("heartbeat", [0, 0, 1])],
)
def test_promotion_is_applied_on_its_schedule(running, desk, schedule, expected):
    running.start(plugin={"distill": {"schedule": schedule, "apply": True}})
    running.hear(Transcript().turn(FENCE), Reason.RESET)
    assert not promoted(desk)

    copies = []
    for days in (1, 6):
        running.wait(days * DAY, DAY)
        copies.append(promoted(desk).count(FENCE))
    running.service.hear(Activity("main", is_heartbeat=True))
    running.settle()

    assert [*copies, promoted(desk).count(FENCE)] == expected
    assert running.service.take_notice(running.owner) is None


def test_old_transcript_text_is_dropped_daily(running, desk):
    running.start(plugin={"keepTranscriptDays": 2})
    running.hear(Transcript().turn(f"The ladder is with Ottoline. {FENCE}"), Reason.RESET)

    running.wait(DAY, DAY)
    assert desk.holds("Ottoline")
    running.wait(2 * DAY, DAY)
    assert not desk.holds("Ottoline")
    assert desk.texts() == [FENCE]


def test_the_agent_is_not_told_that_a_dropped_item_is_in_memory(running, desk):
    running.hear(Transcript().turn(FENCE), Reason.RESET)
    assert tools.remember(running.service, running.owner, {"text": FENCE}) == "That is in memory already."
    send(running, f"drop {desk.entries()[0].item.id}")

    with pytest.raises(InputError, match="Not saved: that message was noted before"):
        tools.remember(running.service, running.owner, {"text": FENCE})
    assert desk.texts() == []


def test_the_owner_pins_a_rule_and_has_its_cues_written_from_the_chat(running, desk):
    running.hear(Transcript().turn(FENCE), Reason.RESET)
    fence = desk.entries()[0].item.id
    desk.model.script = lambda prompt: json.dumps({"cues": [{"id": fence, "when": ["buy paint"]}]})

    assert "first among the standing rules" in send(running, f"pin {fence}")
    assert desk.entries()[0].item.pinned
    assert "/memflush cues yes" in send(running, "cues")
    assert send(running, "cues yes") == "Added cues to 1 rule."
    assert send(running, "cues") == "No item needs that."
    for command in (f"unpin {fence}", "cues", "cues yes"):
        with pytest.raises(InputError, match="Only the owner"):
            send(running, command, running.guest)
