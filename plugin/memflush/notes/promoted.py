"""Our marked section in MEMORY.md or a topic file. Nothing outside it is ever touched."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

from memflush.notes.item import Item
from memflush.notes.markdown import escape
from memflush.text import fingerprint

START = "<!-- memflush:promoted:start -->"
END = "<!-- memflush:promoted:end -->"

PROMOTED = re.compile(r"\[\[[^\[\]]*#\^(?P<id>[a-z0-9]+)\]\](?: <!-- (?P<seal>[0-9a-f]+) -->)?\s*$")


@dataclass(frozen=True)
class Sectioned:
    """A file's lines, in three parts. The markers are in none of them."""

    before: list[str]
    inside: list[str]
    after: list[str]

    @classmethod
    def of(cls, lines: list[str]) -> Self:
        stripped = [line.strip() for line in lines]
        ends = [at for at, line in enumerate(stripped) if line == END]
        # The last start before the first end, so that a stray marker never claims the user's text.
        for end in ends:
            if starts := [at for at in range(end) if stripped[at] == START]:
                return cls(lines[: starts[-1]], lines[starts[-1] + 1 : end], lines[end + 1 :])
        return cls(lines, [], [])

    @property
    def ids(self) -> list[str]:
        return [promoted["id"] for line in self.inside if (promoted := PROMOTED.search(line))]

    def holding(self, items: Sequence[Item]) -> list[str]:
        """The whole file with just these items promoted."""
        return self._changed(items, keeps=lambda other: False)

    def with_item(self, item: Item) -> list[str]:
        return self._changed([item], keeps=lambda other: True)

    def without(self, item_id: str) -> list[str]:
        return self._changed([], keeps=lambda other: other != item_id)

    def _changed(self, items: Sequence[Item], keeps: Callable[[str], bool]) -> list[str]:
        waiting = {item.id: item for item in items}
        inside = []
        for line in self.inside:
            promoted = PROMOTED.search(line)
            if promoted and (item := waiting.pop(promoted["id"], None)):
                # A line that the user has reworded stays theirs, until the item itself changes.
                inside.append(line if promoted["seal"] in (None, _seal(item)) else _line(item))
            elif not promoted or keeps(promoted["id"]):
                inside.append(line)
        inside += map(_line, waiting.values())
        if not inside:
            ends_with_gap = self.inside and not self.after and self.before[-1:] == [""]
            return [*(self.before[:-1] if ends_with_gap else self.before), *self.after]
        gap = [""] if not self.inside and self.before and self.before[-1].strip() else []
        return [*self.before, *gap, START, *inside, END, *self.after]


def _line(item: Item) -> str:
    return f"- {escape(item.text)} [[{item.day}#^{item.id}]] <!-- {_seal(item)} -->"


def _seal(item: Item) -> str:
    """Shows later whether the item has changed since it was promoted."""
    return fingerprint(item.text, size=2)
