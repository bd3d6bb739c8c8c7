"""What a conversation said later about a good match.

"Make it 168, we lose money at 128" shares no word with a question about free shipping, but it shares a rare
one with the message that it corrects. Notes say what replaces what. Between messages this is the only trace.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from memflush.search.hit import Score
from memflush.search.query import subject_words
from memflush.search.ranking import Candidate, Ranked, best_first
from memflush.transcripts.message import Role

REACH = 60
"""How many passages after a match are read."""

_ANCHORS = 3
_SHARE = 0.85
_RAREST = 5
"""A word ties two messages if no more of the candidates hold it."""


def anchors_in(ranked: Sequence[Ranked]) -> list[Ranked]:
    return [entry for entry in ranked[:_ANCHORS] if entry.candidate.unit.is_message]


def with_afterwords(ranked: Sequence[Ranked], pool: Sequence[Candidate]) -> list[Ranked]:
    """For each of the best messages, the later one that is most like it moves up behind it."""
    by_id = {entry.candidate.id: entry for entry in ranked}
    for anchor in anchors_in(ranked):
        if later := _afterword(anchor.candidate, pool):
            score = by_id.get(later.id, Ranked(later, Score())).score
            if (gain := _SHARE * anchor.score.total - score.total) > 0:
                by_id[later.id] = Ranked(later, replace(score, afterword=score.afterword + gain))
    return best_first(by_id.values())


def _afterword(anchor: Candidate, pool: Sequence[Candidate]) -> Candidate | None:
    """Only a person changes their mind, and the next turns are neighbours already."""
    words = subject_words(anchor.unit.text)
    counts = Counter(word for candidate in pool for word in words.intersection(candidate.terms))
    rare = {word: math.log(len(pool) / count) for word, count in counts.items() if count <= _RAREST}
    ties = [
        (sum(rare[word] for word in shared), candidate.place, candidate)
        for candidate in pool
        if candidate.thread == anchor.thread and candidate.place > anchor.place + 2
        if candidate.unit.speaker != Role.ASSISTANT and (shared := rare.keys() & candidate.terms)
    ]
    return max(ties, key=lambda tie: tie[:2])[2] if ties else None
