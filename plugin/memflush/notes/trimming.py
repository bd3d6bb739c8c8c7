"""Taking lines out of a note without leaving our own headings empty."""

import re
from collections.abc import Set

from memflush.notes.wording import WORDING

_OUR_SECTIONS = {f"### {name}" for wording in WORDING.values() for name in wording.sections.split("|")}
_HEADING = re.compile(r"(#{1,6}) ")


def without_lines(lines: list[str], gone: Set[int]) -> list[str]:
    """The headings of a block that loses its last item go with it."""
    gone = set(gone)
    for at in reversed(range(len(lines))):
        if lines[at] in _OUR_SECTIONS or (lines[at].startswith("## ") and "<!-- memflush:" in lines[at]):
            body = range(at + 1, _end_of_section(lines, at))
            if gone.intersection(body) and all(line in gone or not lines[line].strip() for line in body):
                gone.update([at, *body])
    kept = [line for at, line in enumerate(lines) if at not in gone]
    return kept[:-1] if len(lines) - 1 in gone and kept[-1:] == [""] else kept


def _end_of_section(lines: list[str], start: int) -> int:
    level = lines[start].index(" ")
    headings = ((at, _HEADING.match(lines[at])) for at in range(start + 1, len(lines)))
    return next((at for at, heading in headings if heading and len(heading[1]) <= level), len(lines))
