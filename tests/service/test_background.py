"""When the service flushes, and when it must not."""

import shutil
from datetime import timedelta
from itertools import pairwise

import pytest

from memflush.database import files_of
from memflush.journal.records import Reason
from memflush.journal.schedule import TURN_RETRY_GAP
from tests.builders import START, Transcript
from tests.desk import every_decision, outage

MINUTE, HOUR = 60, 3600
FENCE = "We decided to tar the fence before the rains."
WELL = "We decided to cap the old well with oak planks."


def test_a_conversation_is_flushed_after_thirty_idle_minutes(running, desk):
    running.hear(Transcript().turn(FENCE))
    running.wait(29 * MINUTE)
    assert desk.model.prompts == []

    running.wait(MINUTE)
    assert desk.texts() == [FENCE]


def test_small_talk_is_not_flushed_for_being_idle(running, desk):
    running.hear(Transcript().turn("hi", "Hello!").turn("thanks", "You're welcome!"))
    running.wait(HOUR)

    assert desk.model.prompts == []
    assert running.service.status(running.owner).pending_messages == 4


def test_an_idle_hour_after_a_flush_costs_no_call(running, desk):
    running.hear(Transcript().turn(FENCE), Reason.COMPACTION)
    running.wait(HOUR)

    assert len(desk.model.prompts) == 1


def test_what_fell_due_while_it_was_stopped_is_flushed_at_the_start(running, desk):
    running.stop()
    desk.host.save(Transcript().turn(FENCE).reset())
    desk.host.save(Transcript("s2", "agent:main:other").turn(WELL))
    desk.clock.now += HOUR
    running.start(START + timedelta(hours=1))

    assert sorted(desk.texts()) == [WELL, FENCE]


def test_history_is_searchable_and_never_flushed(running, desk):
    running.hear(Transcript(at=START - timedelta(days=1)).turn(FENCE).reset())
    running.wait(HOUR)

    assert desk.model.prompts == []
    assert FENCE in running.service.search(running.owner, "fence", None).hits[0].text


def test_a_turn_that_no_hook_announced_is_found_within_a_minute(running, desk):
    desk.host.save(Transcript().turn(FENCE).compaction())
    running.wait(MINUTE)

    assert desk.texts() == [FENCE]


def test_a_reinstall_in_the_same_gateway_flushes_again(running, desk):
    running.wait(MINUTE)
    desk.memory.stop_watching()
    running.hear(Transcript().wait(minutes=2).turn(WELL))
    running.wait(MINUTE)
    running.start()
    running.hear(Transcript("s2").wait(minutes=5).turn(FENCE), Reason.RESET)

    assert desk.texts() == [FENCE]


def test_new_turns_cut_the_back_off_short_but_retry_only_so_often(running, desk):
    tries = []

    def failing(prompt):
        tries.append(desk.clock.now)
        outage(prompt)

    desk.model.script = failing
    transcript = Transcript().turn(FENCE)
    running.hear(transcript, Reason.COMPACTION)
    running.wait(HOUR)
    assert len(tries) < 15

    del tries[:-1]
    transcript.wait(hours=1)
    for _ in range(30):
        running.hear(transcript.turn("And another thing."))
    gaps = [later - earlier for earlier, later in pairwise(tries)]
    assert len(gaps) >= 3
    assert min(gaps) >= TURN_RETRY_GAP

    desk.model.script = every_decision
    running.hear(transcript.wait(seconds=TURN_RETRY_GAP).turn("Back again."))
    assert desk.texts() == [FENCE]


def test_the_daily_cap_leaves_the_work_for_the_next_day(running, desk):
    running.hear(Transcript().turn(FENCE), Reason.RESET)
    spent = running.service.status(running.owner).overall.input_tokens_today
    running.start(dailyInputTokens=spent * 3 // 2)
    running.hear(Transcript("s2").turn(WELL), Reason.RESET)
    running.wait(14 * HOUR, step=HOUR)

    assert len(desk.model.prompts) == 1
    assert "dailyInputTokens" in running.service.take_notice(running.owner)

    running.wait(2 * HOUR, step=HOUR)
    assert desk.texts() == [FENCE, WELL]


def delete_the_journal(store):
    for path in files_of(store.journal.db.path):
        path.unlink(missing_ok=True)


def delete_its_folder(store):
    shutil.rmtree(store.folder)


def overwrite_the_journal(store):
    store.journal.db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    path = store.journal.db.path
    path.write_bytes(b"\xa5" * path.stat().st_size)
    store.journal.db.execute("PRAGMA shrink_memory")


@pytest.mark.parametrize("harm", [delete_the_journal, delete_its_folder, overwrite_the_journal])
def test_losing_the_journal_loses_and_repeats_nothing(running, desk, harm):
    transcript = Transcript().turn(FENCE).compaction().turn(WELL)
    running.hear(transcript)
    harm(desk.store)
    running.hear(transcript.turn("Good."), Reason.RESET)

    assert desk.texts() == [FENCE, WELL]
    assert [FENCE in prompt.rpartition("<conversation>")[2] for prompt in desk.model.prompts] == [True, False]
    assert desk.store.runner.gateway_is_running()


def test_a_session_deleted_with_no_archive_is_flushed_from_the_journal(running, desk):
    transcript = Transcript().turn(FENCE)
    running.hear(transcript)
    desk.host.delete(transcript, archive=False)
    running.wait(30 * MINUTE)

    assert desk.texts() == [FENCE]


def test_a_start_flushes_what_new_settings_make_due_in_a_session_without_news(running, desk):
    running.start(idleMinutes=0)
    running.hear(Transcript().turn(FENCE, tokens=100_000))
    later = Transcript("s2", "agent:main:other")
    for _ in range(200):
        later.turn("hi", "Hello!")
    running.hear(later)
    running.wait(MINUTE)
    assert desk.model.prompts == []

    running.start(idleMinutes=0, softThresholdTokens=120_000)
    assert desk.texts() == [FENCE]


def test_a_reconcile_that_fails_is_tried_again_without_a_turn(running, desk):
    desk.model.reconciler = outage
    for name, thing in [("s1", "Celery"), ("s2", "Dramatiq")]:
        running.hear(Transcript(name).turn(f"We decided to run the workers on {thing}.").compaction())
    assert [entry.status for entry in desk.entries()] == ["live", "live"]

    desk.model.reconciler = lambda prompt: [[entry.item.id for entry in desk.entries()]]
    running.wait(120)
    assert [entry.status for entry in desk.entries()] == ["replaced", "live"]
