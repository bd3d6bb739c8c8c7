"""A unit that a search has read, and may yet show."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from datetime import date
from functools import cached_property
from typing import Any, Self

from memflush.search.units import Traits, Unit


@dataclass(eq=False)
class Candidate(Traits):
    """A row of the index as it is stored. Of the hundreds that a search reads, it unpacks a few.

    Nothing changes it. It is not frozen only because a frozen one is slower to make.
    """

    id: int
    thread: str
    place: int
    length: int
    spaced_terms: str
    spaced_context: str
    day: str | None
    text: str
    path: str
    line: int
    heading: str
    speaker: str
    chat: str
    agent: str | None
    item: str | None
    message: str | None

    @classmethod
    def of(
        cls, id_: int, unit: Unit, running: Sequence[str], further: Sequence[str], context: Iterable[str] = ()
    ) -> Self:
        """For a unit from another back end, whose thread is its file."""
        terms = " ".join([*running, *further])
        values: dict[str, Any] = vars(unit) | {"day": unit.day and unit.day.isoformat()}
        return cls(id_, unit.path, unit.line, len(running), terms, " ".join(context), **values)

    @cached_property
    def unit(self) -> Unit:
        day = date.fromisoformat(self.day) if self.day else None
        return Unit(
            self.text,
            self.path,
            self.line,
            day,
            self.heading,
            self.speaker,
            self.chat,
            self.agent,
            self.item,
            self.message,
        )

    @cached_property
    def all_terms(self) -> frozenset[str]:
        """Of its text, and of its headings, file name, speaker and day."""
        return frozenset(f"{self.spaced_terms} {self.spaced_context}".split())

    @property
    def terms(self) -> list[str]:
        """Of its text. The first `length` are in reading order, and other forms follow."""
        return self.spaced_terms.split()


COLUMNS = ", ".join(f"units.{field.name.removeprefix('spaced_')}" for field in fields(Candidate))
"""What to select, to make candidates of the rows."""
