"""Who may see each of a run of units, in a form that can be applied to all of them at once."""

from collections.abc import Iterable
from dataclasses import dataclass
from sqlite3 import Row
from typing import Self

import numpy as np
import orjson

from memflush.audience import Viewer

_NUMBER = np.dtype("<u2")


@dataclass(frozen=True)
class Audiences:
    distinct: list[tuple[str, str | None]]
    """Pairs of a chat and an agent."""
    numbers: np.ndarray
    """Which of those each unit has."""

    @classmethod
    def of(cls, pairs: Iterable[tuple[str, str | None]]) -> Self:
        known: dict[tuple[str, str | None], int] = {}
        numbers = np.fromiter((known.setdefault(pair, len(known)) for pair in pairs), _NUMBER)
        return cls(list(known), numbers)

    @classmethod
    def from_row(cls, row: Row) -> Self:
        return cls(orjson.loads(row["audiences"]), np.frombuffer(row["members"], _NUMBER))

    def columns(self) -> dict[str, bytes]:
        return {"audiences": orjson.dumps(self.distinct), "members": self.numbers.tobytes()}

    def only(self, rows: np.ndarray) -> Self:
        return type(self)(self.distinct, self.numbers[rows])

    def hidden_from(self, viewer: Viewer) -> np.ndarray | None:
        """None if no unit is, as for the owner."""
        is_hidden = [not viewer.sees(chat, agent) for chat, agent in self.distinct]
        return np.array(is_hidden).take(self.numbers) if any(is_hidden) else None
