"""Transcript files as people have them give the result of the clean one."""

import gzip
import json
import unicodedata

import pytest
import zstandard
from hypothesis import given, settings
from hypothesis import strategies as st

from memflush.errors import InputError
from memflush.transcripts.openclaw import jsonl
from memflush.transcripts.openclaw.records import MAX_RECORD_BYTES
from tests.builders import Transcript
from tests.desk import Desk

SAID = ["We decided on phở for café day.", "We decided on 数据库."]
CHAT = Transcript().turn(SAID[0]).compaction().turn(SAID[1])
CLEAN = CHAT.text()


def rewritten(change):
    return "".join(
        json.dumps(change(json.loads(json.dumps(record)))) + "\n" for record in CHAT.records
    ).encode()


def version_3(record):
    message = record.get("message", {})
    if message.pop("__openclaw", None):
        message["content"] = [{"type": "text", "text": message["content"]}]
    return record | ({"version": 3} if "version" in record else {})


def old_layout(record):
    record = version_3(record)
    for name in ("version", "parentId") if record["type"] == "session" else ("id", "parentId"):
        record.pop(name, None)
    if record.pop("firstKeptEntryId", None):
        record["firstKeptEntryIndex"] = 2
    return record


def enveloped(envelope):
    return rewritten(version_3).replace(b"We decided", f"{envelope} We decided".encode())


