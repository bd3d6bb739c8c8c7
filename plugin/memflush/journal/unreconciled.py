"""The items that have not been compared with the earlier ones yet, and when that may be tried."""

from collections.abc import Sequence

import orjson

from memflush.journal import Journal
from memflush.journal.schedule import LASTING_AFTER, LONGEST_BACKOFF, Trouble, backoff

_FAILURE = "reconcile_failure"


class Unreconciled:
    """`Ledger.finish` adds a flush's items, in the transaction that ends it."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal

    def add(self, ids: Sequence[str]) -> None:
        sql = "INSERT OR IGNORE INTO unreconciled SELECT value FROM json_each(?)"
        self._journal.db.execute(sql, [orjson.dumps(ids).decode()])

    def ids(self) -> list[str]:
        return [row[0] for row in self._journal.db.rows("SELECT item FROM unreconciled")]

    def count(self) -> int:
        return int(self._journal.db.value("SELECT count(*) FROM unreconciled"))

    def complete(self, ids: Sequence[str]) -> None:
        sql = "DELETE FROM unreconciled WHERE item IN (SELECT value FROM json_each(?))"
        if self._journal.db.execute(sql, [orjson.dumps(ids).decode()]).rowcount:
            self._journal.note(_FAILURE, None)

    def postpone(self, error: str, now: float, retry_after: float) -> None:
        failures = orjson.loads(self._journal.recall(_FAILURE) or "[0]")[0] + 1
        retry_at = now + max(backoff(failures), min(retry_after, LONGEST_BACKOFF))
        self._journal.note(_FAILURE, orjson.dumps([failures, error, retry_at]).decode())

    def trouble(self) -> Trouble | None:
        if not (saved := self._journal.recall(_FAILURE)):
            return None
        failures, error, retry_at = orjson.loads(saved)
        return Trouble(error, retry_at, failures >= LASTING_AFTER)

    def is_due(self, now: float) -> bool:
        trouble = self.trouble()
        return self.count() > 0 and not (trouble and trouble.retry_at > now)
