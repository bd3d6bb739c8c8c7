"""An editor or a formatter may wrap one of our lines over several. An entry is such a line, whole."""

import re
from collections.abc import Iterable, Sequence
from functools import reduce

from memflush.text import CJK

BULLET = r"[ \t>]*(?:[-*+]|\d{1,9}[.)])[ \t]+"

_STARTS_ENTRY = re.compile(rf"(?:~~)?{BULLET}")
_STARTS_BLOCK = re.compile(
    r"[\s>]*(?:$|#{1,6}\s|```|~~~|[-*+]\s|1[.)]\s|<!-- (?:memflush|openclaw)[:-])|~~[-*+]\s|[<=>|]{7}"
)
_NUMBERED = re.compile(r"(?:~~)?[\s>]*\d+[.)]\s")
_OUR_END = re.compile(r"<!-- (?:[a-z_]+ [^<>]*-->[^<>^]*\^[a-z0-9]+|replacement [^<>]*-->|[0-9a-f]{4} -->)")
_WIDE = re.compile(f"[{CJK}\u3000-\u303f\uff00-\uffef]{{2}}")
_HIDDEN = re.compile(r"<!-- memflush:2 (?P<start>.+?)(?:\{(?P<marker> [^{}]* )\}(?P<end>[^{}]*))? -->\s*")


def entries_by_line(lines: Sequence[str]) -> dict[int, str]:
    """By the number of its first line, from 1. One of ours keeps its line breaks; any other line is one."""
    entries, start = {}, 0
    while start < len(lines):
        end = _end_of_entry(lines, start) if _STARTS_ENTRY.match(lines[start]) else start + 1
        entries[start + 1] = "\n".join(lines[start:end])
        start = end
    return entries


def entries_of(lines: Sequence[str]) -> list[str]:
    return list(entries_by_line(lines).values())


def lines_of(entries: Iterable[str]) -> list[str]:
    return [line for entry in entries for line in entry.split("\n")]


def unwrapped(entry: str) -> str:
    return reduce(_joined, entry.split("\n")) if "\n" in entry else revealed(entry)


def hidden(line: str) -> str:
    """As one comment, which no reader of Markdown shows. A line that would not come back stays as it is."""
    inside = line.replace("<!--", "{", 1).replace("-->", "}", 1)
    comment = f"<!-- memflush:2 {inside} -->"
    return comment if "-->" not in inside and revealed(comment) == line else line


def revealed(line: str) -> str:
    if not (parts := _HIDDEN.fullmatch(line)):
        return line
    return parts["start"] + (f"<!--{parts['marker']}-->{parts['end']}" if parts["marker"] else "")


def _end_of_entry(lines: Sequence[str], start: int) -> int:
    end = start + 1
    while end < len(lines) and _continues(lines[start], lines[end]):
        end += 1
    if end == start + 1 or not any("<!--" in line for line in lines[start:end]):
        return start + 1
    text = ""
    for at in range(start, end):
        text = _joined(text, lines[at])
        if ours := _OUR_END.search(text):
            # Words after our marker may have been wrapped too. A line under a bare marker is a remark.
            last = at + 1
            while text[ours.end() :].strip() and last < end and lines[last][0].isspace():
                last += 1
            return last
    return start + 1


def _continues(first: str, line: str) -> bool:
    """As in CommonMark, where a line such as "8080. Why: …" starts no list in the middle of a paragraph."""
    is_next_number = _NUMBERED.match(first) and _NUMBERED.match(line) and _indent(line) <= _indent(first)
    return not (is_next_number or _STARTS_BLOCK.match(line))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _joined(start: str, rest: str) -> str:
    start, rest = start.rstrip(), rest.lstrip("> \t") if start.lstrip().startswith(">") else rest.lstrip()
    return start + ("" if not start or _WIDE.fullmatch(start[-1] + rest[:1]) else " ") + rest
