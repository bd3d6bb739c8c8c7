"""What the model reads: dialogue whole, tool activity and pastes in brief. And how a range is split."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, tzinfo
from itertools import groupby

from memflush.audience import PRIVATE
from memflush.message import OWNER_SPEAKER, Message, Role
from memflush.text import one_line, shorten
from memflush.tokens import estimate_tokens

CALL_LENGTH = 70
RESULT_LENGTH = 160
RESULTS_PER_TURN = 2
"""Of a turn's successful results only the last are shown: the earlier ones led up to them."""
REPORT_LENGTH = 2_000
EARLIER_LENGTH = 1_200
SMALLEST_PIECE = 2_000
LONGEST_WHOLE = 200_000
"""In characters: more than three hours of speech. A longer message is a paste, such as a log."""
PASTE_END = 6_000
"""About this much is shown of each end of a paste, where the person's own words usually stand."""
GAP = " … "

_LONG_PATH = re.compile(r"(?<![\w:/])(?:/[^\s/]+){3,}(?=(?:/[^\s/]+){2}(?:\s|$))")
_LEADING_CD = re.compile(r"(?<= )cd \S+ && ")
_FAILURE = re.compile(r"(?im)^.{0,200}\b(?:error|failed|fatal|exception|denied|not found)\b.*")
_FILE_TOOLS = ("tool read", "tool write", "tool edit", "tool apply_patch")


def digest(messages: Sequence[Message], zone: tzinfo) -> str:
    lines: list[str] = []
    day: date | None = None
    for message, shown in _shown(messages):
        if shown and (said := message.at.astimezone(zone).date()) != day:
            day = said
            lines.append(f"({day:%A} {day})")
        lines += shown
    return "\n".join(lines)


def abridge(text: str) -> str:
    if len(text) <= LONGEST_WHOLE:
        return text
    start, end = text[: 2 * PASTE_END], text[-2 * PASTE_END :]
    start, end = start[: _sentence_end_near_middle(start)], end[_sentence_end_near_middle(end) :]
    left_out = len(text) - len(start) - len(end)
    return f"{start}\n[… {left_out:,} characters of a long paste are left out here …]\n{end}"


def abridged(messages: Sequence[Message]) -> list[Message]:
    return [replace(message, text=abridge(message.text)) for message in messages]


def earlier_part(messages: Sequence[Message]) -> list[Message]:
    """The end of what came before a range, so that "ok do that" can be understood."""
    kept: list[Message] = []
    room = EARLIER_LENGTH
    for message in reversed(messages):
        if room < 80:
            break
        text = message.text
        if len(text) > room:
            text = f"{text[: room // 2].rpartition(' ')[0] or text[: room // 2]}{GAP}{text[-room // 2 :]}"
        kept.insert(0, replace(message, text=text, calls=(), rewinds=False))
        room -= len(text)
    return kept


def pack(messages: Sequence[Message], budget: int) -> list[list[Message]]:
    """Ranges of about `budget` tokens, cut between turns where that is possible, with pastes abridged."""
    ranges: list[list[Message]] = [[]]
    used = 0
    for turn in _turns(abridged(messages)):
        cost = size(turn)
        if ranges[-1] and used + cost > budget:
            ranges.append([])
            used = 0
        ranges[-1] += turn
        used += cost
    return [part for part in ranges if part]


def halve(messages: Sequence[Message]) -> tuple[list[Message], list[Message]]:
    """Of two or more messages. The cut is between turns, if there are several."""
    turns = list(_turns(messages))
    middle = sum(map(len, turns[: len(turns) // 2])) or len(messages) // 2
    return list(messages[:middle]), list(messages[middle:])


def middle_of(message: Message) -> int | None:
    """Where to cut its text in two, if that would make a request smaller."""
    if len(message.text) < SMALLEST_PIECE or message.role not in (Role.USER, Role.ASSISTANT):
        return None
    return _sentence_end_near_middle(message.text)


def piece_of(message: Message, start: int, end: int) -> Message:
    return replace(
        message,
        text=message.text[start:end],
        rewinds=message.rewinds and start == 0,
        calls=message.calls if end == len(message.text) else (),
    )


def size(messages: Sequence[Message]) -> int:
    return sum(estimate_tokens(line) + 1 for _, lines in _shown(messages) for line in lines)


def _turns(messages: Sequence[Message]) -> Iterator[list[Message]]:
    turn: list[Message] = []
    for message in messages:
        if turn and message.role is Role.USER:
            yield turn
            turn = []
        turn.append(message)
    if turn:
        yield turn


def _shown(messages: Sequence[Message]) -> Iterator[tuple[Message, list[str]]]:
    for turn in _turns(messages):
        results = [m for m in turn if m.role is Role.TOOL and m.text and m.speaker not in _FILE_TOOLS]
        last_results = {message.key for message in results[-RESULTS_PER_TURN:]}
        seen: set[str] = set()
        for message in turn:
            activity = [f"> {_call(call)}" for call in message.calls]
            if message.role is Role.TOOL and (message.is_error or message.key in last_results):
                activity.append(f"< {_result(message)}")
            # In a shared chat, tools may have read what nobody there was told.
            fresh = [line for line, _ in groupby(activity) if line not in seen and message.chat == PRIVATE]
            seen.update(fresh)
            yield message, _spoken(message) + fresh


def _spoken(message: Message) -> list[str]:
    if message.role is Role.TOOL or not message.text:
        return []
    label, text = message.role.value, message.text
    if message.role is Role.REPORT:
        if message.chat != PRIVATE:
            return []
        label, text = "report of another agent", shorten(text, REPORT_LENGTH)
    elif message.role is Role.USER and message.speaker != OWNER_SPEAKER:
        label = f"guest {re.sub(r'[][]', '', message.speaker)}"
    # Only our own lines start with these signs, so no text can pass for another speaker.
    line = f"[{label}] " + re.sub(r"\n(?=[\[(<>])", "\n ", text)
    return ["(The user went back to an earlier point.)", line] if message.rewinds else [line]


def _call(call: str) -> str:
    return shorten(_LONG_PATH.sub("…", _LEADING_CD.sub("", call)), CALL_LENGTH)


def _result(message: Message) -> str:
    failure = _FAILURE.search(message.text) if message.is_error else None
    excerpt = shorten(one_line(failure[0] if failure else message.text), RESULT_LENGTH)
    return f"failed: {excerpt}" if message.is_error else excerpt


def _sentence_end_near_middle(text: str) -> int:
    low, high = len(text) // 4, 3 * len(text) // 4
    for pattern in (r"\n\n", r"[.!?]\s|[。！？]", r"\n", r"\s"):
        if ends := [match.end() for match in re.compile(pattern).finditer(text, low, high)]:
            return min(ends, key=lambda end: abs(end - len(text) // 2))
    return len(text) // 2
