"""What an extractor offers for the notes. Nothing in it is trusted until it is checked."""

from dataclasses import dataclass
from datetime import date

from memflush.notes.item import Kind
from memflush.notes.relation import Relation


@dataclass(frozen=True)
class Proposal:
    kind: Kind
    text: str
    quote: str
    why: str = ""
    owner: str = ""
    until: date | None = None
    replaces: str = ""
    relations: tuple[Relation, ...] = ()
    project: str = ""
    cues: tuple[str, ...] = ()
    due: date | None = None
