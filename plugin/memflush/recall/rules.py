"""The rule lane: what applies to an order, though nobody asks for it.

No cross-encoder has a say here. Trained on questions, they find an order and its rule unrelated.
"""

from collections.abc import Callable, Iterator, Sequence
from datetime import date

from memflush.notes.item import RULES
from memflush.recall.select import Assessment
from memflush.search.hit import Found, Hit, Score
from memflush.search.index.gists import Gist
from memflush.search.matcher import Closeness
from memflush.search.ranking.restatements import restatements


def applying(
    close: Sequence[Closeness], today: date, leave_out: Callable[[Hit], bool]
) -> Iterator[Assessment]:
    """A prompt in the words of a replaced item gets the one that holds today."""
    for each in close:
        heir = each.heir
        hit = Hit.of(heir.unit, Score(situation=each.likeness - 1))
        if _is_rule(each.gist) and (heir.entry is None or heir.entry.holds(today)) and not leave_out(hit):
            yield Assessment(Found(hit), 0)


def _is_rule(gist: Gist) -> bool:
    """What the user has changed their mind on counts, whatever its kind: an agent would get it wrong."""
    entry = gist.entry
    return (
        entry is None or entry.item.kind in RULES or bool(gist.cues or entry.successor or entry.item.replaces)
    )


def in_turns(
    answers: Sequence[Assessment], rules: Sequence[Assessment], seen: Sequence[Hit]
) -> list[Assessment]:
    """The two lanes' scores cannot be compared, so they take turns. `seen` has every candidate."""
    fact_of = {hit.text: fact[0].text for fact in restatements(seen) for hit in fact}
    said = {fact_of.get(hit.text, hit.text).casefold() for answer in answers for hit in answer.hits}
    further = []
    for rule in sorted(rules, key=lambda rule: rule.hit.score, reverse=True):
        if (text := fact_of.get(rule.hit.text, rule.hit.text).casefold()) not in said:
            further.append(rule)
            said.add(text)
    return [each for _, each in sorted([*enumerate(answers), *enumerate(further)], key=lambda at: at[0])]
