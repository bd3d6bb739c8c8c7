"""From the candidates to the few that help, or to none."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from heapq import nlargest
from statistics import median_low

from memflush.language.phrases import substance_of
from memflush.recall.gate import Gate
from memflush.recall.judges import Judge
from memflush.search import weights
from memflush.search.hit import Found, Hit
from memflush.search.ranking.fusion import with_margin
from memflush.search.ranking.restatements import restatements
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
    """Models overrate "ok" and "sounds good", which fit anything, and an old value fits all too well.

    Further wordings of a fact go last, or the judge would stop before it came to any other.
    """
    kept = [found for found in candidates if not (found.is_outdated or _is_filler(found))]
    facts = restatements(found.hit for found in kept)
    further = {hit for fact in facts for hit in fact[weights.MOST_WORDINGS :]}
    return sorted(kept, key=lambda found: found.hit in further)


def _is_filler(found: Found) -> bool:
    """Also a turn that only asks. It matches the same question best of all, and does not answer it."""
    return _is_turn(found.hit) and (not _substance(found) or bool(_ONE_QUESTION.fullmatch(found.hit.text)))


def _greets_and_asks(found: Found) -> bool:
    """Such a turn is judged, as its passing shows that the subject came up, but it is not worth quoting."""
    return _is_turn(found.hit) and bool(_ONE_QUESTION.fullmatch(_substance(found)))


def _substance(turn: Found) -> str:
    """In answer to something, even "Sure!" counts."""
    said = turn.hit.text.removeprefix(f"{turn.hit.speaker}:").strip()
    return said if substance_of(turn.question) else substance_of(said)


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
    """None, unless one has passed. A fact counts once, however it is worded, and a chain is never cut."""
    if not any(assessment.passed for assessment in assessments):
        return []
    facts = restatements(hit for each in assessments for hit in each.found.hits)
    fact_of = {hit: number for number, fact in enumerate(facts) for hit in fact}
    taken: list[Assessment] = []
    said: dict[str, int | str] = {}
    for assessment in _offered(assessments, facts):
        found = assessment.found
        if _greets_and_asks(found):
            continue
        texts = {hit: (hit.passage if found.start else found.reading).casefold() for hit in found.hits}
        says = {text: fact_of.get(hit, text) for hit, text in texts.items()}
        is_news = not {*says.values()} <= {*said.values()}
        is_circular = len({*says.values()}) < len(says)
        wordings = max(Counter((said | says).values()).values())
        if is_news and not is_circular and wordings <= weights.MOST_WORDINGS and len(said | says) <= most:
            taken.append(assessment)
            said |= says
    return taken


def first_few(assessments: Sequence[Assessment], most: int) -> list[Assessment]:
    """As many as make `most` lines. A chain counts as its two facts."""
    taken: list[Assessment] = []
    for each in assessments:
        if len({hit.text for other in [*taken, each] for hit in other.hits}) <= most:
            taken.append(each)
    return taken


def _offered(assessments: Sequence[Assessment], facts: Sequence[Sequence[Hit]]) -> list[Assessment]:
    """In the order in which they get room."""
    near = sorted(
        (each for each in assessments if each.margin >= -weights.NEAR_MISS), key=_worth, reverse=True
    )
    best, *others = near
    # Of many wordings one echoes the prompt by chance, and would set a bar that no other fact can meet.
    wordings = next((fact for fact in facts if best.found.hit in fact), [best.found.hit])
    usual = median_low(each.hit.score for each in near if each.found.hit in wordings)
    close = [each for each in others if _worth(each) >= weights.BRIEF_SHARE_OF_BEST * usual]
    repeats = {hit for fact in facts for hit in fact[1:]}
    return [
        best,
        *_latest_of_a_series([each for each in assessments if each.found.hit not in repeats]),
        *close,
    ]


def _latest_of_a_series(assessments: Sequence[Assessment]) -> list[Assessment]:
    """If notes of many days pass, the latest on their subject get room, even if they fit less well."""
    notes = [
        each
        for each in assessments
        if each.found.hit.date and not (each.found.start or _is_turn(each.found.hit))
    ]
    if len({each.found.hit.date for each in notes if each.passed}) < weights.SERIES_DAYS:
        return []
    near = (
        each
        for each in notes
        if each.passed
        or (each.margin >= -weights.LATEST_MISS and each.found.coverage >= weights.LATEST_COVERAGE)
    )
    return nlargest(weights.LATEST_SHOWN, near, key=lambda each: (each.found.hit.date, each.margin))


def _is_turn(hit: Hit) -> bool:
    return bool(hit.speaker) and not hit.item


def _worth(assessment: Assessment) -> float:
    return assessment.hit.score + weights.BRIEF_FOR_A_CHAIN * assessment.found.tie
