"""What a search returns."""

from dataclasses import dataclass
from typing import Self

from memflush.audience import PRIVATE
from memflush.search.units import Unit, titled


@dataclass(frozen=True)
class Score:
    """Why a passage ranks where it does. The parts add up to its score."""

    words: float = 0
    """The query's words in the passage."""
    phrases: float = 0
    """Those that also stand next to each other, as in the query."""
    heading: float = 0
    """Further words in its headings and file name."""
    neighbours: float = 0
    """Words in the passages just before and after it."""
    surroundings: float = 0
    """Words anywhere in its file or session."""
    date: float = 0
    """It is from a time that the query names."""
    speaker: float = 0
    """It was said by someone whom the query names."""
    meaning: float = 0
    """Its vector, and those around it, are close to that of the query."""
    afterword: float = 0
    """It comes back, later in the conversation, to the rare words of a better match."""
    judge: float = 0
    """A model that read it with the query found an answer in it."""
    history: float = 0
    """Taken over from its source or from what it replaced; negative if it is itself out of date."""

    @property
    def total(self) -> float:
        return sum(vars(self).values())

    def scaled(self, factor: float) -> "Score":
        return Score(*[factor * part for part in vars(self).values()])


@dataclass(frozen=True)
class Hit:
    text: str
    path: str
    """A note's path from the workspace, or the source of a message."""
    line: int
    date: str | None
    score: float
    heading: str = ""
    speaker: str = ""
    chat: str = PRIVATE
    item: str | None = None
    """The id of the item, if the passage is one."""
    message: str | None = None
    """The key of the message that the passage is from, or that the item rests on."""
    parts: Score = Score()
    notice: str = ""
    """What the search had to do without, and why."""

    @classmethod
    def of(cls, unit: Unit, score: Score) -> Self:
        return cls(
            text=unit.text,
            path=unit.path,
            line=unit.line,
            date=unit.day.isoformat() if unit.day else None,
            score=round(score.total, 6),
            heading=unit.heading,
            speaker=unit.speaker,
            chat=unit.chat,
            item=unit.item,
            message=unit.message,
            parts=score,
        )

    @property
    def reference(self) -> str:
        """What `expand` takes."""
        return self.item or self.message or f"{self.path}:{self.line}"


@dataclass(frozen=True)
class Found:
    """A hit, with what a judge needs to know of it."""

    hit: Hit
    coverage: float = 0
    """The share of the query's words that it holds, rare ones counting more."""
    question: str = ""
    """What was asked in the turn before it."""
    stands_for: str = ""
    """The text that matched, if that is its source or what it replaced."""
    is_outdated: bool = False

    @property
    def reading(self) -> str:
        """What a judge reads. "Yes, 8265" is an answer only beside its question."""
        text = titled(self.hit.text, "" if self.hit.item else self.hit.heading)
        return " ".join(filter(None, [self.question, text, self.stands_for]))
