"""The rule lane: what applies to an order, though nobody asks for it.

No cross-encoder has a say here. Trained on questions, they find an order and its rule unrelated.
"""

from collections.abc import Callable, Iterator, Sequence
from datetime import date

from memflush.notes.item import RULES
from memflush.recall.select import Assessment
from memflush.search import weights
from memflush.search.hit import Found, Hit, Score
from memflush.search.index.gists import Gist
from memflush.search.matcher import Closeness


def applying(
    close: Sequence[Closeness], today: date, leave_out: Callable[[Hit], bool]
) -> Iterator[Assessment]:
    for each in close:
        gist = each.gist
        margin = each.margin - (0 if _is_rule(gist) else weights.LIKENESS_OF_NO_RULE)
        hit = Hit.of(gist.unit, Score(situation=margin))
        if margin >= 0 and (gist.entry is None or gist.entry.holds(today)) and not leave_out(hit):
            yield Assessment(Found(hit), 0)


def _is_rule(gist: Gist) -> bool:
    return gist.entry is None or gist.entry.item.kind in RULES or bool(gist.cues)


def in_turns(answers: Sequence[Assessment], rules: Sequence[Assessment], most: int) -> list[Assessment]:
    """The two lanes' scores cannot be compared, so they take turns. A chain counts as its two facts."""
    said = {hit.text.casefold() for answer in answers for hit in answer.hits}
    further = []
    for rule in sorted(rules, key=lambda rule: rule.hit.score, reverse=True):
        if (text := rule.hit.text.casefold()) not in said:
            further.append(rule)
            said.add(text)
    places = sorted([*enumerate(answers), *enumerate(further)], key=lambda place: place[0])
    taken: list[Assessment] = []
    for _, each in places:
        if len({hit.text for chosen in [*taken, each] for hit in chosen.hits}) <= most:
            taken.append(each)
    return taken
