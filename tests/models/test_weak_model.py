"""What a real, weak model replied. None of it may become a note."""

from datetime import UTC

import pytest

from benchmarks.weak_model import EMPTY_MEMORY, FIXTURES, messages_of
from memflush.flush.checks import check
from memflush.flush.prompt import Material
from memflush.flush.reply import Reply, parse_reply
from memflush.journal.records import Disposition


def replies(folder):
    paths = sorted((FIXTURES.parent / "replies" / folder).iterdir())
    return pytest.mark.parametrize("text", [pytest.param(p.read_text("utf-8"), id=p.stem) for p in paths])


@replies("failure")
def test_a_reply_with_nothing_usable_is_a_failure(text):
    with pytest.raises(ValueError, match=r"reply|schema"):
        parse_reply(text)


@replies("no_flush")
def test_an_odd_no_flush_is_understood(text):
    assert parse_reply(text) == Reply()


@replies("unsupported")
def test_invented_items_are_rejected(text):
    material = Material(list(messages_of(FIXTURES / "launch.jsonl")))
    checked = check(parse_reply(text), material, EMPTY_MEMORY, UTC)
    assert {finding.verdict for finding in checked.findings} == {Disposition.REJECTED}
