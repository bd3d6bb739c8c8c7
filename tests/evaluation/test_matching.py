"""The rule that docs/flush.md states. The sentences are model-written."""

from datetime import UTC

import pytest

from memflush.evaluation.matching import QuotedLabel, Summary, Written
from memflush.message import Message, Role
from tests.builders import START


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
def test_a_label_whose_quote_is_in_no_message_goes_by_its_needle(spellings, text, is_met):
    assert QuotedLabel("decision", "", tuple(spellings)).is_met_by(Written(text, 1)) is is_met


SAID = [
    "the launch is on 24 March, and the budget is 35k",
    "I suggest a nightly backup with restic at 03:30 to the USB drive.",
    "ok do that",
    "I suggest that we move the photos to a bigger disk on Monday.",
    "no. ask Priya about the logo, and ask Priya about the invoices",
]
DIALOGUE = [
    Message(str(line), Role.ASSISTANT if line % 2 else Role.USER, text, START, line=line)
    for line, text in enumerate(SAID)
]
QUOTES = {
    "launch": ("the launch is on 24 March", ()),
    "budget": ("the budget is 35k", ("35k",)),
    "backup": ("nightly backup with restic at 03:30", ("restic",)),
    "disk": ("move the photos to a bigger disk", ()),
    "logo": ("ask Priya about the logo", ()),
    "invoices": ("ask Priya about the invoices", ()),
}


@pytest.mark.parametrize(
    ("text", "line", "kept"),
    [
        ("We go live on 2026-03-24.", 0, ["launch"]),
        ("The launch is on 2026-03-25.", 0, []),
        ("The launch is on 24 March.", 4, []),
        ("Spend at most 35,000.", 0, ["budget"]),
        ("The budget is 53,000.", 0, []),
        ("Launch on March 24 with 35,000 to spend.", 0, ["launch", "budget"]),
        ("Back up with restic at 3:30.", 2, ["backup"]),
        ("Back up with restic at 04:30.", 1, []),
        ("Move the photos to a bigger disk.", 4, []),
        ("The logo is a question for Priya.", 4, ["logo"]),
        ("The logo is a question for Omar.", 4, []),
        ("Logo and invoices are questions for Priya.", 4, ["logo", "invoices"]),
    ],
)
def test_an_item_keeps_the_labels_whose_message_it_rests_on_and_whose_values_it_carries(text, line, kept):
    labels = [QuotedLabel(name, *quoted).placed_in(DIALOGUE, UTC) for name, quoted in QUOTES.items()]
    item = Written(text, line, SAID[line])

    assert [label.kind for label in labels if label.is_met_by(item, labels)] == kept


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
