"""When a flush is due."""

import pytest

from memflush.config.settings import FlushSettings
from memflush.flush.trigger import limits_for
from tests.builders import Transcript


def reasons(results):
    return [result.reason for result in results]


def test_the_threshold_leaves_room_for_the_larger_reserve():
    settings = FlushSettings(
        host_reserve_tokens=62_500, reserve_tokens_floor=20_000, soft_threshold_tokens=4_000
    )

    assert limits_for(settings, 272_000).threshold == 205_500


def test_a_soft_threshold_taken_for_a_count_is_clamped_with_a_warning():
    limits = limits_for(FlushSettings(soft_threshold_tokens=120_000), 128_000)

    assert limits.threshold == 32_000
    assert "softThresholdTokens" in limits.warning
    assert "reserveTokensFloor" in limits.warning


def test_a_session_that_was_never_compacted_flushes_once(desk):
    chat = Transcript().turn("We decided on Postgres.", tokens=180_000)

    assert reasons(desk.watch(chat)) == ["threshold"]
    for _ in range(10):
        desk.watch()
    desk.watch(chat.turn("And the weather is fine today.", tokens=181_000))
    assert len(desk.model.prompts) == 1


def test_every_compaction_cycle_flushes(desk):
    chat = Transcript()
    for cycle in range(4):
        chat.turn(f"We decided on plan {cycle}.", tokens=180_000).turn(
            f"We decided on rest {cycle}."
        ).compaction()

    assert reasons(desk.watch(chat)) == ["threshold", "compaction"] * 4
    assert len(desk.texts()) == 8


def test_a_compaction_that_lands_during_a_flush_does_not_cost_the_next_cycle(desk):
    chat = Transcript().turn("We decided on plan A.", tokens=180_000)
    answer = desk.model.script

    def compact_meanwhile(prompt):
        desk.model.script = answer
        desk.host.save(chat.compaction())
        desk.memory.index()
        return answer(prompt)

    desk.model.script = compact_meanwhile
    desk.watch(chat)

    assert reasons(desk.watch(chat.turn("We decided on plan B.", tokens=180_000))) == ["threshold"]


def test_a_compaction_with_no_flush_before_it_is_caught_up(desk):
    assert reasons(desk.watch(Transcript().turn("We decided on Redis.", tokens=900).compaction())) == [
        "compaction"
    ]
    assert desk.texts() == ["We decided on Redis."]


def test_it_flushes_again_when_another_engine_compacts_without_an_event(desk):
    chat = Transcript().turn("We decided on A.", tokens=180_000).turn("Go on.", tokens=40_000)
    chat.turn("We decided on B.", tokens=178_000)

    assert reasons(desk.watch(chat)) == ["threshold", "threshold"]


def test_a_reset_saves_a_short_session_and_an_empty_one_costs_nothing(desk):
    assert desk.watch(Transcript("empty", "agent:main:other").reset()) == []
    assert reasons(desk.watch(Transcript().turn("We decided on Postgres.", tokens=3_000).reset())) == [
        "reset"
    ]
    assert len(desk.model.prompts) == 1


def test_a_large_tool_result_counts_before_the_provider_reports_it(desk):
    chat = Transcript().turn("We decided to read the log.", tokens=160_000)
    assert desk.watch(chat) == []

    assert reasons(desk.watch(chat.tool("one line of the log\n" * 4_000))) == ["threshold"]


@pytest.mark.parametrize("fields", [{}, {"stopReason": "aborted", "tokens": 5}, {"model": "delivery-mirror"}])
def test_missing_usage_does_not_lower_the_count(desk, fields):
    desk.watch(Transcript().turn("Hello there.", tokens=143_000).user("Go on.").assistant(**fields))

    assert desk.store.schedule.gauge("s1").context_tokens >= 143_000


def test_bytes_count_from_the_last_flush(desk):
    desk.configure(forceFlushTranscriptBytes="10kb")
    chat = Transcript().turn("We decided on A. " + "x " * 6_000)

    assert reasons(desk.watch(chat)) == ["bytes"]
    assert desk.watch(chat.turn("We decided on B.")) == []


@pytest.mark.parametrize(("said", "expected"), [("We decided on Caddy.", ["idle"]), ("thanks!", [])])
def test_a_pause_flushes_unless_there_is_only_small_talk(desk, said, expected):
    desk.watch(Transcript().turn(said, "You're welcome!"))
    desk.clock.sleep(29 * 60)
    assert desk.watch() == []

    desk.clock.sleep(61)
    assert reasons(desk.watch()) == expected


@pytest.mark.parametrize(
    "said",
    [
        "Remember this: the gate code changes monthly.",
        "记住：端口是 8080。",
        "Запомни: сервер в Хельсинки.",
        "Hãy nhớ là cổng 8080 nhé.",
    ],
)
def test_a_request_to_remember_flushes_at_once(desk, said):
    assert reasons(desk.watch(Transcript().turn(said))) == ["remember"]


def test_what_was_due_before_a_restart_is_flushed_after_it(desk):
    desk.watch()
    desk.host.save(Transcript().turn("We decided on Debian.").compaction())
    desk.memory.index()
    desk.restart()

    assert reasons(desk.watch()) == ["compaction"]


def test_turned_off_it_flushes_only_on_request(desk):
    desk.configure(enabled=False)

    assert desk.watch(Transcript().turn("We decided on Debian.", tokens=190_000).compaction()) == []
    assert reasons(desk.memory.flush(model="host").flushes) == ["manual"]
