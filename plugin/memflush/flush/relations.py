"""The relations that a model proposes for an item: reading them, and keeping those that were said."""

import re
from collections.abc import Iterable
from typing import Any

from memflush.flush.grounding import Vocabulary
from memflush.language.words import is_negation, words
from memflush.notes.relation import Relation
from memflush.notes.wording import statement_in
from memflush.text import clean, one_line

_MOST = 3
_LONGEST_PART = 40
"""The notes are loaded into the agent's context, markers and all."""


def read_relations(value: Any) -> list[str]:
    """In the form that the schema asks for, from any that models use. What is unreadable is left out."""
    entries = re.split(r"[;\n]", value) if isinstance(value, str) else value
    triples = map(_parts, entries if isinstance(entries, list) else [entries])
    return [" | ".join(parts) for parts in triples if len(parts) == len(Relation._fields)]


def supported(relations: Iterable[Relation], text: str, source: Vocabulary) -> tuple[Relation, ...]:
    """Those between things that both the item and its source name. A verb that nobody used is blanked."""
    item = Vocabulary([text])
    is_denial = any(map(is_negation, words(statement_in(text))))

    def is_named(thing: str) -> bool:
        said = words(thing)
        return bool(said) and all(item.has(word) and source.has(word) for word in said)

    def checked(relation: Relation) -> Relation:
        is_said = all(item.has(word) or source.has(word) for word in words(relation.verb))
        return relation if is_said else relation._replace(verb="")

    kept = (
        checked(relation)
        for relation in relations
        if max(map(len, relation)) <= _LONGEST_PART and words(relation.subject) != words(relation.object)
        if is_named(relation.subject) and is_named(relation.object)
        if any(map(is_negation, words(relation.verb))) == is_denial
    )
    return tuple(dict.fromkeys(kept))[:_MOST]


def _parts(entry: Any) -> list[str]:
    if isinstance(entry, dict):
        ends = ("subject", "object")
        verbs = [part for name, part in entry.items() if name not in ends]
        entry = [entry["subject"], *verbs, entry["object"]] if entry.keys() >= {*ends} else [*entry.values()]
    if isinstance(entry, list) and all(isinstance(part, str) for part in entry):
        entry = "|".join(entry)
    return [one_line(clean(part)) for part in entry.split("|")] if isinstance(entry, str) else []
