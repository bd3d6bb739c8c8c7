"""A model that fails leaves its range pending, and the rest gets through."""

import pytest

from tests.builders import Transcript
from tests.desk import ProviderError, every_decision, outage


def eight_decisions():
    chat = Transcript()
    for number in range(8):
        chat.turn(f"We decided on step {number}.")
    return chat


def test_a_command_backs_off_gives_up_and_retries_at_once_when_repeated(desk):
    desk.model.script = outage
    report = desk.replay(eight_decisions())

    assert desk.clock.pauses == [5, 10, 20]
    assert ([result.status for result in report.flushes], report.pending_messages) == (["failed"], 16)
    assert "out of order" in report.error

    desk.model.script = every_decision
    report = desk.replay(eight_decisions())
    assert (len(desk.clock.pauses), len(desk.texts()), report.error) == (3, 8, None)


def test_a_passing_fault_is_not_a_failure_of_the_command(desk):
    desk.model.script = lambda prompt: (
        outage(prompt) if len(desk.model.prompts) < 3 else every_decision(prompt)
    )
    report = desk.replay(eight_decisions())

    assert ([result.status for result in report.flushes], report.error) == (["written"], None)


def test_a_wrong_key_is_not_retried(desk):
    def refuse(prompt):
        raise ProviderError(401, "invalid key")

    desk.model.script = refuse

    assert "401" in desk.replay(eight_decisions()).error
    assert len(desk.model.prompts) == 1


@pytest.mark.parametrize(
    "answer",
    [
        "",
        "I cannot help with that.",
        "<html><h1>502 Bad Gateway</h1></html>",
        '{"items": [{"kind": "decision", "text": "We decided on step 1.", "quote": "We decided on st',
        {"text": '{"items": []}', "stopReason": "length"},
    ],
)
def test_an_unusable_reply_is_a_recorded_failure_and_never_no_flush(desk, answer):
    desk.model.script = lambda prompt: answer
    report = desk.replay(eight_decisions())

    assert (report.pending_messages, desk.notes()) == (16, "")
    assert {row["status"] for row in desk.store.journal.db.rows("SELECT status FROM flushes")} == {"failed"}
    assert len(desk.model.prompts) < 50

    desk.model.script = every_decision
    assert desk.replay(eight_decisions()).pending_messages == 0
    assert len(desk.texts()) == 8


def test_a_context_smaller_than_we_thought_splits_the_range(desk):
    def small(prompt):
        if len(every_decision(prompt)) > 2:
            raise ProviderError(400, "This model's maximum context length is 4096 tokens")
        return every_decision(prompt)

    desk.model.script = small

    assert desk.replay(eight_decisions()).error is None
    assert (len(desk.texts()), desk.clock.pauses) == (8, [])


def test_a_message_that_always_fails_stays_pending_alone(desk):
    desk.model.script = lambda prompt: outage(prompt) if "step 5" in prompt else every_decision(prompt)
    report = desk.replay(eight_decisions())

    assert (len(desk.texts()), report.pending_messages) == (7, 1)
    assert report.error

    desk.model.script = every_decision
    assert desk.replay(eight_decisions()).pending_messages == 0
    assert len(desk.texts()) == 8


def test_in_the_gateway_the_pause_grows_and_a_turn_cuts_it_to_15_seconds(desk):
    desk.model.script = outage
    desk.watch(eight_decisions().compaction())
    pauses = []
    for _ in range(6):
        pauses.append(desk.store.schedule.trouble().retry_at - desk.clock())
        desk.clock.sleep(pauses[-1])
        desk.watch()
    assert pauses == [5, 10, 20, 40, 80, 160]

    desk.model.script = every_decision
    desk.store.schedule.hasten(desk.clock())
    assert desk.watch() == []
    desk.clock.sleep(15)
    assert desk.watch()[0].status == "written"


def test_the_daily_cap_stops_calls_until_the_users_midnight(desk):
    desk.configure(dailyInputTokens=1_000)
    chat = Transcript()
    for number in range(4):
        chat.turn(f"We decided on step {number}.").compaction()
    desk.watch(chat)
    calls = len(desk.model.prompts)
    for _ in range(8):
        desk.clock.sleep(3600)
        desk.watch()

    assert 0 < calls == len(desk.model.prompts) < 4
    assert "dailyInputTokens" in desk.memory.status().error
    desk.clock.sleep(8 * 3600)
    desk.watch()
    assert len(desk.model.prompts) > calls


def test_the_cap_does_not_apply_to_a_replay(desk):
    desk.configure(dailyInputTokens=1)

    assert desk.replay(eight_decisions()).pending_messages == 0
