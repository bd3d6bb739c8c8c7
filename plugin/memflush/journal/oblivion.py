"""One act of forgetting, as its receipt has it: enough to do it again anywhere, and none of the words."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Self

from memflush.language import needles, stance
from memflush.language.needles import Needle, Span
from memflush.message import OWNER_SPEAKER, Message, Role
from memflush.text import fingerprint

GAP = "[forgotten]"

_ROLES = (OWNER_SPEAKER, *Role)
_CLAUSE_END = re.compile(r"[ *_~`\"'”’)\]]*(?:[.!?,;:。！？，；\n]|$)")
_CLAUSE_SO_FAR = re.compile(r"[^.!?,;:。！？，；\n]{0,80}$")


@dataclass(frozen=True)
class Oblivion:
    id: str
    """Also the salt of its needles."""
    at: float = 0
    """What is said again after this moment is remembered."""
    items: frozenset[str] = frozenset()
    messages: frozenset[str] = frozenset()
    """Keys. Of these, only the `needed` words stay."""
    turns: frozenset[str] = frozenset()
    """The keys of messages that the journal lacked, so that the answers to them could not be read."""
    sessions: frozenset[str] = frozenset()
    files: frozenset[str] = frozenset()
    """Fingerprints, like the sessions'."""
    seen_in: frozenset[str] = frozenset()
    """The keys of the messages that had a phrase or a statement."""
    phrases: Sequence[Needle] = ()
    """They go wherever they are."""
    statements: Sequence[Needle] = ()
    """Of the items. They go from messages that say just the same."""
    needed: Sequence[Needle] = ()
    """The sentences on which other items rest."""
    unexplained: frozenset[str] = frozenset()
    """Keys from a receipt of version 1, which does not say what a message lost."""

    @classmethod
    def from_receipt(cls, receipt: dict[str, Any]) -> Self:
        values: dict[str, Any] = {"id": str(receipt["id"]), "at": float(receipt.get("at", 0))}
        for name in {each.name for each in fields(cls)} & receipt.keys() - values.keys():
            listed = receipt[name]
            is_keys = isinstance(listed, str)
            values[name] = frozenset(listed.split()) if is_keys else [Needle(*needle) for needle in listed]
        return cls(**values)

    def as_receipt(self) -> dict[str, Any]:
        def plain(value: Any) -> Any:
            if isinstance(value, frozenset):
                return " ".join(sorted(value))
            return value if isinstance(value, str | float | int) else list(map(list, value))

        return {name: plain(value) for name, value in vars(self).items() if value}

    @property
    def keys(self) -> frozenset[str]:
        return self.messages | self.turns | self.seen_in | self.unexplained

    def phrases_in(self, text: str) -> list[Span]:
        readings = needles.readings(text) if self.phrases else ()
        found = ((each, span) for each in readings for span in needles.find(self.phrases, self.id, each))
        return sorted({span for each, span in found if needles.is_distinct(each, span)})

    def without_phrases(self, text: str) -> str:
        return needles.replaced(text, self.phrases_in(text), GAP)

    def without_words(self, text: str) -> str:
        """Nor the statements, but for where another item needs them."""
        stated = [span for span in needles.find(self.statements, self.id, text) if _stands_alone(text, span)]
        needed = needles.find(self.needed, self.id, text) if stated else []
        free = [(start, end) for start, end in stated if not any(a < end and start < b for a, b in needed)]
        return needles.replaced(text, [*free, *self.phrases_in(text)], GAP)

    def left_of(self, message: Message, opener_of: Callable[[Message], str | None]) -> Message:
        """`opener_of` gives the key of the user's message that began a message's turn."""
        if not (message.key in self.keys or message.at.timestamp() <= self.at):
            return message
        if self._takes_whole(message, opener_of):
            kept = dict.fromkeys(
                message.text[a:b] for a, b in needles.find(self.needed, self.id, message.text)
            )
            message = replace(message, text=" ".join(kept), calls=())
        calls = tuple(map(self.without_words, message.calls))
        speaker = self.without_phrases(message.speaker) if message.speaker not in _ROLES else message.speaker
        return replace(message, text=self.without_words(message.text), calls=calls, speaker=speaker)

    def _takes_whole(self, message: Message, opener_of: Callable[[Message], str | None]) -> bool:
        if message.key in self.unexplained:
            return not any(GAP in part for part in (message.text, *message.calls, message.speaker))
        return (
            message.key in self.messages | self.turns
            or bool(self.sessions and fingerprint(message.session, size=4) in self.sessions)
            or bool(self.turns and message.role is not Role.USER and opener_of(message) in self.turns)
        )


def _stands_alone(text: str, span: Span) -> bool:
    """Not so "use Redis" in "never use Redis", or in "use Redis for payments"."""
    before = _CLAUSE_SO_FAR.search(text[max(span[0] - 80, 0) : span[0]])
    return bool(_CLAUSE_END.match(text, span[1])) and not (before and stance.is_negated(before[0]))
