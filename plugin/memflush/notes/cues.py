"""Cues: requests to which an item would apply, as a model imagined them. Nobody said them, so none is shown.

One JSON line for each item: `{"v": 1, "id": "k7m2qa3x", "when": ["order the snacks"]}`.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

import orjson

from memflush.notes.write import rewrite

VERSION = 1

Cues = Mapping[str, Sequence[str]]
"""By the item's id."""


def parse_cues(lines: Iterable[str]) -> dict[str, list[str]]:
    """A line that is none of ours is passed over. Of two for one item, the later holds."""
    return dict(filter(None, map(_entry, lines)))


def store_cues(path: Path, cues: Cues) -> None:
    """In place of any that these items had, so doing it twice does no harm."""
    added = [_line(id_, when) for id_, when in cues.items() if when]
    if added:
        rewrite(path, lambda lines: [*_without(lines, lambda id_, _: bool(cues.get(id_))), *added])


def remove_cues(path: Path, is_unwanted: Callable[[str, Sequence[str]], bool]) -> None:
    """`is_unwanted` gets an item's id and its cues."""
    rewrite(path, lambda lines: _without(lines, is_unwanted))


def _without(lines: list[str], is_unwanted: Callable[[str, Sequence[str]], bool]) -> list[str]:
    return [line for line in lines if not ((entry := _entry(line)) and is_unwanted(*entry))]


def _line(id_: str, when: Sequence[str]) -> str:
    return orjson.dumps({"v": VERSION, "id": id_, "when": when}).decode()


def _entry(line: str) -> tuple[str, list[str]] | None:
    try:
        record = orjson.loads(line)
    except orjson.JSONDecodeError:
        return None
    match record:
        case {"id": str(id_), "when": list(when)}:
            return id_, [cue for cue in when if isinstance(cue, str)]
    return None
