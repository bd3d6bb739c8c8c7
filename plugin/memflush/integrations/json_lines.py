"""A JSON Lines file with one memory on each line: the way to and from any other tool."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime
from pathlib import Path
from tempfile import NamedTemporaryFile

from memflush.errors import InputError
from memflush.exchange.peer import Address, Copy, Json, Page, Record, moment_of
from memflush.notes.item import Kind
from memflush.text import clean, decode, one_line, shorten

_SOURCE = "memflush"


class JsonLines:
    def __init__(self, path: Path) -> None:
        self.name = shorten(one_line(clean(path.name)), 40)
        self._path = path
        self._lines: dict[str, str] = {}
        """What `finish` writes, by the id of the copy."""
        self._has_changed = False

    def pages(self) -> Iterator[Page]:
        records = [record for _, _, record in self._read()]
        yield Page(records, len(records))

    def copies(self) -> list[Copy]:
        rows = list(self._read()) if self._path.exists() else []
        self._lines = {str(number): line for number, line, _ in rows}
        return [Copy(str(number), record.mark, record.is_ours) for number, _, record in rows]

    def add(self, record: Record) -> None:
        row = {"id": record.id, "date": record.at, "kind": record.kind, "text": record.wording}
        row |= {"until": record.until, "source": _SOURCE}
        self._lines[f"new {record.mark}"] = json.dumps(row, ensure_ascii=False, default=str)
        self._has_changed = True

    def remove(self, copy: Copy) -> None:
        del self._lines[copy.id]
        self._has_changed = True

    def finish(self) -> None:
        """Replaces the file in one step, with one that only the user can read."""
        if self._path.exists() and not self._has_changed:
            return
        target = self._path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        with NamedTemporaryFile(dir=target.parent, prefix=f".{target.name}.", delete=False) as draft:
            try:
                draft.write("".join(f"{line}\n" for line in self._lines.values()).encode())
                draft.flush()
                os.fsync(draft.fileno())
                draft.close()
                Path(draft.name).replace(target)
            finally:
                Path(draft.name).unlink(missing_ok=True)

    def _read(self) -> Iterator[tuple[int, str, Record]]:
        try:
            text = decode(self._path.read_bytes())
        except OSError as error:
            raise InputError(f"Cannot read {self._path}: {error.strerror}.") from error
        for number, line in enumerate(text.split("\n"), 1):
            try:
                if line.strip():
                    yield number, line, _record(json.loads(line, strict=False))
            except (json.JSONDecodeError, RecursionError):
                raise InputError(f"{self._path}:{number}: is not one JSON object.") from None
            except ValueError as error:
                raise InputError(f"{self._path}:{number}: {error}.") from None


@contextmanager
def connect(address: Address) -> Iterator[JsonLines]:
    if not address.location:
        raise InputError("Name the file, as in: jsonl memories.jsonl")
    path = Path(address.location).expanduser()
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not an ordinary file.")
    yield JsonLines(path)


def _record(row: object) -> Record:
    if not (isinstance(row, dict) and isinstance(row.get("text"), str)):
        raise ValueError("must be an object with a string in `text`")
    kind = row.get("kind") or Kind.FACT
    if kind not in list(Kind):
        raise ValueError(f"`kind` must be one of: {', '.join(Kind)}")
    until = _moment(row, "until")
    return Record(
        # With the text, because nothing makes the ids in a file unique, or the same in its next version.
        id=f"{row.get('id')} {row['text']}",
        text=row["text"],
        at=_moment(row, "date"),
        kind=Kind(kind),
        until=until.date() if isinstance(until, datetime) else until,
        is_ours=row.get("source") == _SOURCE,
    )


def _moment(row: Json, name: str) -> datetime | date | None:
    if not row.get(name):
        return None
    if moment := moment_of(row[name]):
        return moment
    raise ValueError(f"`{name}` must be like 2026-03-01 or 2026-03-01T09:30:00Z")
