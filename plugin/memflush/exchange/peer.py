"""What `import` and `export` ask of another store of memories, and how one is found by name.

To add a peer, write an integration whose `connect(address)` is a context manager for an `Origin` or a
`Destination`, and name it here and in the command line's choices.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from functools import cached_property
from typing import Any, Protocol, cast

from memflush import extras
from memflush.errors import InputError, MemflushError
from memflush.notes.format import compose, parse_day
from memflush.notes.item import Kind
from memflush.redaction import redact
from memflush.text import clean, fingerprint, one_line

Json = dict[str, Any]

_MODULES = {"mem0": "mem0", "mem9": "mem9", "cognee": "cognee", "jsonl": "json_lines"}
_ONLY_FOR = {"user": "mem0", "dataset": "cognee"}


@dataclass(frozen=True)
class Address:
    """Which peer, and which part of it."""

    peer: str
    location: str | None = None
    """A URL or a file. None means the peer's usual one."""
    user: str | None = None
    dataset: str | None = None
    environment: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Holds the keys, which would be seen by others on a command line."""


@dataclass(frozen=True)
class Record:
    """One memory on its way in or out."""

    id: str
    text: str
    at: datetime | date | None = None
    kind: Kind = Kind.FACT
    until: date | None = None
    changed_at: datetime | date | None = None
    is_ours: bool = False
    """Whether an export put it there."""

    @cached_property
    def wording(self) -> str:
        """As a note holds it: on one line, with its end date and without secrets."""
        text = one_line(redact(clean(self.text)))
        return text and compose(text, until=self.until)

    @property
    def mark(self) -> str:
        """The same wherever the same words are held. It is how both directions tell what is new."""
        return fingerprint("exchanged", self.wording)

    @property
    def copy(self) -> "Copy":
        return Copy(self.id, self.mark, self.is_ours)


@dataclass(frozen=True)
class Copy:
    """What an export needs to know of a memory that a peer holds."""

    id: str
    mark: str
    is_ours: bool


@dataclass(frozen=True)
class Page:
    records: list[Record]
    total: int
    """In all pages, as far as it is known yet."""


class Origin(Protocol):
    name: str

    def pages(self) -> Iterator[Page]: ...


class Destination(Protocol):
    name: str

    def copies(self) -> list[Copy]: ...

    def add(self, record: Record) -> None:
        """Store the words as they are. No model of the peer's may reword them."""

    def remove(self, copy: Copy) -> None: ...

    def finish(self) -> None:
        """Whatever the peer needs after a round of changes. It is called also when there were none."""


def origin_at(address: Address) -> AbstractContextManager[Origin]:
    if address.peer == "cognee":
        raise InputError("Cognee holds a graph and no list of memories, so there is nothing to import.")
    return cast(AbstractContextManager[Origin], _connect(address))


def destination_at(address: Address) -> AbstractContextManager[Destination]:
    return cast(AbstractContextManager[Destination], _connect(address))


def _connect(address: Address) -> object:
    if address.peer not in _MODULES:
        raise InputError(f"Unknown peer `{address.peer}`. Allowed: {', '.join(_MODULES)}.")
    for option, peer in _ONLY_FOR.items():
        if getattr(address, option) is not None and address.peer != peer:
            raise InputError(f"--{option} is for {peer}, and means nothing to {address.peer}.")
    return extras.integration(_MODULES[address.peer]).connect(address)


def read_all(origin: Origin, report: Callable[[int, int], None] = lambda done, total: None) -> list[Record]:
    """Each record once, though a write between two pages can put one on both."""
    records: dict[str, Record] = {}
    for page in origin.pages():
        before = len(records)
        records |= {record.id: record for record in page.records}
        if page.records and len(records) == before:
            raise MemflushError(f"{origin.name} sent the same page twice, so its list cannot be trusted.")
        report(len(records), page.total)
    return list(records.values())


def labels_of(record: Record) -> dict[str, str]:
    """Metadata to store beside the words, which `labelled` reads back."""
    labels = {"id": record.id, "kind": record.kind, "day": record.at, "until": record.until}
    return {f"memflush_{name}": str(value) for name, value in labels.items() if value}


def labelled(row: Json, text: str, until: object = None) -> Record:
    """From a row of Mem0 or of mem9, which name these fields alike."""
    labels = row["metadata"] if isinstance(row.get("metadata"), dict) else {}
    kind = labels.get("memflush_kind")
    return Record(
        id=str(row["id"]),
        text=text,
        at=moment_of(labels.get("memflush_day")) or moment_of(row.get("created_at")),
        kind=Kind(kind) if kind in list(Kind) else Kind.FACT,
        until=parse_day(str(until or labels.get("memflush_until"))),
        changed_at=moment_of(row.get("updated_at")),
        is_ours="memflush_id" in labels,
    )


def moment_of(value: object) -> datetime | date | None:
    """An ISO 8601 day or time. A time with no zone is in UTC."""
    with suppress(ValueError):
        moment = datetime.fromisoformat(str(value))
        # Go writes the year 1 for a time that was never set.
        if 1970 <= moment.year < 9999:
            is_day = len(str(value)) <= len("YYYY-MM-DD")
            return moment.date() if is_day else moment.replace(tzinfo=moment.tzinfo or UTC)
    return None
