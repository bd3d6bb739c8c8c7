"""Which candidates were said by someone whom the query names."""

import re
from collections import Counter

from memflush.language.phrases import is_small_talk
from memflush.language.terms import all_terms
from memflush.message import OWNER_SPEAKER, Role
from memflush.search import weights
from memflush.search.query import Query
from memflush.search.ranking.pool import Pool

_SENTENCE_END = re.compile(r"[.!?\n]")
_LISTENER = {OWNER_SPEAKER: str(Role.ASSISTANT), str(Role.ASSISTANT): OWNER_SPEAKER}


def named_speakers(query: Query, pool: Pool) -> dict[int, str]:
    """By the id of each such candidate, the name.

    A private chat stores roles and no names. There, a name is known from "Ana: …" or "Thanks, Ana!".
    """
    keywords = set(query.keywords)
    names = {speaker: speaker for speaker in pool.speakers if keywords.intersection(all_terms(speaker))}
    signed: dict[int, str] = {}
    for name in query.names:
        if ids := [each.id for each in pool.candidates if each.is_turn and each.text.startswith(f"{name}:")]:
            signed |= dict.fromkeys(ids, name)
        elif bearer := _bearer_of(name, pool):
            names[bearer] = name
    return {each.id: names[each.speaker] for each in pool.candidates if each.speaker in names} | signed


def _bearer_of(name: str, pool: Pool) -> str | None:
    """Whoever is called so time and again. A name that is mostly spoken of is a third person's."""
    turns = [each for each in pool.candidates if name in each.text and each.is_message]
    callers = Counter(each.speaker for each in turns if _calls(each.text, name))
    for caller, times in callers.most_common(1):
        if times >= max(weights.FEWEST_CALLS, len(turns) / 2):
            return _LISTENER.get(caller)
    return None


def _calls(text: str, name: str) -> bool:
    """As in "Hi Ana" or "Well done, Ana". In "Redis, Postgres, MySQL" nobody is called."""
    splits = (sentence.partition(name) for sentence in _SENTENCE_END.split(text) if name in sentence)
    return any(
        is_small_talk(before) or (before.endswith(", ") and not after)
        for before, _, after in splits
        if not after or after.startswith(",")
    )
