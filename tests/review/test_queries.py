"""What the page is told."""

from datetime import date

import pytest

from memflush.curation import chart, queue
from memflush.curation.audit import Scope
from memflush.curation.evidence import split_at_quote
from memflush.curation.queue import Week, week_among
from memflush.curation.trial import Fate
from memflush.curation.verdicts import Action
from memflush.notes.format import render_item
from memflush.notes.item import Item, Kind
from tests.builders import Transcript
from tests.desk import every_decision, outage


def march(day):
    return date(2026, 3, day)


def test_weeks_step_over_quiet_times():
    days = [march(1), march(12), march(15), march(30)]
    assert week_among(days) == Week(march(24), march(30), earlier=march(15), later=None)
    assert week_among(days, march(1)) == Week(date(2026, 2, 23), march(1), earlier=None, later=march(15))
    assert week_among([]) is None


@pytest.mark.parametrize(
    ("text", "quote", "parts"),
    [
        ("Use oak\n  (2+2) here.", "oak (2+2)", ("Use ", "oak\n  (2+2)", " here.")),
        ("Use oak.", "elm", ("", "", "Use oak.")),
        ("Use oak.", "", ("", "", "Use oak.")),
    ],
)
def test_a_message_is_split_at_its_quote(text, quote, parts):
    assert split_at_quote(text, quote) == parts


def test_a_quote_deep_in_a_long_message_is_kept():
    before, quote, after = split_at_quote(f"{'a ' * 9000}use oak{' z' * 9000}", "use oak")
    assert (before[0], quote, after[-1]) == ("…", "use oak", "…") and len(before + after) < 2_000


def test_pages_give_each_item_once_while_verdicts_change_the_list(desk):
    items = [Item(f"item{number:04}", Kind.FACT, f"Fact {number}.", march(1)) for number in range(250)]
    lines = [render_item(item) + "\n" for item in items]
    (desk.workspace / "memory").mkdir()
    (desk.workspace / "memory" / "2026-03-01.md").write_text("".join([*lines, lines[0]]))
    curator, seen, has_more = desk.memory.curator, [], True
    while has_more:
        page = curator.docket(unchecked=True, seen=seen)
        assert len(page.cases) <= queue.PAGE
        seen += [case.item.id for case in page.cases]
        has_more = page.has_more
        curator.judge(seen[-1], Action.DROP)
    assert seen == [item.id for item in items]


def test_held_items_of_any_week_come_first(desk):
    desk.configure(plugin={"review": {"hold": True}})
    chat = Transcript().turn("We decided on oak.").reset()
    desk.replay(chat)
    desk.configure()
    desk.replay(chat.wait(days=10).turn("We decided on elm.").wait(days=1).turn("We decided on ash."))
    cases = desk.memory.curator.docket(Scope(march(6), march(12))).cases
    assert [case.item.text[-4:-1] for case in cases] == ["oak", "ash", "elm"]


def test_a_long_session_is_charted_around_the_selection(desk, monkeypatch):
    monkeypatch.setattr(chart, "STRETCH", 4)
    chat = Transcript()
    for number in range(1, 7):
        chat.turn(f"We decided on shelf {number}.", tokens=1_000 * number)
    desk.replay(chat, context_window=100_000)
    end, start = desk.memory.curator.chart("s1"), desk.memory.curator.chart("s1", position=1)
    assert (end.tokens[-1], end.earlier_messages, end.all_messages, end.threshold) == (6_000, 8, 12, 76_000)
    assert [(mark.reason, mark.items) for mark in end.flushes] == [("end", 6)]
    assert (start.positions, start.flushes) == ([1, 2, 3, 4], [])


def test_a_failure_is_listed_once_and_only_while_its_range_is_pending(desk):
    desk.model.script = outage
    desk.replay(Transcript().turn("We decided on oak."))
    (failure,) = desk.memory.curator.omissions().omissions
    assert (failure.outcome, failure.messages) == ("failed", 2) and "out of order" in failure.reason
    assert desk.memory.curator.overview().pending_messages == 2

    desk.model.script = every_decision
    desk.memory.flush(model="host")
    assert desk.memory.curator.omissions().omissions == []


def test_forgotten_words_are_no_evidence(desk):
    desk.replay(Transcript().turn("We decided on oak.").turn("We decided on elm."))
    curator = desk.memory.curator
    oak, elm = curator.audit().items
    curator.forget(curator.erasure(item=oak.id))
    assert curator.source(oak.message, oak.quote).excerpts == []
    assert "oak" not in repr([curator.source(elm.message, elm.quote), curator.range_of(elm.flush)])


def test_a_trial_gives_what_a_recall_gives_and_is_not_counted(desk):
    desk.replay(Transcript().turn("We decided on restic for the backups."))
    trial = desk.memory.curator.trial("restic backups")
    assert trial.contenders[0].fate is Fate.GIVEN and trial.contenders[0].hit.item
    desk.restart()  # counts are written in the background, and closing waits for that
    assert desk.store.index.recalls() == {}
    assert desk.memory.recall("restic backups").text == trial.brief
    desk.restart()
    assert [each.times for each in desk.store.index.recalls().values()] == [1]
