"""What the owner is told of, and how often."""

from memflush.journal.records import Reason
from memflush.notes.item import Kind
from memflush.service.background import Activity
from tests.builders import Transcript
from tests.desk import every_decision, outage

HOUR = 3600


def fail_to_flush(running, transcript):
    running.desk.model.script = outage
    running.hear(transcript, Reason.RESET)


def test_a_passing_failure_is_not_told(running):
    fail_to_flush(running, Transcript().turn("We decided to tar the fence."))

    assert running.service.take_notice(running.owner) is None


def test_a_lasting_failure_is_told_to_the_owner_once_even_across_a_restart(running):
    fail_to_flush(running, Transcript().turn("We decided to tar the fence."))
    running.wait(HOUR)

    assert running.service.take_notice(running.guest) is None
    assert "out of order" in running.service.take_notice(running.owner)
    assert running.service.take_notice(running.owner) is None
    running.start()
    running.wait(HOUR)
    assert running.service.take_notice(running.owner) is None


def test_a_second_outage_is_told_again(running, desk):
    notices = []
    for session in ("s1", "s2"):
        fail_to_flush(running, Transcript(session).turn(f"We decided to tar the fence of {session}."))
        running.wait(HOUR)
        notices.append(running.service.take_notice(running.owner))
        desk.model.script = every_decision
        running.wait(HOUR)
        notices.append(running.service.take_notice(running.owner))

    assert [bool(notice) for notice in notices] == [True, False, True, False]


def test_an_unknown_host_schema_is_told_and_the_notes_still_answer(running, desk):
    running.service.remember(running.owner, "The ferry leaves at 06:40.", Kind.FACT)
    desk.host.execute("ALTER TABLE transcript_events RENAME COLUMN event_json TO payload")
    running.service.hear(Activity("main", "s1", "agent:main:main"))
    running.wait(60)

    assert "schema that memflush does not know" in running.service.take_notice(running.owner)
    running.wait(HOUR)
    assert running.service.take_notice(running.owner) is None
    assert "upgrade memflush" in running.service.status(running.owner).overall.error
    assert "06:40" in running.service.search(running.owner, "ferry", None).hits[0].text
