"""What the notes connect to one thing, and to the things that are connected to it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from memflush.notes.relation import Relation
from memflush.search import weights
from memflush.search.entities import ASIDE, Entity, named, prose_of
from memflush.search.hit import Hit, Score
from memflush.search.index.read import Graph, Statement
from memflush.text import one_line

_LONGEST_VERB = 30


@dataclass(frozen=True)
class Edge:
    subject: str
    verb: str
    """Empty if the two are only named together."""
    object: str
    hop: int
    source: Hit


@dataclass(frozen=True)
class Neighbourhood:
    name: str
    edges: list[Edge] = field(default_factory=list)
    """Nearest first, then newest first. A thing has one spelling in all of them."""
    hubs: list[str] = field(default_factory=list)
    """The things that have more edges than are shown."""


def neighbourhood(graph: Graph, name: str, hops: int) -> Neighbourhood:
    found = Neighbourhood(name)
    spellings: dict[tuple[str, ...], str] = {}
    seen: set[tuple[int, Relation]] = set()
    frontier = [named(name)]
    for hop in range(1, hops + 1):
        most, known = weights.GRAPH_STATEMENTS if hop == 1 else weights.GRAPH_HUB, set(spellings)
        for thing in frontier:
            statements = graph.naming(thing, most + 1)
            if len(statements) > most:
                found.hubs.append(thing.name)
                statements = statements[:most] if hop == 1 else []
            for statement in statements:
                for relation in _around(thing, statement):
                    if (statement.candidate.id, relation) not in seen:
                        seen.add((statement.candidate.id, relation))
                        subject, object_ = (spellings.setdefault(named(e).words, e) for e in relation[::2])
                        source = Hit.of(statement.candidate.unit, Score())
                        found.edges.append(Edge(subject, relation.verb, object_, hop, source))
        known |= {thing.words for thing in frontier}
        frontier = [named(spelling) for words, spelling in spellings.items() if words not in known]
    return found


def _around(thing: Entity, statement: Statement) -> list[Relation]:
    """What a model gave for the thing, or else what the wording suggests."""

    def touches(relation: Relation) -> bool:
        return _is_part(thing, named(relation.subject)) or _is_part(thing, named(relation.object))

    given = list(filter(touches, statement.relations))
    return given or list(filter(touches, _guessed(statement, thing)))


def _guessed(statement: Statement, wanted: Entity) -> Iterator[Relation]:
    """From the first thing of a statement to each of the others, and from its title to all of them."""
    prose = prose_of(statement.candidate.unit.text)
    things = [
        entity
        for entity in Statement(statement.candidate).entities
        if entity != statement.title and (entity.standing > ASIDE or _is_part(wanted, entity))
    ]
    for thing in things[1:]:
        between = one_line(prose[things[0].start + len(things[0].name) : thing.start].strip("[]*`,:—– "))
        verb = between.removesuffix(" the").removesuffix(" an").removesuffix(" a")
        if thing.words != things[0].words:
            yield Relation(things[0].name, verb if len(verb) <= _LONGEST_VERB else "", thing.name)
    if (title := statement.title) and all(thing.words != title.words for thing in things):
        yield from (Relation(title.name, "", thing.name) for thing in things)


def _is_part(part: Entity, whole: Entity) -> bool:
    size = len(part.words)
    return any(whole.words[at : at + size] == part.words for at in range(len(whole.words)))


def mermaid(found: Neighbourhood) -> str:
    """A flowchart, which Obsidian and GitHub draw. The user's words are only ever labels, never ids."""
    names = dict.fromkeys(name for edge in found.edges for name in (edge.subject, edge.object))
    ids = {name: f"n{number}" for number, name in enumerate(names or [found.name])}
    nodes = [f"{id_}[{_label(name)}]" for name, id_ in ids.items()]
    arrows = dict.fromkeys(
        f"{ids[edge.subject]} {f'-->|{_label(edge.verb)}|' if edge.verb else '---'} {ids[edge.object]}"
        for edge in found.edges
    )
    return "\n".join(["```mermaid", "flowchart LR", *(f"  {line}" for line in [*nodes, *arrows]), "```"])


def _label(text: str) -> str:
    """Mermaid reads HTML, Markdown, maths and icons in a label, so every sign is written as its code."""
    return '"' + re.sub(r"[^\w ]|_", lambda sign: f"#{ord(sign[0])};", text) + '"'
