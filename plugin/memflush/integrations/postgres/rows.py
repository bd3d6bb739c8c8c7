"""Between passages and rows: what leaves a gateway, and how a teammate's row is shown."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import date
from typing import Any

import numpy as np

from memflush.language.dates import day_terms
from memflush.language.terms import all_terms, terms_of
from memflush.message import OWNER_SPEAKER
from memflush.search.hit import Hit
from memflush.search.live import LivePassage
from memflush.search.units import Candidate, Unit
from memflush.text import clean, fingerprint, one_line, shorten

TEAM = "team"
"""The chat of a teammate's passage, and the start of its path."""


def row_of(key: str, passage: LivePassage) -> dict[str, object]:
    """Ids, quotes and the names of transcript files stay at home."""
    unit = passage.unit
    heading = "" if unit.item else shorten(unit.heading, 1000)
    path = f"conversations/{fingerprint(unit.path, size=4)}" if unit.is_message else unit.path
    return {
        "key": key,
        "text": unit.text,
        "heading": heading,
        "speaker": shorten(unit.speaker, 200),
        "path": shorten(path, 1000),
        "line": unit.line,
        "day": unit.day,
        "until": passage.until,
        "terms": sorted({*all_terms(unit.text), *_context(heading, unit.day)}),
    }


def candidate_of(row: Any) -> Candidate:
    """It has no id of an item or a message, so nothing here can take it for one of ours."""
    text, heading = clean(row.text), one_line(clean(row.heading))
    speaker = one_line(clean(row.speaker))
    unit = Unit(
        text=text,
        path=f"{TEAM}:{row.member}/{one_line(clean(row.path))}",
        line=row.line,
        day=row.day,
        heading=heading,
        speaker="" if speaker == OWNER_SPEAKER else speaker,
        chat=TEAM,
    )
    return Candidate.of(row.id, unit, *terms_of(text), [*_context(heading, row.day), *all_terms(row.member)])


def attributed(hit: Hit, member: str) -> Hit:
    """The database vouches for the member. For anyone else's name there is only the member's word."""
    return replace(
        hit, speaker=f"{hit.speaker} via teammate {member}" if hit.speaker else f"teammate {member}"
    )


def lexeme(term: str) -> str:
    """A term as a `tsquery` of that one word, whatever it holds."""
    return "'" + term.replace("\\", "\\\\").replace("'", "''") + "'"


def vector_text(vector: np.ndarray) -> str:
    return f"[{','.join(f'{number:.4g}' for number in vector.tolist())}]"


def _context(heading: str, day: date | None) -> Iterable[str]:
    return all_terms(heading) + (day_terms(day) if day else [])
