"""What a search returns."""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from datetime import date as Day
from typing import Self

from memflush.audience import PRIVATE
from memflush.message import Role
from memflush.search.units import Candidate, Unit, titled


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
    relation: float = 0
    """It is one of two facts that speak of the same thing, and answer together."""
    situation: float = 0
    """It applies to requests such as this one. Only recall finds that."""
    judge: float = 0
    """A model that read it with the query found an answer in it."""
    history: float = 0
    """Taken over from its source or from what it replaced; negative if it is itself out of date."""

    @property
    def total(self) -> float:
        return sum(vars(self).values())

    def scaled(self, factor: float) -> "Score":
        return Score(*[factor * part for part in vars(self).values()])


PARTS = [field.name for field in fields(Score)]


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
    follows: str = ""
    """If it is the second fact of a chain, the reference of the first."""
    via: str = ""
    """The thing that both of them name."""
    outdated: str = ""
    """If some of it is history, why: dropped, held for review, edited, replaced, expired or closed."""
    is_excerpt: bool = False
    """Whether its message goes on, or began earlier. `expand` gives all of it."""
    is_doubtful: bool = False
    """Whether the search matched little of the query, and had no model to tell if that is chance."""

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
            is_excerpt=unit.is_excerpt,
        )

    @property
    def reference(self) -> str:
        """What `expand` takes."""
        return self.item or self.message or f"{self.path}:{self.line}"

    @property
    def day_said(self) -> Day | None:
        return Day.fromisoformat(self.date) if self.date else None

    @property
    def passage(self) -> str:
        return titled(self.text, "" if self.item else self.heading)

    def with_parts(self, **parts: float) -> Self:
        score = replace(self.parts, **parts)
        return replace(self, parts=score, score=round(score.total, 6))

    def related(self, score: float) -> Self:
        """With the score of a chain that it is part of."""
        return self.with_parts(relation=self.parts.relation + score - self.parts.total)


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
    said_by: str = ""
    """Its speaker's name, if the query has it."""
    start: Hit | None = None
    """The fact that leads to it. The two are judged, and chosen, as one."""
    start_is_known: bool = False
    """Whether the agent has that fact before it already."""
    tie: float = 0
    """From 0 to 1, how surely the two lead on from a thing that the query names."""

    @property
    def reading(self) -> str:
        """What a judge reads. "Yes, 8265" is an answer only beside its question."""
        lead = self.start.passage if self.start else self.question
        label = "" if not self.said_by or self.hit.text.startswith(self.said_by) else f"{self.said_by}:"
        return " ".join(filter(None, [lead, label, self.hit.passage, self.stands_for]))

    @property
    def hits(self) -> list[Hit]:
        """What to show for it, in reading order."""
        is_shown = self.start and not self.start_is_known
        return [self.start.related(self.hit.score), self.hit] if self.start and is_shown else [self.hit]


def is_in_long_reply(passage: Hit | Candidate) -> bool:
    return bool(passage.is_excerpt) and passage.speaker == Role.ASSISTANT


def distinct(hits: Iterable[Hit]) -> list[Hit]:
    """A fact may match by itself and be in several chains. It stays where it comes first."""
    first: dict[tuple[str, str, int, str], Hit] = {}
    for hit in hits:
        first.setdefault((hit.reference, hit.path, hit.line, hit.text), hit)
    return list(first.values())
