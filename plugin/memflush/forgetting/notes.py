"""What one act of forgetting leaves of a note."""

import re
from collections.abc import Iterator

from memflush.journal.oblivion import GAP, Oblivion
from memflush.notes.format import ids_in, marked_in
from memflush.notes.relation import without_relations
from memflush.notes.revise import without_lines
from memflush.notes.wrapping import unwrapped
from memflush.transcripts import read_dump

_OUR_MARKS = re.compile(r"<!-- (?:memflush:|replacement |[0-9a-f]{4} ).*?-->")
_NOTHING_ELSE = re.compile(rf"(?:\s*\d+[.)])?(?:{re.escape(GAP)}|[\W_])*")


def changes(entries: list[str], oblivion: Oblivion) -> Iterator[tuple[int, str | None]]:
    """The index of each entry that changes, and what is left of it. A person's line keeps its other words."""
    if not entries:
        return
    # Our markers are not the user's text, though a phrase such as "decision" is in them.
    lines = list(map(unwrapped, entries))
    parts = [_split(line) for line in lines]
    text = "\n".join(words for words, _ in parts)
    left = oblivion.without_phrases(text).split("\n")
    # What the host has copied from a conversation loses what a message would.
    for at, prose in enumerate(read_dump(text).rest.split("\n")):
        if not prose.strip() and left[at]:
            left[at] = oblivion.without_words(left[at])
    for at, (line, (words, marker), rest) in enumerate(zip(lines, parts, left, strict=True)):
        if marker and not oblivion.items.isdisjoint(ids_in(line)):
            yield at, None
        elif rest != words:
            yield at, None if marked_in(line) or _NOTHING_ELSE.fullmatch(rest) else rest + marker
        elif marker and (bare := without_relations(line, oblivion.phrases_in)) != line:
            yield at, bare


def left_of(oblivion: Oblivion, lines: list[str]) -> list[str]:
    changed = dict(changes(lines, oblivion))
    cut = [changed.get(at) or line for at, line in enumerate(lines)]
    return without_lines(cut, {at for at, left in changed.items() if left is None})


def _split(line: str) -> tuple[str, str]:
    """The words of a line, and what it has of ours."""
    if "<!--" not in line:
        return line, ""
    if item := marked_in(line):
        return item.wording, item.id
    if not (ours := _OUR_MARKS.search(line)):
        return line, ""
    return ("", line) if line.startswith("## ") else (line[: ours.start()] + line[ours.end() :], ours[0])
