"""Taking items out of a note and putting them in, so that our headings are neither empty nor doubled."""

import re
from collections.abc import Set

from memflush.notes.wording import WORDING

_OUR_SECTIONS = {f"### {name}" for wording in WORDING.values() for name in wording.sections.split("|")}
_COUNT = re.compile(r"(?<= items=)\d+")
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


def with_block(lines: list[str], block: list[str]) -> list[str] | None:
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
