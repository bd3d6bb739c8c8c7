"""Our marked section in MEMORY.md or a topic file. Nothing outside it is ever touched.

Nor do the words of a line go that a person has reworded there. If its item ends or changes, it says so.
"""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from memflush.notes.item import Item
from memflush.notes.markdown import escape, unescape
from memflush.notes.strikes import is_struck_out
from memflush.notes.wrapping import BULLET, entries_of, lines_of, unwrapped
from memflush.text import fingerprint, one_line

START = "<!-- memflush:promoted:start -->"
END = "<!-- memflush:promoted:end -->"

_WITHDRAWN = "(no longer holds)"
_COPY = re.compile(
    rf"(?P<bullet>{BULLET})?(?P<words>.*)(?P<link>\[\[[^\[\]]*#\^(?P<id>[a-z0-9]+)\]\])"
    r"(?P<between>[^<>]*)<!-- (?P<seal>[0-9a-f]{4}) -->(?P<after>.*)"
)


@dataclass(frozen=True)
class PromotedLine:
    id: str
    words: str
    link: str
    seal: str
    """Of the item's text as it was copied. It shows whether the item or the copy has changed since."""
    bullet: str = "- "

    @classmethod
    def of(cls, entry: str) -> Self | None:
        if "#^" not in entry or not (parts := _COPY.match(unwrapped(entry))):
            return None
        words = one_line(f"{parts['words']} {parts['between']} {parts['after']}")
        return cls(parts["id"], words, parts["link"], parts["seal"], parts["bullet"] or "")

    @classmethod
    def copying(cls, item: Item) -> Self:
        return cls(item.id, escape(item.text), f"[[{item.day}#^{item.id}]]", _seal(item.text))

    def __str__(self) -> str:
        return f"{self.bullet}{self.words} {self.link} <!-- {self.seal} -->"

    @property
    def is_reworded(self) -> bool:
        return _seal(unescape(self.words)) != self.seal

    @property
    def is_set_aside(self) -> bool:
        """Whether it only stays for a person's words."""
        return self.is_reworded and self.words.startswith(_WITHDRAWN)

    @property
    def is_struck(self) -> bool:
        """While its item held, so that it speaks of the item."""
        return _WITHDRAWN not in self.words and is_struck_out(self.words)

    def saying(self, text: str) -> Self:
        return replace(self, words=escape(text), seal=_seal(text))

    def withdrawn(self) -> Self:
        """It keeps its link, so that it can come back."""
        if not self.is_reworded:
            return self.saying(_WITHDRAWN)
        return (
            self if self.is_set_aside or self.is_struck else replace(self, words=f"{_WITHDRAWN} {self.words}")
        )

    def following(self, text: str) -> Self:
        """As it stands while its item has this text."""
        if not self.is_reworded or unescape(self.words) == text:
            return self.saying(text)
        if self.seal == _seal(text):
            return replace(self, words=self.words.removeprefix(f"{_WITHDRAWN} "))
        return self.withdrawn()


@dataclass(frozen=True)
class Sectioned:
    """A file in three parts. The markers are in none of them."""

    before: list[str]
    inside: list[str]
    """Entries."""
    after: list[str]
    is_marked: bool = True

    @classmethod
    def of(cls, lines: list[str]) -> Self:
        stripped = [line.strip() for line in lines]
        ends = [at for at, line in enumerate(stripped) if line == END]
        # The last start before the first end, so that a stray marker never claims the user's text.
        for end in ends:
            if starts := [at for at in range(end) if stripped[at] == START]:
                return cls(lines[: starts[-1]], entries_of(lines[starts[-1] + 1 : end]), lines[end + 1 :])
        return cls(lines, [], [], is_marked=False)

    @property
    def lines(self) -> list[str]:
        """The whole file. A section with nothing in it goes."""
        if not any(map(str.strip, self.inside)):
            ends_with_gap = self.is_marked and not self.after and self.before[-1:] == [""]
            return [*(self.before[:-1] if ends_with_gap else self.before), *self.after]
        gap = [""] if not self.is_marked and self.before and self.before[-1].strip() else []
        return [*self.before, *gap, START, *lines_of(self.inside), END, *self.after]

    @cached_property
    def copies(self) -> dict[int, PromotedLine]:
        """By their place inside."""
        return {at: copy for at, entry in enumerate(self.inside) if (copy := PromotedLine.of(entry))}

    @property
    def ids(self) -> list[str]:
        return [copy.id for copy in self.copies.values() if not copy.is_set_aside]

    @property
    def reworded(self) -> set[str]:
        return {copy.id for copy in self.copies.values() if copy.is_reworded and not copy.is_set_aside}

    @property
    def struck(self) -> list[str]:
        return [copy.id for copy in self.copies.values() if copy.is_struck]

    def holding(self, items: Sequence[Item], besides: Collection[str]) -> Self:
        """With just these items promoted, and the ids `besides` as they are."""
        section = self
        for id_ in set(self.ids).difference(besides, (item.id for item in items)):
            section = section.without(id_)
        for item in items:
            section = section.with_item(item)
        return section

    def with_item(self, item: Item) -> Self:
        section = self.following(item)
        return section if item.id in section.ids else section.with_line(str(PromotedLine.copying(item)))

    def with_line(self, entry: str) -> Self:
        end = max((at + 1 for at, each in enumerate(self.inside) if each.strip()), default=0)
        return replace(self, inside=[*self.inside[:end], entry, *self.inside[end:]])

    def following(self, item: Item) -> Self:
        """With the copy of an item that holds, if there is one, brought up to date."""
        section = self._changed(item.id, lambda copy: copy.following(item.text))
        if item.id in section.reworded:
            return section._changed(item.id, lambda copy: copy if copy.is_reworded else None)
        if item.id in self.ids and item.id not in section.ids:
            return section.with_line(str(PromotedLine.copying(item)))
        return section

    def withdrawing(self, item_id: str) -> Self:
        return self._changed(item_id, PromotedLine.withdrawn)

    def without(self, item_id: str) -> Self:
        return self._changed(item_id, lambda copy: copy.withdrawn() if copy.is_reworded else None)

    def releasing(self, item_id: str) -> Self:
        """Without the copy of an item that still holds. A reworded one becomes the person's own line."""
        return self._changed(
            item_id, lambda copy: f"{copy.bullet}{copy.words} {copy.link}" if copy.is_reworded else None
        )

    def _changed(self, item_id: str, change: Callable[[PromotedLine], PromotedLine | str | None]) -> Self:
        changes = {
            at: new
            for at, copy in self.copies.items()
            if copy.id == item_id and (new := change(copy)) != copy
        }
        inside = (changes.get(at, entry) for at, entry in enumerate(self.inside))
        return replace(self, inside=[str(each) for each in inside if each is not None]) if changes else self


def _seal(text: str) -> str:
    return fingerprint(text, size=2)
