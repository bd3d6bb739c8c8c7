"""The measures of `benchmarks.compare`. The conversation is model-written."""

from datetime import UTC, datetime

import pytest

from benchmarks.compare.contest import Answer, Contender, Round, Setting, play
from benchmarks.compare.corpus import Layout, evidence_recall, shelf_of
from benchmarks.compare.flush_model import Exchange
from benchmarks.compare.scenarios import outcome_of
from benchmarks.recall_data import Conversation, Turn

TURNS = [*(f"Ana: This is filler number {n}, {'and more ' * 40}" for n in range(7)), "Bo: I sold the kayak."]
TALK = Conversation(
    [Turn(*line.split(": "), datetime(2023, 5, 8, tzinfo=UTC)) for line in TURNS],
    [("What did Bo sell?", ["I sold the kayak."])],
)


@pytest.mark.parametrize("layout", Layout)
def test_every_layout_holds_each_turn_once(layout):
    lines = "".join(shelf_of(TALK, layout).files.values()).splitlines()

    assert [line for line in lines if line != "Said on 8 May 2023."] == TURNS


def test_evidence_counts_only_if_it_is_whole_within_the_budget_and_dates_are_free():
    hits = ["Said on 8 May 2023.\nBo: I sold the kayak.\n", "Said on 9 May 2023.\nAna: I bought a canoe.\n"]
    evidence = ["I sold the kayak.", "I bought a canoe."]

    assert [evidence_recall(hits, evidence, tokens) for tokens in (4, 6, 11)] == [0, 0.5, 1]


def last_file_first(jobs):
    return [Round([Answer([*job.shelf.files.values()][::-1], 1)], 0, 0) for job in jobs]


def test_a_contender_plays_the_setting_that_did_best():
    settings = [Setting(Layout.DAILY, "backwards"), Setting(Layout.ONE_TURN, "backwards")]

    standing = play(Contender("peer", settings, last_file_first, 0), [TALK, TALK])

    assert (standing.setting, standing.small) == (str(settings[1]), [1, 1])


def test_a_setting_that_only_ties_on_the_first_conversation_can_win_on_all():
    short = Conversation(TALK.turns[-1:], TALK.questions)
    settings = [Setting(Layout.DAILY, "backwards"), Setting(Layout.ONE_TURN, "backwards")]

    standing = play(Contender("peer", settings, last_file_first, 0), [short, TALK])

    assert (standing.setting, list(standing.finals.values())) == (str(settings[1]), [0.5, 1])


def test_a_decision_is_lost_only_if_it_is_neither_in_a_note_nor_in_the_context():
    planted = once, twice, in_context, _ = [
        f"We decided that crate {n} goes to the quarry." for n in range(4)
    ]
    exchanges = [
        Exchange("chat", 9_000, frozenset(planted), 200),
        Exchange("flush", 700, frozenset(planted), 500),
        Exchange("flush", 800, frozenset(planted), 200),
        Exchange("chat", 1_000, frozenset([in_context]), 200),
    ]

    outcome = outcome_of(planted, f"- {once}\n- {twice}\n- {twice}\n", exchanges, characters=0)

    assert (outcome.lost, outcome.duplicated, outcome.flush_tokens, outcome.compactions) == (1, 1, 800, 1)
