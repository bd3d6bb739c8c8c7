"""What a search returns."""

from dataclasses import dataclass

from memflush.audience import PRIVATE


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
    history: float = 0
    """Taken over from its source or from what it replaced; negative if it is itself out of date."""

    @property
    def total(self) -> float:
        return sum(vars(self).values())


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
