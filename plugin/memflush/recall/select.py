"""From the candidates to the few that help, or to none."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from memflush.language.phrases import is_chatter
from memflush.recall.gate import Gate
from memflush.recall.judges import Judge
from memflush.search import weights
from memflush.search.hit import Found, Hit
from memflush.search.ranking.fusion import with_margin
from memflush.search.workers import Deadline

_ONE_QUESTION = re.compile(r"(?:(?![.!?]\s)[^\n。！？]){1,120}[?？]")


@dataclass(frozen=True)
class Assessment:
    found: Found
    margin: float

    @property
    def passed(self) -> bool:
        return self.margin >= 0

    @property
    def hit(self) -> Hit:
        return with_margin(self.found, self.margin).hit

    @property
    def hits(self) -> list[Hit]:
        return with_margin(self.found, self.margin).hits


def worth_judging(candidates: Sequence[Found]) -> list[Found]:
    """Models overrate "ok" and "sounds good", which fit anything, and an old value fits all too well."""
    return [found for found in candidates if not (found.is_outdated or _is_filler(found))]


def _is_filler(found: Found) -> bool:
    """Also a turn that only asks. It matches the same question best of all, and does not answer it."""
    is_turn = bool(found.hit.speaker) and not found.hit.item
    return is_turn and (is_chatter(found.reading) or _ONE_QUESTION.fullmatch(found.hit.text) is not None)


def judged(
    judge: Judge, gate: Gate, candidates: Sequence[Found], most: int, deadline: Deadline
) -> Iterator[Assessment]:
    """The likeliest first and a few at a time, so that whoever stops listening has the best of it."""
    passed = 0
    for start in range(0, len(candidates), judge.batch_size):
        if deadline.has_passed or (start >= weights.ALWAYS_JUDGED and passed >= most):
            return
        batch = candidates[start : start + judge.batch_size]
        for assessment in map(Assessment, batch, judge.margins(gate, batch, deadline)):
            passed += assessment.passed
            yield assessment


def chosen(assessments: Sequence[Assessment], most: int) -> list[Assessment]:
    """None, unless one has passed. Words that stand in two places count once, and a chain is never cut."""
    if not any(assessment.passed for assessment in assessments):
        return []
    near = sorted(
        (each for each in assessments if each.margin >= -weights.NEAR_MISS), key=_worth, reverse=True
    )
    taken: list[Assessment] = []
    said: set[str] = set()
    for assessment in near:
        found = assessment.found
        says = {(hit.passage if found.start else found.reading).casefold() for hit in found.hits}
        is_close = _worth(assessment) >= weights.BRIEF_SHARE_OF_BEST * near[0].hit.score
        if is_close and len(said) < len(said | says) <= most:
            taken.append(assessment)
            said |= says
    return taken


def _worth(assessment: Assessment) -> float:
    return assessment.hit.score + weights.BRIEF_FOR_A_CHAIN * assessment.found.tie
