"""Whatever a model says ends as items, NO_FLUSH or an error."""

import json
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memflush.flush.reply import Reply, parse_reply
from memflush.models.chat.json_reply import UnfinishedError
from memflush.models.proposal import Proposal
from memflush.notes.item import Kind

ITEM = {"kind": "decision", "text": "Use Postgres.", "quote": "we chose Postgres"}
PROPOSAL = Proposal(Kind.DECISION, ITEM["text"], ITEM["quote"])


def reply_of(*items):
    return json.dumps({"items": items})


GOOD = reply_of(ITEM)


@pytest.mark.parametrize(
    "text",
    [
        GOOD,
        f"```json\n{GOOD}\n```",
        f"Here's what I found [1]:\n```\n{GOOD}\n```\nThat's all {{for now}}.",
        f'You asked for {{"items": [...]}}, so: {GOOD}',
        f"{GOOD}\nNO_FLUSH",
        f'<think>Maybe {{"items": [{{"kind"</think>{GOOD}',
        f"A draft: {reply_of(ITEM | {'text': 'Use MySQL.'})}\n</think>\n{GOOD}",
        f"\ufeff{GOOD}",
        json.dumps([ITEM]),
        json.dumps(ITEM),
        json.dumps({"items": ITEM}),
        json.dumps({"flush": {"items": [ITEM]}}),
        json.dumps({"Items": [{name.upper(): value for name, value in ITEM.items()}]}),
        str({"items": [ITEM]}),
        GOOD.replace("}]", "},]"),
        reply_of(ITEM | {"why": None, "owner": "N/A", "until": "soon", "replaces": 0, "confidence": 0.9}),
    ],
)
def test_items_are_found_however_they_are_wrapped(text):
    assert parse_reply(text) == Reply((PROPOSAL,))


@pytest.mark.parametrize("quote", ['```json\n{"a": [1\n```', 'a \\" and a }', "</think>", "NO_FLUSH"])
def test_what_is_inside_a_string_stays_intact(quote):
    assert parse_reply(f"```json\n{reply_of(ITEM | {'quote': quote})}\n```").proposals[0].quote == quote


@pytest.mark.parametrize(
    "kind", ["OPEN_QUESTION", "Open question", "open-questions", "openQuestion", "question"]
)
def test_a_kind_may_be_spelled_otherwise(kind):
    assert parse_reply(reply_of(ITEM | {"kind": kind})).proposals[0].kind is Kind.OPEN_QUESTION


def test_details_are_read_and_text_is_one_clean_line():
    details = {
        "text": "Use\n\x1b[31mPostgres.\ud83d",
        "why": "locks",
        "until": "2026-03-24",
        "replaces": "^K7M2QA",
    }
    [proposal] = parse_reply(reply_of(ITEM | details)).proposals
    assert (proposal.text, proposal.why) == ("Use Postgres.\ufffd", "locks")
    assert (proposal.until, proposal.replaces) == (date(2026, 3, 24), "k7m2qa")


def test_a_bad_item_is_reported_and_does_not_cost_the_others():
    reply = parse_reply(reply_of(ITEM | {"kind": "gossip"}, ITEM, "Use MySQL.", ITEM | {"quote": " "}))
    assert reply.proposals == (PROPOSAL,)
    assert len(reply.malformed) == 3


@pytest.mark.parametrize(
    "text",
    [
        *("NO_FLUSH", "no_flush", "No flush.", "NOFLUSH", "NO-FLUSH", "NO\\_FLUSH", "NO_REPLY"),
        *("**NO_FLUSH**", "`NO_FLUSH`", '"NO_FLUSH"', "[NO_FLUSH]", " NO_FLUSH\n", "```text\nNO_FLUSH\n```"),
        *('{"items": []}', '```json\n{"items": []}\n```', "[]", '["NO_FLUSH"]'),
        *('{"items": "NO_FLUSH"}', '{"items": ["NO_FLUSH"]}', '{"result": "NO_FLUSH"}', '{"NO_FLUSH": true}'),
        "<think>Only greetings.</think>NO_FLUSH",
        "NO_FLUSH - this is only small talk.",
        "I can't find anything worth keeping. NO_FLUSH",
    ],
)
def test_every_spelling_of_no_flush(text):
    assert parse_reply(text) == Reply()


@pytest.mark.parametrize(
    "text",
    [
        "",
        "I'm sorry, but I can't help with that.",
        "I cannot assist with this conversation. NO_FLUSH",
        "NO_FLUSH would be wrong here, since the user chose Postgres.",
        "1. The user chose Postgres.\n\nNO_FLUSH",
        "Error: no backends available []",
        '{"error": {"message": "overloaded"}}',
        '{"NO_FLUSH": false}',
        "<html><style>p { margin: 0 }</style>Bad gateway</html>",
        "{}",
        '{"items": null}',
        reply_of({"kind": "", "text": "", "quote": ""}),
        json.dumps(ITEM) + '\n{"kind": "fact" "text": "The port is 8265." "quote": "8265"}',
        '{"items": ' + "[" * 5_000 + "]" * 5_000 + "}",
    ],
    ids=lambda text: text[:40],
)
def test_anything_else_is_an_error_and_never_no_flush(text):
    with pytest.raises(ValueError, match=r"reply|schema"):
        parse_reply(text)


@pytest.mark.parametrize("opening", ["", "```json\n", '{"items": []} No, wait: '])
def test_a_reply_cut_off_at_any_point_is_never_repaired(opening):
    whole = reply_of(ITEM, ITEM | {"text": "Do not deploy unless the tests pass."})
    for length in range(1, len(whole)):
        with pytest.raises(UnfinishedError):
            parse_reply(opening + whole[:length])


def test_a_draft_in_an_unfinished_thought_is_no_answer():
    with pytest.raises(UnfinishedError):
        parse_reply(f"<think>Perhaps {GOOD}, but then")


_PIECES = [*"{}[]\"',:\\\n", '"items"', '"kind"', '"flush"', "null", "1e999", "//", "```", "NO_FLUSH", GOOD]


@given(st.lists(st.sampled_from(_PIECES) | st.text(max_size=3), max_size=12).map("".join))
def test_noise_never_crashes_the_reader_or_makes_up_an_item(text):
    try:
        proposals = parse_reply(text).proposals
    except ValueError:
        proposals = ()
    assert set(proposals) <= {PROPOSAL}
