"""A neighbourhood as a Mermaid flowchart, which Obsidian and GitHub draw."""

import re

from memflush.search.relations.neighbourhood import Neighbourhood


def mermaid(found: Neighbourhood) -> str:
    """A fenced block. The nodes have ids of our own, so the user's words are only ever labels."""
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
