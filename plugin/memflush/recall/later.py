"""A later item that may disagree with one in the brief, though no model has said that it replaces it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date

from memflush.language import stance
from memflush.recall.select import Assessment
from memflush.search import weights
from memflush.search.hit import Found, Hit, Score
from memflush.search.matcher import Matcher
from memflush.search.ranking.restatements import differ_in_substance
from memflush.search.units import IndexedItem


def later_words(
    hits: Iterable[Hit], matcher: Matcher, today: date, leave_out: Callable[[Hit], bool]
) -> dict[str, Hit]:
    """By the earlier item's id."""
    found = {}
    for entry in filter(None, (matcher.entry(hit.item) for hit in hits if hit.item)):
        later = _later_word(entry, matcher, today)
        if later and not leave_out(hit := _hit(later)):
            found[entry.item.id] = hit
    return found


def _later_word(entry: IndexedItem, matcher: Matcher, today: date) -> IndexedItem | None:
    old = entry.item

    def may_disagree(other: IndexedItem, likeness: float) -> bool:
        new = other.item
        return (
            (new.chat, new.agent) == (old.chat, old.agent)
            and new.day > old.day
            and other.holds(today)
            and new.id not in old.despite
            and new.shares_project_with(old.project)
            and (
                stance.tells_of_change(new.text)
                or (likeness >= weights.LIKENESS_OF_A_TWIN and differ_in_substance(_hit(entry), _hit(other)))
            )
        )

    return next(iter(matcher.alike(entry, may_disagree, 1, weights.LIKENESS_OF_A_LATER_WORD)), None)


def _hit(entry: IndexedItem) -> Hit:
    return Hit.of(entry.unit, Score())


def newest_first(taken: Sequence[Assessment], later: Mapping[str, Hit]) -> list[Assessment]:
    """Each later word just before its earlier one. `brief.quoted` leaves out what comes twice."""
    ordered = []
    for each in taken:
        if hit := later.get(each.found.hit.item or ""):
            ordered.append(Assessment(Found(hit), 0))
        ordered.append(each)
    return ordered
