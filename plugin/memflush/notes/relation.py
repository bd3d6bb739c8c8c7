"""What a model says that an item connects, and the one word in which that stands in the item's marker."""

import html
import re
from collections.abc import Callable, Iterable
from typing import NamedTuple
from urllib.parse import unquote_plus

from memflush.notes.markdown import percent_encoded
from memflush.text import clean, fingerprint, one_line

FIELD = re.compile(r" rel=(?P<seal>[0-9a-f]+):(?P<relations>[^\s<>]+)")


class Relation(NamedTuple):
    subject: str
    verb: str
    """May be empty."""
    object: str


def render_relations(relations: Iterable[Relation], text: str) -> str:
    """As in ` rel=3f0a:backend,written+in,Python`. The seal ties them to the item's text as it is now."""
    listed = ";".join(
        ",".join("+".join(map(percent_encoded, part.split())) for part in relation) for relation in relations
    )
    return f" rel={_seal(text)}:{listed}" if listed else ""


def relations_in(fields: str, text: str) -> tuple[Relation, ...]:
    """None once a person has changed the text, as they may have made it say the opposite."""
    field = FIELD.search(fields)
    return listed_in(field) if field and field["seal"] == _seal(text) else ()


def listed_in(field: re.Match[str]) -> tuple[Relation, ...]:
    # A file in a legacy code page holds character references for the letters that it lacks.
    entries = (entry.split(",") for entry in html.unescape(field["relations"]).split(";"))
    decoded = ([one_line(clean(unquote_plus(part))) for part in parts] for parts in entries)
    return tuple(Relation(*parts) for parts in decoded if len(parts) == len(Relation._fields))


def without_relations(line: str, has_phrase: Callable[[str], object]) -> str:
    """A line without its relations, stale ones too, if they hold the phrase."""
    field = FIELD.search(line)
    if field and any(has_phrase(" ".join(relation)) for relation in listed_in(field)):
        return line.replace(field[0], "")
    return line


def _seal(text: str) -> str:
    return fingerprint(one_line(clean(text)), size=2)