SPELLINGS = {
    "crlf": CLEAN.replace("\n", "\r\n").encode(),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 without a mark": CLEAN.encode("utf-16-be"),
    "nfd": unicodedata.normalize("NFD", CLEAN).encode(),
    "gzip": gzip.compress(CLEAN.encode()),
    "zstd": zstandard.compress(CLEAN.encode()),
    "no final newline": CLEAN.rstrip().encode(),
    "blank lines": CLEAN.replace("\n", "\n\n").encode(),
    "records on one line": CLEAN.replace("\n", "", 4).encode(),
    "stray bytes": b"\x00\x1b[?2004l\xff" + CLEAN.encode(),
    "last line being written": CLEAN.encode() + b'{"type": "message", "id": "x", "mess',
    "version 3": rewritten(version_3),
    "old layout": rewritten(old_layout),
    "time envelope": enveloped("[Tue 2026-03-03 11:26 EST]"),
    "channel envelope": enveloped("[Telegram Mai id:7 +16s 2026-03-03 11:26 EST]"),
    "half an emoji": CLEAN.replace("Noted.", "Noted \\ud83d").encode(),
    "end of text": CLEAN.replace("Noted.", "<|endoftext|>").encode(),
    "long line": CLEAN.replace("Noted.", "Noted at length. " * 8_000, 1).encode(),
    "other entries": (CLEAN + '{"type": "model_change"}\n{"type": "custom", "data": [1]}\n').encode(),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_another_spelling_gives_the_clean_result(desk, spelling):
    path = desk.folder / "my séance (1).jsonl"
    path.write_bytes(SPELLINGS[spelling])
    report = desk.memory.replay(path)

    assert desk.texts() == SAID
    assert list(dict.fromkeys(result.reason for result in report.flushes)) == ["compaction", "end"]
    assert "id:7" not in desk.model.prompts[0]


def test_a_broken_line_is_counted_and_named_and_the_rest_is_read(desk, caplog):
    lines = CLEAN.splitlines(keepends=True)
    path = desk.folder / "broken.jsonl"
    path.write_text("".join([*lines[:2], '{"type": "mess\n', *lines[2:]]), "utf-8")

    assert desk.memory.replay(path).broken_lines == 1
    assert "broken.jsonl:3" in caplog.text
    assert desk.texts() == SAID


def test_a_shell_command_and_a_branch_are_shown_for_what_they_are(desk):
    chat = Transcript().turn("We decided on tea.")
    chat.add(
        "message", message={"role": "bashExecution", "command": "uname", "output": "Linux", "exitCode": 0}
    )
    chat.turn("We decided on jam.")
    chat.user("We decided on honey.").records[-1]["parentId"] = chat.records[3]["id"]
    desk.replay(chat)

    assert (
        "$ uname Linux\n(The user went back to an earlier point.)\n[user] We decided on honey"
        in desk.model.prompts[0]
    )


@pytest.mark.parametrize(
    "content", [b"", b"# Notes\n", b'{"a": 1}\n', b"[1, 2]", b"\x89PNG\r\n\x1a\n\x00", b"\x1f\x8b!"]
)
def test_a_file_that_is_no_transcript_is_refused_by_name(desk, content):
    path = desk.folder / "other.jsonl"
    path.write_bytes(content)

    with pytest.raises(InputError, match=r"other\.jsonl"):
        desk.memory.replay(path)


@pytest.mark.parametrize(
    ("excess", "limit"),
    [(b"x" * (MAX_RECORD_BYTES + 1), "32 MiB"), (b'{"a":' + b"[" * 100_000, "levels")],
    ids=["long", "deep"],
)
def test_a_line_past_a_limit_is_refused_and_the_rest_is_kept(desk, excess, limit):
    path = desk.folder / "excess.jsonl"
    path.write_bytes(CLEAN.encode() + excess + b"\n")

    with pytest.raises(InputError, match=rf"excess\.jsonl:7: .*{limit}"):
        desk.memory.replay(path)
    assert desk.texts() == SAID


def test_an_archive_that_unpacks_past_the_limit_is_refused(desk, monkeypatch):
    monkeypatch.setattr(jsonl, "MAX_DECOMPRESSED_BYTES", 1 << 20)
    path = desk.folder / "bomb.jsonl.zst"
    path.write_bytes(zstandard.compress(CLEAN.encode() + b"\n" * (3 << 20)))

    with pytest.raises(InputError, match="unpacks to more than"):
        desk.memory.index(path)


def journalled(desk):
    return [(message.key, message.text, message.line) for message in desk.store.reports.all_messages()]


@settings(max_examples=15)
@given(cuts=st.lists(st.integers(len(CLEAN.partition("\n")[0]), len(CLEAN.encode())), max_size=6))
def test_a_file_read_as_it_grows_gives_what_it_gives_whole(tmp_path_factory, cuts):
    results = []
    for lengths in ([None], [*sorted(cuts), None]):
        desk = Desk(tmp_path_factory.mktemp("growing"))
        for length in lengths:
            (desk.folder / "t.jsonl").write_bytes(CLEAN.encode()[:length])
            assert desk.memory.index(desk.folder / "t.jsonl").broken_lines == 0
        results.append(journalled(desk))
        desk.close()

    assert results[0] == results[1]


NAMES = (
    "type id parentId timestamp message role content text usage totalTokens __openclaw senderId senderName "
    "transport channel provenance kind toolCallId toolName arguments name summary firstKeptEntryId model"
)
WORDS = (
    "message compaction reset user assistant toolResult toolCall text bashExecution 9999-12-31T23:59:59-23:00"
)
VALUES = st.recursive(
    st.none()
    | st.integers()
    | st.floats()
    | st.text(st.characters())
    | st.sampled_from([*WORDS.split(), "\ud83d"]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(NAMES.split()), inner, max_size=5)
    ),
    max_leaves=12,
)


@settings(max_examples=120)
@given(
    record=st.sampled_from(CHAT.records[1:]),
    name=st.sampled_from(NAMES.split()),
    value=VALUES,
    noise=st.binary(),
)
def test_no_record_however_odd_stops_the_reader(tmp_path_factory, record, name, value, noise):
    odd = [record | {name: value}, record | {"message": record.get("message", {}) | {name: value}}]
    desk = Desk(tmp_path_factory.mktemp("fuzz"))
    header, _, rest = CLEAN.encode().partition(b"\n")
    lines = [header, *(json.dumps(record).encode() for record in odd), noise, rest]
    (desk.folder / "t.jsonl").write_bytes(b"\n".join(lines))
    desk.memory.replay(desk.folder / "t.jsonl")

    assert set(SAID) <= {message.text for message in desk.store.reports.all_messages()}
    desk.close()
