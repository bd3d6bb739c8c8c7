"""What the model's work and the prompts' additions cost, and the monthly budget."""

import json
import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import pytest

from memflush import MemflushError, Usage
from memflush.database import Database
from memflush.frontends.gateway import commands
from memflush.journal.records import Reason
from memflush.journal.schema import MIGRATIONS
from memflush.tokens import count_tokens
from tests.builders import START, Transcript
from tests.desk import every_decision, outage

FENCE = "We decided to tar the fence in April."
LATER_FENCE = "We decided to tar the fence in June."
WELL = "We decided to dig a well."
DAY = 86_400
COUNTS = {"inputTokens": 700, "cacheReadTokens": 200, "outputTokens": 100}


def counted(text=None, **usage):
    """A script whose replies come with the provider's counts."""
    return lambda prompt: {
        "text": text or json.dumps({"items": every_decision(prompt)}),
        "stopReason": "stop",
        "usage": COUNTS | usage,
    }


def costs(running):
    return running.service.status(running.owner).overall.costs


def said(running, caller=None):
    return commands.run(running.service, caller or running.owner, "memflush", "")


def flush(running, text, session):
    now = datetime.fromtimestamp(running.desk.clock(), UTC)
    running.hear(Transcript(session, at=now).turn(text), Reason.RESET)


def answered(transcript, usd):
    usage = {"input": 50, "output": 7, "cacheRead": 4_000, "cacheWrite": 0, "totalTokens": 4_057}
    return transcript.user("Hello").message("assistant", "Hello.", usage=usage | {"cost": {"total": usd}})


def test_counts_are_the_providers_and_what_it_leaves_out_is_marked(running, desk):
    desk.model.script = counted(costUsd=0.0042)
    flush(running, FENCE, "s1")
    assert costs(running).today.work["flush"] == Usage(1, 900, 100, priced_calls=1, usd=0.0042)
    assert "• flush: 1 call, 900 tokens in and 100 out, $0.0042\n" in said(running)

    desk.model.script = every_decision
    flush(running, LATER_FENCE, "s2")

    work = costs(running).today.work
    assert (work["reconcile"].calls, work["reconcile"].estimated_calls) == (1, 1)
    assert work["flush"].output_tokens > 100
    assert "(estimated for 1 call), $0.0042 for the 1 with a known price" in said(running)
    assert "tokens" not in said(running, running.guest)


def test_a_reply_of_no_use_is_paid_for_and_an_outage_is_not(running, desk):
    desk.model.script = outage
    flush(running, FENCE, "s1")
    assert desk.model.prompts
    assert "Cost today: nothing" in said(running)

    desk.model.script = counted("I would rather not.")
    running.wait(5, step=5)

    assert desk.texts() == []
    assert costs(running).today.work["flush"] == Usage(1, 900, 100)


def test_today_begins_at_the_users_midnight_and_a_month_ago_is_left_out(running, desk):
    running.start(zone="Asia/Kathmandu")
    desk.model.script = counted()
    midnight = START.replace(hour=18, minute=15).timestamp()
    desk.clock.now = midnight - 5
    flush(running, FENCE, "s1")
    assert costs(running).today.work["flush"].calls == 1
    desk.clock.now = midnight
    flush(running, WELL, "s2")

    def calls(days):
        desk.clock.now = midnight + days * DAY
        return [each.work["flush"].calls for each in (costs(running).today, costs(running).last_30_days)]

    assert [calls(0), calls(28), calls(29), calls(30)] == [[1, 2], [0, 2], [0, 1], [0, 0]]


def test_the_conversations_own_calls_count_once_and_a_cost_of_0_is_no_price(running, desk):
    transcript = answered(answered(Transcript(), 0.25), 0)
    running.hear(transcript)
    desk.memory.index(transcript.write(desk.folder / "copy.jsonl"))

    assert costs(running).today.conversation == Usage(2, 8_100, 14, priced_calls=1, usd=0.25)
    assert costs(running).tokens_this_month == 0


def test_each_part_of_a_prompt_is_counted_and_no_turn_waits_for_that(running, desk):
    desk.memory.remember("Never drill into the north wall.", "constraint")
    (desk.workspace / "memory/2020-05-01.md").write_text("- The observatory gate code is quince.\n")
    transcript = Transcript().turn(FENCE)
    running.hear(transcript.compaction())
    given = running.service.before_turn(running.owner, "What is the observatory gate code?", 20_000)

    added = costs(running).today.added_tokens
    assert added["brief"] == count_tokens(given.brief) > 0
    assert added["rules"] > 0 < added["handoff"]
    assert sum(added.values()) == pytest.approx(count_tokens(given.standing + given.brief), abs=3)

    with closing(sqlite3.connect(desk.store.folder / "journal.sqlite")) as writer:
        writer.execute("BEGIN IMMEDIATE")
        desk.store.meter.note_added({"brief": given.brief})
    assert costs(running).today.added_tokens["brief"] == 2 * added["brief"]


def test_the_budget_pauses_all_the_models_work_until_the_next_month_and_loses_nothing(running, desk):
    running.start(monthlyTokens=1_500, plugin={"recall": {"selector": "host", "reteller": "host"}})
    desk.model.script = counted()
    flush(running, FENCE, "s1")
    assert "Budget: 1,000 of 1,500 tokens this month" in said(running)
    assert costs(running).paused is None
    flush(running, LATER_FENCE, "s2")
    flush(running, WELL, "s3")
    running.wait(30 * DAY, step=10 * DAY)

    (desk.workspace / "memory/2020-05-01.md").write_text("- The observatory gate code is quince.\n")
    assert "quince" in desk.memory.recall("What is the observatory gate code?").text
    assert "monthlyTokens" in desk.memory.curator.add_cues().error
    assert "monthlyTokens" in desk.memory.flush(model="host").error
    with pytest.raises(MemflushError, match="monthlyTokens"):
        commands.run(running.service, running.owner, "memflush", "preview")
    assert (len(desk.model.prompts), desk.model.comparisons) == (2, [])
    assert "Paused: this month's budget of 1,500 tokens" in said(running)
    assert "until 2026-04-01" in running.service.take_notice(running.owner)

    running.wait(DAY, step=DAY)
    assert WELL in desk.texts()
    assert len(desk.model.comparisons) == 1


def test_a_higher_budget_ends_the_pause(running, desk):
    running.start(monthlyTokens=1)
    flush(running, FENCE, "s1")
    flush(running, WELL, "s2")
    assert desk.texts() == [FENCE]

    running.start(monthlyTokens=100_000)
    running.wait(15 * 60, step=15 * 60)

    assert desk.texts() == [FENCE, WELL]
    assert "monthlyTokens" not in said(running)


def test_what_an_older_journal_has_spent_is_carried_over(desk):
    desk.close()
    path = desk.store.folder / "journal.sqlite"
    path.unlink()
    with closing(Database(path, MIGRATIONS[:1])) as older:
        sql = "INSERT INTO flushes VALUES (NULL, '', '', 'idle', 'no_flush', ?, 1, 1, '', ?, ?, 1, '', '')"
        for tokens in [(900, 100), (500, 0), (0, 0)]:
            older.execute(sql, [START.timestamp() + 1.5, *tokens])
    desk.restart()

    assert desk.memory.status().costs.today.work["flush"] == Usage(2, 1_400, 100, estimated_calls=1)
