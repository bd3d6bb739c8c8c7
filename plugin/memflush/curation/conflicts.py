"""Items that say the same, and items that may contradict each other. Pure."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations

from memflush.flush.repeats import signature, statement_of
from memflush.language.words import is_negation
from memflush.notes.item import Item, Kind

_SHORTEST_FRAME = 3
_LARGEST_GROUP = 4
"""More items than this in one frame are a list, such as the ports of ten services, and no dispute."""
_AUXILIARIES = {"do", "doe", "did", "always", "must", "can", "should"}


def duplicates(items: Sequence[Item]) -> Iterator[tuple[Item, Item]]:
    """Pairs of an item and a later one with the very same words, in the same chat."""
    first: dict[tuple[object, ...], Item] = {}
    for item in items:
        original = first.setdefault((item.agent, item.chat, item.until, *signature(item.text)), item)
        if original.id != item.id:
            yield original, item


def contradictions(items: Sequence[Item]) -> Iterator[tuple[Item, Item]]:
    """Pairs that are the same sentence but for one word, its numbers or a negation."""
    frames: dict[tuple[str, ...], dict[tuple[str, ...], Item]] = defaultdict(dict)
    for item in items:
        if item.kind not in (Kind.OPEN_QUESTION, Kind.OUTCOME):
            words = signature(statement_of(item.text))
            for frame in _frames(words):
                frames[item.agent, item.chat, *frame].setdefault(tuple(words), item)
    groups = (group.values() for group in frames.values() if len(group) <= _LARGEST_GROUP)
    yield from dict.fromkeys(pair for group in groups for pair in combinations(group, 2))


def _frames(words: list[str]) -> Iterator[list[str]]:
    """The sentence with each of the things blanked out that could have changed."""
    yield [word for word in words if not is_negation(word) and word not in _AUXILIARIES]
    if len(words) > _SHORTEST_FRAME:
        yield ["*" if word[0].isdecimal() else word for word in words]
        yield from ([*words[:at], "*", *words[at + 1 :]] for at in range(1, len(words)))
