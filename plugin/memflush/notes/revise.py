"""Changing the lines of one item, where they stand and only if they still are what was seen."""

import re
from collections.abc import Sequence, Set
from functools import partial
from pathlib import Path

from memflush.errors import MemflushError
from memflush.notes.format import WORDING, Block, places_of, render_block
from memflush.notes.line import ItemLine
from memflush.notes.wrapping import entries_of, hidden, lines_of, revealed, unwrapped
from memflush.notes.write import Change, amend, append_block, writing

_OUR_SECTIONS = {f"### {name}" for wording in WORDING.values() for name in wording.sections.split("|")}
_COUNT = re.compile(r"(?<= items=)\d+")
_HEADING = re.compile(r"(#{1,6}) ")


class StaleLineError(MemflushError):
    """Somebody has changed the line since it was read."""


def revise(path: Path, change: Change) -> None:
    """Like `amend`, for a change that works on entries."""
    amend(path, on_entries(change))


def on_entries(change: Change) -> Change:
    return lambda lines: lines_of(_tucked_away(change(list(map(revealed, entries_of(lines))))))


def swap(path: Path, item_id: str, seen: Sequence[str], new: Sequence[str]) -> None:
    """One new entry for each of the item's in the file, or none to remove them."""

    def change(entries: list[str]) -> list[str]:
        places = places_of(item_id, entries)
        found = [entries[at] for at in places]
        if found == list(new):
            return entries
        if found != list(seen):
            raise StaleLineError(
                f"The item {item_id} has just been changed in {path}, and stays as it is there."
            )
        if not new:
            return without_lines(entries, set(places))
        swapped = dict(zip(places, new, strict=True))
        return [swapped.get(at, entry) for at, entry in enumerate(entries)]

    revise(path, change)


def move_in(path: Path, block: Block) -> None:
    """Add a block of one item whose lines are written already. Doing it twice does no harm."""
    revise(path, partial(_joined, block))
    with writing(path):
        append_block(path, block)
    revise(path, lambda entries: entries)  # what arrives may be dropped


def _joined(block: Block, entries: list[str]) -> list[str]:
    item_id = block.items[0].id
    if not (places := places_of(item_id, entries)):
        return _with_block(entries, render_block(block)) or entries
    there = {line.seal for at in places if (line := ItemLine.of(entries[at]))}
    arriving = entries_of(block.lines[item_id].split("\n"))
    added = [entry for entry in arriving if (line := ItemLine.of(entry)) and line.seal not in there]
    return [*entries[: places[-1] + 1], *added, *entries[places[-1] + 1 :]]


def _tucked_away(entries: list[str]) -> list[str]:
    """Our headings over nothing but dropped items are hidden with those. The markers must stay."""
    bare = (at for at, entry in enumerate(entries) if "~~" in entry and _is_bare(entry))
    spent, unseen = set(bare), set[int]()
    for start in (at for at, entry in enumerate(entries) if spent and is_our_block(entry)):
        sections = [
            at for at in range(start, _end_of_section(entries, start)) if entries[at] in _OUR_SECTIONS
        ]
        for heading in [*sections, start]:
            body = {at for at in range(heading + 1, _end_of_section(entries, heading)) if entries[at].strip()}
            if body and body <= spent | unseen:
                unseen |= {heading, *body}
    return [hidden(unwrapped(entry)) if at in unseen else entry for at, entry in enumerate(entries)]


def _is_bare(entry: str) -> bool:
    line = ItemLine.of(entry)
    return line is not None and line.is_bare


def is_our_block(line: str) -> bool:
    return line.startswith("## ") and "<!-- memflush:" in line


def without_lines(lines: list[str], gone: Set[int]) -> list[str]:
    """The headings of a block that loses its last item go with it."""
    gone = set(gone)
    for at in reversed(range(len(lines))):
        if lines[at] in _OUR_SECTIONS or is_our_block(lines[at]):
            body = range(at + 1, _end_of_section(lines, at))
            if gone.intersection(body) and all(line in gone or not lines[line].strip() for line in body):
                gone.update([at, *body])
    kept = [line for at, line in enumerate(lines) if at not in gone]
    return kept[:-1] if len(lines) - 1 in gone and kept[-1:] == [""] else kept


def _with_block(lines: list[str], block: list[str]) -> list[str] | None:
    """The note with a one-item block merged into an earlier block of the same title and session, if any."""
    heading, _, section, item = block
    matches = [at for at, line in enumerate(lines) if _identity(line) == _identity(heading)]
    if not matches:
        return None
    start, end = matches[-1], _end_of_section(lines, matches[-1])
    if section in lines[start:end]:
        end, added = _end_of_section(lines, lines.index(section, start)), [item]
    else:
        added = ["", section, item]
    while not lines[end - 1].strip():
        end -= 1
    counted = _COUNT.sub(lambda count: str(int(count[0]) + 1), lines[start])
    return [*lines[:start], counted, *lines[start + 1 : end], *added, *lines[end:]]


def _identity(heading: str) -> str:
    return _COUNT.sub("", heading.partition(" · ")[2]) if heading.startswith("## ") else ""


def _end_of_section(lines: list[str], start: int) -> int:
    level = lines[start].index(" ")
    headings = ((at, _HEADING.match(lines[at])) for at in range(start + 1, len(lines)))
    return next((at for at, heading in headings if heading and len(heading[1]) <= level), len(lines))
