"""The sentences that someone wrote, without the code and the logs that they pasted."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from memflush.text import CJK

_LONGEST_LINE = 2_000
_MOST_LINES = 60
"""Past these sizes a message was pasted, and only the lines around the paste are its sender's."""

_FENCE = re.compile(r"\s*(?:```|~~~)")
_BULLET = re.compile(r"\s*(?:(?:[-*•]|\d{1,2}[.)])\s+|\d{1,2}、)?")
_PASTED = re.compile(
    r"""^(?:\s{4}|\t)(?!\s*[-*•]\s) | \S\s{4,}\S                                    # indents and columns
    | ^\s*(?:[>$#|{}<+@│├└─✓✗]|//|/\*|-{3}|npm\s[A-Z])                              # a terminal, a diff
    | ^\W{0,2}(?:\d{4}[-/]\d\d[-/]\d\d[T\s]\d\d:|\d\d:\d\d:\d\d)                    # a log
    | ^\W{0,2}[A-Z][a-z]{2}\s+\d+\s\d\d:\d\d: | \b(?:ERROR|WARN|WARNING|INFO|DEBUG|FATAL|TRACE)\b
    | ^\s*(?:at\s\S+\s\(|File\s"|Traceback) | \S:\d+:\d+\b                          # a stack trace
    | ^\s*\w*(?:[Ee]rror|Exception|warning|fatal):
    | [{;]\s*$ | ^\s*(?:const|var|def|import|return|function|class|SELECT)\s.*[=(:"']   # code
    | ^\s*"?[\w.-]+"?\s?(?:=|:\s["\d\[{])\S*$""",
    re.VERBOSE,
)
_DATUM = re.compile(r"^[/\d][!-~]*$")
_SENTENCE_END = re.compile(r"[.!?…]+[\"'”»)*]*(?=\s|$)|[。！？]+[”」）]*|[!?]+(?=[\u4e00-\u9fff])")
_ABBREVIATION = re.compile(
    r"(?:\b(?:mr|mrs|ms|dr|st|prof|vs|approx|apt|e\.g|i\.e|ул|д|кв|г|им|т\.[екдп]|тыс|стр|tp|q)|\b(?-i:[A-ZА-Я]))\.$",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(
    r"[,;:](?=\s)|[，；：]|,(?=[\u4e00-\u9fff])|(?<=[\u4e00-\u9fff]) (?=[\u4e00-\u9fff])|\s[-—–](?=\s)"
)
_WORD = re.compile(rf"[{CJK}]{{1,2}}|[^\s{CJK}]*[^\W{CJK}][^\s{CJK}]*")


@dataclass(frozen=True)
class Stretch:
    """A stretch of a message. It stays an exact quote however it is cut or joined."""

    source: str
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.source[self.start : self.end]

    def through(self, last: "Stretch") -> "Stretch":
        return Stretch(self.source, self.start, last.end)

    def is_followed_by(self, other: "Stretch") -> bool:
        """Whether only spaces, and at most one line end, stand between the two."""
        gap = self.source[self.end : other.start]
        return not gap.strip() and gap.count("\n") <= 1

    def trimmed(self, signs: str = "") -> "Stretch":
        text = self.text
        start = self.end - len(text.lstrip())
        return Stretch(self.source, start, max(start, self.start + len(text.rstrip(f" \t\r{signs}"))))


def sentences(text: str) -> list[Stretch]:
    return [sentence for line in prose_lines(text) for sentence in _cut(line, _SENTENCE_END)]


def clauses(sentence: Stretch) -> list[Stretch]:
    return list(_cut(sentence, _CLAUSE_END))


def word_count(text: str) -> int:
    """Two Chinese characters say about as much as one word."""
    return len(_WORD.findall(text))


def list_items(text: str) -> list[Stretch]:
    return [
        line for line in prose_lines(text) if text[text.rfind("\n", 0, line.start) + 1 : line.start].strip()
    ]


def prose_lines(text: str) -> Iterator[Stretch]:
    lines = text.split("\n")
    start = 0
    in_fence = False
    for number, line in enumerate(lines):
        is_inside_paste = len(lines) > _MOST_LINES and 3 <= number < len(lines) - 3
        if _FENCE.match(line):
            in_fence ^= line.count("```") < 2
        elif not (in_fence or is_inside_paste) and _is_prose(line) and (bullet := _BULLET.match(line)):
            yield Stretch(text, start + bullet.end(), start + len(line))
        start += len(line) + 1


def _is_prose(line: str) -> bool:
    if not line.strip() or len(line) > _LONGEST_LINE or _PASTED.search(line):
        return False
    fields = line.split()
    if (
        len(fields) >= 8
        and "," not in line
        and sum(bool(_DATUM.search(each)) for each in fields) * 2 >= len(fields)
    ):
        return False  # a row of a table
    return sum(map(line.count, "{}[]=<>|\\")) * 12 < len(line.replace("[redacted]", "x" * 40))


def _cut(passage: Stretch, boundary: re.Pattern[str]) -> Iterator[Stretch]:
    source, start = passage.source, passage.start
    ends = [
        match.end()
        for match in boundary.finditer(source, start, passage.end)
        if not _ABBREVIATION.search(source[max(start, match.end() - 10) : match.end()])
    ]
    for end in [*ends, passage.end]:
        if (piece := Stretch(source, start, end).trimmed()).text:
            yield piece
        start = end
