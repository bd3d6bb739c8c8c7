"""What people did to items, each with the item as it was before, so that it can be undone."""

from dataclasses import astuple, dataclass

from memflush.journal import Journal

_COLUMNS = "item, action, at, text, line, was_held, was_promoted, files, wrote, batch"


@dataclass(frozen=True)
class PastVerdict:
    item: str
    action: str
    at: float
    text: str
    line: str
    """Every copy of it, with an empty line between two."""
    was_held: bool
    was_promoted: bool
    files: str = ""
    """For each copy a hash that names its file, with spaces between."""
    wrote: str = ""
    """The seal of the wording that an edit left."""
    batch: str = ""
    """Shared by those that are undone together."""


class VerdictLog:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal

    def add(self, verdict: PastVerdict) -> None:
        sql = f"INSERT INTO verdicts ({_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
        self._journal.db.execute(sql, astuple(verdict))

    def on(self, item_id: str) -> list[PastVerdict]:
        """Oldest first."""
        return self._read(f"SELECT {_COLUMNS} FROM verdicts WHERE item = ? ORDER BY id", item_id)

    def in_batch(self, batch: str) -> list[PastVerdict]:
        return self._read(f"SELECT {_COLUMNS} FROM verdicts WHERE batch = ? ORDER BY id", batch)

    def last(self, item_id: str | None = None, action: str | None = None) -> PastVerdict | None:
        """Of several items, time tells, since a restore gives older verdicts higher numbers."""
        sql = f"""SELECT {_COLUMNS} FROM verdicts
                  WHERE iif(?1 IS NULL, at > 0, item = ?1) AND action = coalesce(?2, action)
                  ORDER BY iif(?1 IS NULL, at, 0) DESC, id DESC LIMIT 1"""
        return next(iter(self._read(sql, item_id, action)), None)

    def number_of_last_on(self, item_id: str) -> int | None:
        """No two verdicts get the same, even if one is undone."""
        number: int | None = self._journal.db.value("SELECT max(id) FROM verdicts WHERE item = ?", [item_id])
        return number

    def set_aside(self, item_id: str) -> None:
        """Its verdicts so far can then be undone only by its id."""
        self._journal.db.execute("UPDATE verdicts SET at = 0 WHERE item = ?", [item_id])

    def remove(self, verdict: PastVerdict) -> None:
        """The last one of its kind on its item."""
        sql = "DELETE FROM verdicts WHERE id = (SELECT max(id) FROM verdicts WHERE item = ? AND action = ?)"
        self._journal.db.execute(sql, [verdict.item, verdict.action])

    def _read(self, sql: str, *parameters: object) -> list[PastVerdict]:
        return [
            PastVerdict(item, action, at, text, line, bool(was_held), bool(was_promoted), *rest)
            for item, action, at, text, line, was_held, was_promoted, *rest in self._journal.db.rows(
                sql, parameters
            )
        ]
