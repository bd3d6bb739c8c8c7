"""Mem0, through its own package: the hosted platform, or the open-source library on a store of yours."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path
from types import ModuleType
from typing import Any

import json5

from memflush import extras
from memflush.errors import InputError, MemflushError
from memflush.exchange.peer import Address, Copy, Json, Page, Record, labelled, labels_of, read_all
from memflush.integrations.rest import checked_key, checked_url
from memflush.redaction import redact
from memflush.text import clean, decode, one_line, shorten

_KEY = "MEM0_API_KEY"
_PAGE = 100


class Platform:
    name = "Mem0"

    def __init__(self, client: Any, user: str) -> None:
        self._client = client
        self._user = user

    def pages(self) -> Iterator[Page]:
        for number in count(1):
            with _calling_mem0():
                answer = self._list(page=number, page_size=_PAGE)
                page = Page([_record(row) for row in answer["results"]], int(answer["count"]))
            yield page
            if not (page.records and answer.get("next")):
                return

    def copies(self) -> list[Copy]:
        return [record.copy for record in read_all(self)]

    def add(self, record: Record) -> None:
        with _calling_mem0():
            self._client.add(
                [{"role": "user", "content": record.wording}],
                user_id=self._user,
                infer=False,
                metadata=self._metadata(record),
                expiration_date=record.until and str(record.until),
            )

    def remove(self, copy: Copy) -> None:
        with _calling_mem0():
            self._client.delete(copy.id)

    def finish(self) -> None:
        """Each write is complete by itself."""

    def _list(self, **paging: int) -> Any:
        return self._client.get_all(filters={"user_id": self._user}, show_expired=True, **paging)

    def _metadata(self, record: Record) -> dict[str, str]:
        return labels_of(record)


class Library(Platform):
    """It has the platform's methods, but no pages."""

    def pages(self) -> Iterator[Page]:
        most = _PAGE
        with _calling_mem0():
            while len(rows := self._list(top_k=most)["results"]) >= most:
                most *= 4
            page = Page([_record(row) for row in rows], len(rows))
        yield page

    def _metadata(self, record: Record) -> dict[str, str]:
        return labels_of(record) | {"created_at": f"{record.at}T12:00:00+00:00"}


@contextmanager
def connect(address: Address) -> Iterator[Platform]:
    if not (address.user and address.user.strip()):
        raise InputError("Mem0 keeps memories by user. Pass --user with yours.")
    if address.location and "://" not in address.location:
        with closing(library := _open_library(Path(address.location).expanduser())):
            yield Library(library, address.user)
    else:
        platform = _open_platform(address)
        with closing(platform.client):
            yield Platform(platform, address.user)


def _package() -> ModuleType:
    # Mem0 reports its use to its makers unless this is set when it is imported.
    os.environ.setdefault("MEM0_TELEMETRY", "False")
    return extras.require("mem0", extra="mem0")


def _open_library(path: Path) -> Any:
    try:
        config = json5.loads(decode(path.read_bytes()))
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read Mem0's configuration in {path}: {error}") from error
    mem0 = _package()
    try:
        return mem0.Memory.from_config(config)
    except Exception as error:
        raise InputError(f"Mem0 cannot start with {path}: {_summary(error)}") from error


def _open_platform(address: Address) -> Any:
    key = checked_key(_KEY, address.environment.get(_KEY, ""))
    if not key:
        raise InputError(f"Set {_KEY} for Mem0's platform, or name the file that configures its library.")
    host = address.location and checked_url(Platform.name, address.location)
    mem0 = _package()
    with _calling_mem0():
        try:
            return mem0.MemoryClient(api_key=key, host=host)
        except ValueError as error:
            raise InputError(f"Mem0 refused access. Check {_KEY}. {_summary(error)}") from error


@contextmanager
def _calling_mem0() -> Iterator[None]:
    try:
        yield
    except MemflushError:
        raise
    except Exception as error:  # it lets through the errors of every store and embedder that it can use
        raise MemflushError(f"Mem0 failed: {_summary(error)}") from error


def _record(row: Json) -> Record:
    return labelled(row, str(row["memory"] or ""), row.get("expiration_date"))


def _summary(error: Exception) -> str:
    return shorten(one_line(redact(clean(f"{type(error).__name__}: {error}"))), 400)
