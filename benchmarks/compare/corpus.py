"""One conversation as files, cut in the ways that suit different search engines."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from pathlib import Path
from statistics import fmean

from benchmarks.recall_data import Conversation, letters
from memflush.language.terms import FUNCTION_WORDS

CHARACTERS_A_TOKEN = 4

_DATE_LINE = re.compile(r"^Said on \d+ \w+ \d{4}\.$")


class Layout(StrEnum):
    DAILY = "daily notes"
    UNDATED = "daily notes with undated names"
    THREE_TURNS = "three turns a file"
    ONE_TURN = "one turn a file"


@dataclass(frozen=True)
class Shelf:
    """What a search engine is given, and what it is asked."""

    files: dict[str, str]
    questions: list[str]

    def write(self, folder: Path) -> Path:
        folder.mkdir(parents=True)
        for name, text in self.files.items():
            (folder / name).write_text(text, "utf-8")
        return folder


def shelf_of(conversation: Conversation, layout: Layout) -> Shelf:
    questions = [question for question, _ in conversation.questions]
    if layout is Layout.DAILY:
        return Shelf(dict(conversation.notes), questions)
    texts = []
    for name, note in conversation.notes.items():
        day, turns = date.fromisoformat(Path(name).stem), note.splitlines()
        size = {Layout.UNDATED: len(turns), Layout.THREE_TURNS: 3, Layout.ONE_TURN: 1}[layout]
        for start in range(0, len(turns), size):
            texts.append("\n".join([f"Said on {day.day} {day:%B %Y}.", *turns[start : start + size], ""]))
    # OpenClaw lets a file fade with age only if its name is a date.
    return Shelf({f"n{number:04}.md": text for number, text in enumerate(texts)}, questions)


def without_stop_words(question: str) -> str:
    """For an engine that wants every word of a query in the text."""
    words = dict.fromkeys(re.findall(r"\w+", question.casefold()))
    return " ".join(word for word in words if word not in FUNCTION_WORDS) or question


def evidence_recall(hits: Iterable[str], evidence: Sequence[str], tokens: int) -> float:
    """The share of the evidence that stands whole in the first tokens. Dates that we added cost nothing."""
    lines = (line for hit in hits for line in hit.splitlines())
    shown = "\n".join(line for line in lines if line and not _DATE_LINE.match(line))
    visible = letters(shown[: CHARACTERS_A_TOKEN * tokens])
    return fmean(letters(turn) in visible for turn in evidence)
