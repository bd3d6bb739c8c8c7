"""The conversations that the host's session-memory hook copies into notes, as far as a person said them.

Today's host writes each turn as a JSON string on one line. Older ones wrote it raw, envelopes and all.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import orjson

from memflush.language.phrases import is_greeting, substance_of
from memflush.message import Role
from memflush.text import clean, is_question, one_line, shorten
from memflush.transcripts.openclaw import host_text

_HEADER = re.compile(
    r"^# Session: (?P<day>\d{4}-\d\d-\d\d) \d\d:\d\d.*\n+"
    r"(?:- \*\*(?:Session Key|Session ID|Source|Reason)\*\*:.*\n*)+"
    r"(?:## Conversation Summary$\n*)?(?:> Transcript content was unavailable: .*)?",
    re.MULTILINE,
)
# In fenced code, `user: postgres` starts no turn. A fence that a turn left open ends with the next reply.
_TURN = re.compile(
    r"^```.*\n(?:(?!```|assistant: ).*\n)*+```$|^(?P<role>user|assistant):(?: |$)", re.MULTILINE
)
_QUOTED = re.compile(r'"(?:[^"\\\n]|\\.)*+"$', re.MULTILINE)
_HEADING = re.compile(r"^#{1,6} ", re.MULTILINE)
_GROUP_KEY = re.compile(r":(?:group|channel):")
_STATUS = re.compile(r"[^\w\s]{1,2} (?:New session started|Session reset|Compact(?:ed|ion)|Agent failed)\b")
_LONGEST_NAME = 40


@dataclass(frozen=True)
class DumpedTurn:
    line: int
    speaker: str
    text: str


@dataclass(frozen=True)
class Dump:
    turns: list[DumpedTurn]
    rest: str
    """All else that the note holds, each line in its place."""


@dataclass(frozen=True)
class _Record:
    role: str
    text: str
    line: int
    start: int
    end: int
    is_quoted: bool

    def turn(self, speaker: str, words: str) -> DumpedTurn:
        if self.is_quoted:
            return DumpedTurn(self.line, speaker, one_line(words))
        wrapping = self.text[: max(self.text.find(words.partition("\n")[0]), 0)]
        return DumpedTurn(self.line + wrapping.count("\n"), speaker, words)


def read_dump(note: str) -> Dump:
    """Of a note that is no dump and holds none, all is `rest`."""
    header = _HEADER.search(note)
    # The day stays, as a heading, for a file whose name does not tell it.
    note = _HEADER.sub(lambda found: f"# {found['day']}{_line_ends(found[0])}", note)
    records = list(_records(note, has_header=header is not None))
    if not header and len({record.role for record in records}) < 2:
        return Dump([], note)
    rest, at = [], 0
    for record in records:
        rest += [note[at : record.start], _line_ends(note[record.start : record.end])]
        at = record.end
    is_group = bool(header and _GROUP_KEY.search(header[0]))
    return Dump(list(_without_greetings(_spoken(records, is_group))), "".join([*rest, note[at:]]))


def _records(note: str, *, has_header: bool) -> Iterator[_Record]:
    labels = [found for found in _TURN.finditer(note) if found["role"]]
    line, at = 1, 0
    for label, following in pairwise([*labels, None]):
        assert label is not None
        line, at = line + note.count("\n", at, label.start()), label.start()
        end = following.start() if following else len(note)
        quoted = _QUOTED.match(note, label.end())
        if quoted and isinstance(text := _json(quoted[0]), str):
            yield _Record(label["role"], clean(text), line, at, quoted.end(), is_quoted=True)
            continue
        # A reply may have headings. Where a person pasted the turns, or wrote on below, they are the note's.
        if not (has_header and following) and (heading := _HEADING.search(note, label.end(), end)):
            end = heading.start()
        yield _Record(label["role"], note[label.end() : end], line, at, end, is_quoted=False)


def _spoken(records: list[_Record], is_group: bool) -> Iterator[DumpedTurn]:
    """Without what the host said in either role, and what was replied to its prompts."""
    passages = {each: host_text.passages(each.text) for each in records if each.role == Role.USER}
    senders = {passage.words.sender_id for found in passages.values() for passage in found} - {None}
    host_asked = False
    for record in records:
        if record not in passages:
            text = host_text.unwrap_assistant_text(record.text)
            if not (host_asked or _STATUS.match(text)):
                yield record.turn(record.role, text)
            continue
        typed = [each for each in passages[record] if not host_text.written_by_host(each.words.text)]
        host_asked = not typed
        for words in (each.words for each in typed if not each.is_doubtful):
            if not host_text.is_report(words.text):
                is_one_of_many = is_group or words.group or len(senders) > 1
                name = shorten(one_line(words.sender_name or "someone"), _LONGEST_NAME)
                yield record.turn(f"{record.role} ({name})" if is_one_of_many else record.role, words.text)


def _without_greetings(turns: Iterator[DumpedTurn]) -> Iterator[DumpedTurn]:
    """Nor bare JSON. A "Yes" stays if it answers something, and a person gets the benefit of any doubt."""
    is_awaited = False
    for turn in turns:
        if not turn.text or isinstance(_json(turn.text), dict | list):
            continue
        substance = substance_of(turn.text)
        is_idle = not substance if turn.speaker == Role.ASSISTANT else is_greeting(turn.text)
        if is_awaited or not is_idle:
            yield turn
        is_awaited = is_question(substance)


def _json(text: str) -> object:
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError:
        return None


def _line_ends(text: str) -> str:
    return "\n" * text.count("\n")
