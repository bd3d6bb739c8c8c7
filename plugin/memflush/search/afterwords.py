"""What a conversation said later about a good match.

"Make it 168, we lose money at 128" shares no word with a question about free shipping, but it shares a rare
one with the message that it corrects. Notes say what replaces what. Between messages this is the only trace.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from heapq import merge
from itertools import islice

from memflush.language.terms import subject_words
from memflush.message import Role
from memflush.search.candidate import Candidate
from memflush.search.pool import Ranked, Ranking

REACH = 60
"""How many passages after a match are read."""

_ANCHORS = 3
_SHARE = 0.85
_RAREST = 5
"""A word ties two messages if no more of the candidates hold it."""


def anchors_in(ranking: Ranking) -> list[Ranked]:
    return [entry for entry in islice(ranking, _ANCHORS) if entry.candidate.is_message]


def with_afterwords(
    ranking: Ranking, anchors: Sequence[Ranked], read: Sequence[Candidate]
) -> Iterator[Ranked]:
    """For each of the best messages, the later one that is most like it moves up behind it."""
    subjects = [subject_words(anchor.candidate.text) for anchor in anchors]
    wanted = {word for words in subjects for word in words}
    held = {candidate: wanted.intersection(candidate.terms) for candidate in read}
    moved: dict[int, Ranked] = {}
    for anchor, words in zip(anchors, subjects, strict=True):
        if later := _afterword(anchor.candidate, {each: words & theirs for each, theirs in held.items()}):
            score = moved[later.id].score if later.id in moved else ranking.score_of(later)
            if (gain := _SHARE * anchor.score.total - score.total) > 0:
                moved[later.id] = Ranked(later, replace(score, afterword=score.afterword + gain))
    others = (entry for entry in ranking if entry.candidate.id not in moved)
    return merge(others, *([entry] for entry in moved.values()), key=lambda e: e.standing, reverse=True)


def _afterword(anchor: Candidate, shared: dict[Candidate, set[str]]) -> Candidate | None:
    """`shared` has the anchor's words that each candidate holds.

    Only a person changes their mind, and the next turns are neighbours already.
    """
    counts = Counter(word for words in shared.values() for word in words)
    rare = {word: math.log(len(shared) / count) for word, count in counts.items() if count <= _RAREST}
    ties = [
        (math.fsum(rare[word] for word in telling), candidate.place, candidate)
        for candidate, words in shared.items()
        if candidate.thread == anchor.thread and candidate.place > anchor.place + 2
        if candidate.speaker != Role.ASSISTANT and (telling := rare.keys() & words)
    ]
    return max(ties, key=lambda tie: tie[:2])[2] if ties else None
