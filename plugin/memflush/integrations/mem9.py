"""mem9, hosted or self-hosted, through version v1alpha2 of its API."""

from collections.abc import Iterator
from contextlib import contextmanager

from memflush.errors import InputError, MemflushError
from memflush.exchange.peer import Address, Copy, Json, Page, Record, labelled, labels_of, read_all
from memflush.integrations.rest import Api, open_api, segment

_HOSTED = "https://api.mem9.ai"
_KEY = "MEM9_API_KEY"
_MEMORIES = "/v1alpha2/mem9s/memories"
_LARGEST_PAGE = 200
"""Asked for more, mem9 sends its default of a few."""
_READINGS = 3


class Mem9:
    name = "mem9"

    def __init__(self, api: Api) -> None:
        self._api = api

    def pages(self) -> Iterator[Page]:
        """Pages go by offset and last change, so a write between two can hide a memory. Then read again."""
        sent: set[str] = set()
        for _ in range(_READINGS):
            listed: set[str] = set()
            totals: set[int] = set()
            for ids, page in self._reading():
                listed |= ids
                totals.add(page.total)
                yield Page([record for record in page.records if record.id not in sent], page.total)
                sent |= ids
            if totals == {len(listed)}:
                return
        raise MemflushError(
            "mem9's pages do not add up to its total, so memories would be skipped. Try again when nothing "
            f"writes to it. If {_KEY} is that of a Space Chain, which mem9 lists only in part, use a space's."
        )

    def _reading(self) -> Iterator[tuple[set[str], Page]]:
        """Each page, with the ids of all its rows."""
        offset = 0
        while True:
            answer = self._api.call("GET", _MEMORIES, params={"limit": _LARGEST_PAGE, "offset": offset})
            with self._api.reading_answer():
                rows, total = answer["memories"], int(answer["total"])
                ids = {str(row["id"]) for row in rows}
                records = [labelled(row, str(row["content"])) for row in rows if _is_a_memory(row)]
            yield ids, Page(records, total)
            offset += len(rows)
            # A Space Chain's total is capped as its page is, so a full page is not taken for the last.
            if not rows or offset > total or (offset == total and len(rows) < _LARGEST_PAGE):
                return

    def copies(self) -> list[Copy]:
        return [record.copy for record in read_all(self)]

    def add(self, record: Record) -> None:
        # A pinned memory is stored at once and as it is. Any other goes through mem9's own model.
        memory = {
            "content": record.wording,
            "memory_type": "pinned",
            "tags": ["memflush", record.kind],
            "metadata": labels_of(record),
        }
        stored = self._api.call("POST", _MEMORIES, json=memory)
        if not (isinstance(stored, dict) and stored.get("id")):
            raise MemflushError(
                "This mem9 server does not store pinned memories, so a second export would send "
                "everything again. Upgrade it."
            )

    def remove(self, copy: Copy) -> None:
        self._api.call("DELETE", f"{_MEMORIES}/{segment(copy.id)}")

    def finish(self) -> None:
        """Each write is complete by itself."""


@contextmanager
def connect(address: Address) -> Iterator[Mem9]:
    key = address.environment.get(_KEY)
    if not key:
        raise InputError(f"Set {_KEY} to the key of your mem9 space.")
    url = address.location or address.environment.get("MEM9_API_URL") or _HOSTED
    with open_api(Mem9.name, url, _KEY, key) as api:
        yield Mem9(api)


def _is_a_memory(row: Json) -> bool:
    """As opposed to a raw turn of a conversation, or something that was superseded or deleted."""
    is_current = row.get("state", "active") == "active" and not row.get("superseded_by")
    return is_current and row.get("memory_type") != "session"
