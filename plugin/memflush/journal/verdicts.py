"""What people did to items, each with the item as it was before, so that it can be undone."""

from dataclasses import astuple, dataclass

from memflush.journal import Journal

_COLUMNS = "item, action, at, text, line, was_held, was_promoted"


@dataclass(frozen=True)
class PastVerdict:
    item: str
    action: str
    at: float
    text: str
    line: str
    was_held: bool
    was_promoted: bool


class VerdictLog:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal

    def add(self, verdict: PastVerdict) -> None:
        sql = f"INSERT INTO verdicts ({_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?)"
        self._journal.db.execute(sql, astuple(verdict))

    def on(self, item_id: str) -> list[PastVerdict]:
        """Oldest first."""
        rows = self._journal.db.rows(f"SELECT {_COLUMNS} FROM verdicts WHERE item = ? ORDER BY id", [item_id])
        return [
            PastVerdict(item, action, at, text, line, bool(was_held), bool(was_promoted))
            for item, action, at, text, line, was_held, was_promoted in rows
        ]

    def number_of_last_on(self, item_id: str) -> int | None:
        """No two verdicts get the same, even if one is undone."""
        number: int | None = self._journal.db.value("SELECT max(id) FROM verdicts WHERE item = ?", [item_id])
        return number

    def last_judged(self) -> str | None:
        """The id of the item."""
        item_id: str | None = self._journal.db.value("SELECT item FROM verdicts ORDER BY id DESC LIMIT 1")
        return item_id

    def remove_last_on(self, item_id: str) -> None:
        sql = "DELETE FROM verdicts WHERE id = (SELECT max(id) FROM verdicts WHERE item = ?)"
        self._journal.db.execute(sql, [item_id])
