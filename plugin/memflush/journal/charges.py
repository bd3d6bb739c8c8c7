"""What each kind of work has cost. It holds no text, and one sum for each quarter of an hour."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass, fields

from memflush.journal import Journal
from memflush.message import Usage

CONVERSATION = "conversation"
"""The purpose of the host's own calls."""
ADDED = "added "
"""With the name of a part of the prompt, the purpose of tokens that were put there."""

_STEP_SECONDS = 15 * 60
"""In every time zone, a day begins at such a step."""
_AMOUNTS = [field.name for field in fields(Usage)]
_ADD = f"""INSERT INTO charges (at, purpose, {", ".join(_AMOUNTS)}) VALUES (?, ?{", ?" * len(_AMOUNTS)})
           ON CONFLICT DO UPDATE SET {", ".join(f"{name} = {name} + excluded.{name}" for name in _AMOUNTS)}"""


@dataclass(frozen=True)
class Charge:
    at: float
    purpose: str
    """One of the two above, or the name of the schema that memflush asked a model to fill."""
    usage: Usage


class Charges:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal

    def add(self, charges: Iterable[Charge]) -> None:
        with self._journal.transaction():
            for charge in charges:
                step = charge.at // _STEP_SECONDS * _STEP_SECONDS
                self._journal.db.execute(_ADD, [step, charge.purpose, *astuple(charge.usage)])

    def between(self, since: float, until: float) -> dict[str, Usage]:
        """By purpose."""
        rows = self._journal.db.rows(
            f"""SELECT purpose, {", ".join(f"sum({name})" for name in _AMOUNTS)} FROM charges
                WHERE at >= ? AND at < ? GROUP BY purpose""",
            [since, until],
        )
        return {purpose: Usage(*amounts) for purpose, *amounts in rows}


def model_work(by_purpose: dict[str, Usage]) -> dict[str, Usage]:
    """The calls that memflush has made."""
    return {
        purpose: usage
        for purpose, usage in by_purpose.items()
        if purpose != CONVERSATION and not purpose.startswith(ADDED)
    }
