"""The rule that docs/flush.md states. The sentences are model-written."""

import pytest

from memflush.evaluation.cases import Needle, Summary, Written


@pytest.mark.parametrize(
    ("spellings", "text", "is_met"),
    [
        (["pg_dump"], "Run PG-dump nightly.", True),
        (["24 March", "2026-03-24"], "The launch is on 2026-03-24.", True),
        (["24 March", "2026-03-24"], "The launch is on 17 March.", False),
        (["Lê Lợi"], "Chon duong Le Loi.", True),
        (["莫干山"], "团建去莫干山。", True),
    ],
)
def test_a_needle_is_found_in_any_of_its_spellings(spellings, text, is_met):
    assert Needle("decision", "", tuple(spellings)).is_met_by(Written(text, 1)) is is_met


KETTLE = Summary("decision", "The kettle will have a steel body and a blue LED ring.", frozenset({7}))


@pytest.mark.parametrize(
    ("text", "line", "is_met"),
    [
        ("Bodies are made of steel.", 7, True),
        ("a ring of L_E_D_s", 7, True),
        ("The kettle will have a long cord.", 7, False),
        ("Bodies are made of steel.", 30, False),
        ("A steel kettle with a blue ring.", 30, True),
    ],
)
def test_a_summary_needs_fewer_words_from_the_turns_that_it_sums_up(text, line, is_met):
    assert KETTLE.is_met_by(Written(text, line)) is is_met


def test_two_common_words_do_not_meet_a_short_summary_elsewhere():
    short = Summary("decision", "The kettle will whistle.", frozenset({7}))

    assert not short.is_met_by(Written("Should the kettle whistle?", 30))
