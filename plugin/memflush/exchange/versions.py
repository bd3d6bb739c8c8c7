"""What to make of two versions of a note: the workspace's, and a backup's. Each is a list of entries."""

from collections.abc import Mapping, Sequence
from enum import StrEnum

from memflush.notes.format import marked_in
from memflush.notes.revise import is_our_block, without_lines
from memflush.notes.wrapping import unwrapped


class Kinship(StrEnum):
    MISSING = "missing"
    """The workspace has no such note, or an empty one."""
    CONTAINED = "contained"
    """The workspace's has every line of the backup's."""
    APART = "apart"
    """Both have items, and none in common, as when two machines have written on the same day."""
    DIFFERENT = "different"


def kinship(ours: Sequence[str], theirs: Sequence[str]) -> Kinship:
    remaining = map(unwrapped, ours)
    if all(line in remaining for line in _telling(theirs)):
        return Kinship.CONTAINED
    if not _telling(ours):
        return Kinship.MISSING
    our_ids, their_ids = own_ids(ours), own_ids(theirs)
    return Kinship.APART if our_ids and their_ids and our_ids.isdisjoint(their_ids) else Kinship.DIFFERENT


def joined(ours: list[str], theirs: list[str]) -> list[str]:
    """Under one title, with the one first that began earlier in the day."""
    first, second = sorted([theirs, ours], key=lambda lines: next(filter(is_our_block, lines), ""))
    return [*first, *(second[1:] if second[0] == first[0] else ["", *second])]


def without_moved(theirs: list[str], homes: Mapping[str, Sequence[str]]) -> list[str]:
    """Without the items that are in other notes now, their `homes`, as after an approval or `tidy`."""
    moved = {at: homes[id_] for at, line in enumerate(theirs) if (id_ := own_id(line)) and id_ in homes}
    if not moved:
        return theirs
    left = without_lines(theirs, moved.keys())
    went_along = {unwrapped(line) for home in moved.values() for line in home}
    return [] if went_along.issuperset(_telling(left)) else left


def own_id(entry: str) -> str | None:
    return line.id if "<!--" in entry and (line := marked_in(entry)) else None


def own_ids(lines: Sequence[str]) -> set[str]:
    return set(filter(None, map(own_id, lines)))


def _telling(lines: Sequence[str]) -> list[str]:
    """A block's heading counts its items, so it changes when one is added."""
    return [line for line in map(unwrapped, lines) if line.strip() and not is_our_block(line)]
