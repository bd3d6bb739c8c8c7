"""A transcript as lines of JSON records, however they are stored, and reading those in batches."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Set
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from itertools import islice

import orjson

from memflush.message import Boundary, Entry, Session
from memflush.transcripts.openclaw.events import Interpreter, Turn
from memflush.transcripts.openclaw.tree import Branching, Tail, branching_of
from memflush.transcripts.source import Batch, Json, Problem

MAX_RECORD_BYTES = 32 * 1024 * 1024
MAX_NESTING = 1024

_RECORD_START = re.compile(r'\{\s*"type"\s*:\s*"(?:session|message|compaction|reset)"')
_MAX_RESTARTS = 16
_BATCH_LINES = 200
_BATCH_BYTES = 4 * 1024 * 1024
_WHITESPACE = re.compile(r"[\s\ufeff\x00]*")


@dataclass(frozen=True)
class Line:
    """One line of a file, or one row of the host's store."""

    number: int
    size: int
    records: list[Json]
    cursor: Json
    """Where to go on after this line."""
    problem: str | None = None
    over_limit: bool = False


class Records(ABC):
    """A `Source` of OpenClaw's records. A subclass says only how they are stored."""

    name: str

    def read(self, cursor: Json, session: Session, owners: Set[str], now: datetime) -> Iterator[Batch]:
        interpreter = Interpreter(session, self.name, owners, now)
        branching = self._branching_after(cursor)
        if branching.moves:
            cursor = {}  # any earlier message may have left the active path, or come back to it
        turn, tail = Turn(**cursor.get("turn", {})), Tail(cursor.get("tail", []))
        remaining = self.lines(cursor.get("at", {}))
        while lines := _next_batch(remaining):
            events, problems, turn = _interpret(lines, interpreter, turn, branching)
            for record in _records_in(lines):
                tail.is_left_by(record)
            place = lines[-1].cursor
            after = {"at": place, "turn": asdict(turn), "tail": tail.ids}
            yield Batch(events, problems, after, *self.progress(place))

    def ends_at(self, cursor: Json) -> bool:
        return self.is_last(cursor.get("at", {}))

    def _branching_after(self, cursor: Json) -> Branching:
        """It looks ahead, so that a replay never flushes what is taken back further down.

        Only a change of branch makes it read what lies before the cursor.
        """
        tail = Tail(cursor.get("tail", []))
        if any(map(tail.is_left_by, _records_in(self.lines(cursor.get("at", {}))))):
            return branching_of(_records_in(self.lines({})))
        return Branching()

    @abstractmethod
    def lines(self, cursor: Json) -> Iterator[Line]:
        """The lines after a line's cursor; all of them if the transcript was rewritten since."""

    @abstractmethod
    def is_last(self, cursor: Json) -> bool: ...

    @abstractmethod
    def progress(self, cursor: Json) -> tuple[int, int]:
        """How much lies before a line's cursor, and how much there is."""


def parse_line(data: bytes, number: int, cursor: Json) -> Line:
    """Every record that can be read from a line. A crash can leave two on one, or half of one."""
    try:
        record = orjson.loads(data)
        if isinstance(record, dict):
            return Line(number, len(data), [record], cursor)
    except orjson.JSONDecodeError:
        pass  # the slower parser accepts half an emoji, and can stop in the middle of a line

    text = data.decode("utf-8", "replace")
    decoder = json.JSONDecoder(strict=False)
    records: list[Json] = []
    problem = None
    at = restarts = 0
    while restarts < _MAX_RESTARTS and (at := _skip_space(text, at)) < len(text):
        try:
            record, end = decoder.raw_decode(text, at)
        except RecursionError:
            what = f"is nested deeper than the limit of about {MAX_NESTING} levels"
            return Line(number, len(data), records, cursor, what, over_limit=True)
        except ValueError:
            record = None
        if isinstance(record, dict):
            records.append(record)
            at = end
            continue
        problem = "is not a JSON record"
        restarts += 1
        restart = _RECORD_START.search(text, at + 1)
        at = restart.start() if restart else len(text)
    return Line(number, len(data), records, cursor, problem)


def oversized(number: int, size: int, cursor: Json) -> Line:
    what = f"is longer than the limit of {MAX_RECORD_BYTES >> 20} MiB"
    return Line(number, size, [], cursor, what, over_limit=True)


def _skip_space(text: str, at: int) -> int:
    space = _WHITESPACE.match(text, at)
    return space.end() if space else at


def _records_in(lines: Iterable[Line]) -> Iterator[Json]:
    return (record for line in lines for record in line.records)


def _next_batch(lines: Iterator[Line]) -> list[Line]:
    batch: list[Line] = []
    size = 0
    for line in islice(lines, _BATCH_LINES):
        batch.append(line)
        size += line.size
        if size > _BATCH_BYTES:
            break
    return batch


def _interpret(
    lines: list[Line], interpreter: Interpreter, turn: Turn, branching: Branching
) -> tuple[list[Entry | Boundary], list[Problem], Turn]:
    events: list[Entry | Boundary] = []
    problems: list[Problem] = []
    for line in lines:
        if line.problem:
            problems.append(Problem(interpreter.source, line.number, line.problem, line.over_limit))
        for record in line.records:
            try:
                found, turn = interpreter.read(record, line.number, line.size // len(line.records), turn)
            except (ValueError, RecursionError) as error:
                problems.append(Problem(interpreter.source, line.number, str(error)))
                continue
            taken_back = str(record.get("id")) in branching.taken_back
            for event in found:
                if isinstance(event, Entry) and branching.moves:
                    events.append(replace(event, taken_back=taken_back, moves=branching.moves))
                elif not taken_back:
                    events.append(event)
    return events, problems, turn
