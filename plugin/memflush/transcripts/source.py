"""A transcript as a stream of JSON records that can be taken up where it was left."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Protocol

import orjson

from memflush.message import Session

MAX_RECORD_BYTES = 32 * 1024 * 1024
MAX_NESTING = 1024

_RECORD_START = re.compile(r'\{\s*"type"\s*:\s*"(?:session|message|compaction|reset)"')
_MAX_RESTARTS = 16
_WHITESPACE = re.compile(r"[\s\ufeff\x00]*")

Json = dict[str, Any]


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


@dataclass(frozen=True)
class Problem:
    source: str
    line: int
    what: str
    over_limit: bool = False

    def __str__(self) -> str:
        return f"{self.source}:{self.line}: {self.what}" if self.line else self.what


class Source(Protocol):
    name: str
    """For people, and as the path of a search hit."""
    short_name: str
    id: str
    """Under which its cursor is kept."""

    @property
    def session(self) -> Session: ...

    def lines(self, cursor: Json) -> Iterator[Line]:
        """The lines after the cursor; all of them if the transcript was rewritten since."""

    def ends_at(self, cursor: Json) -> bool:
        """Whether there seems to be nothing after the cursor. It reads no line."""

    def progress(self, cursor: Json) -> tuple[int, int]:
        """How much lies before the cursor, and how much there is."""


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
