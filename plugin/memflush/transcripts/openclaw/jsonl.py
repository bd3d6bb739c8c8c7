"""Transcripts in JSON Lines files: plain, gzip or zstd, in UTF-8 or UTF-16."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import IO, cast

import zstandard

from memflush.errors import InputError
from memflush.message import Session
from memflush.text import clean, fingerprint, unicode_encoding
from memflush.transcripts.openclaw.records import MAX_RECORD_BYTES, Line, Records, oversized, parse_line
from memflush.transcripts.source import Json

MAX_DECOMPRESSED_BYTES = 256 * 1024 * 1024

_GZIP = b"\x1f\x8b"
_ZSTD = b"\x28\xb5\x2f\xfd"
_CUT_SHORT = (EOFError, zlib.error, gzip.BadGzipFile, zstandard.ZstdError)
_LINES_TO_RECOGNISE = 200
_SEAL_BYTES = 512


class JsonlFile(Records):
    def __init__(self, path: Path, known: Session) -> None:
        """`known` is what the host has said of the session. The file's header completes it."""
        self._path = path
        self._known = known
        self.name = self.id = clean(str(path))
        self.short_name = clean(path.name)[:30]

    @cached_property
    def session(self) -> Session:
        if self._known.id:
            return self._known
        for line in islice(self._read({}), _LINES_TO_RECOGNISE):
            if line.over_limit:
                raise InputError(f"{self.name}:{line.number}: {line.problem}")
            for record in line.records:
                if record.get("type") == "session" and record.get("id"):
                    return replace(self._known, id=clean(str(record["id"])))
                if record.get("type") == "message" and isinstance(record.get("message"), dict):
                    return replace(self._known, id=fingerprint(record))
        raise InputError(f"{self.name} is not a transcript: it has no session header and no message.")

    def lines(self, cursor: Json) -> Iterator[Line]:
        if not self.is_last(cursor):
            yield from self._read(cursor)

    def is_last(self, cursor: Json) -> bool:
        return self._path.exists() and cursor.get("complete") == self._version()

    def progress(self, cursor: Json) -> tuple[int, int]:
        return cursor.get("offset", 0), self._unpacked_size or self._path.stat().st_size

    def _version(self) -> list[int]:
        status = self._path.stat()
        return [status.st_size, status.st_mtime_ns]

    def _read(self, cursor: Json) -> Iterator[Line]:
        version = self._version()
        with self._open() as stream:
            encoding = unicode_encoding(stream.peek(4)[:4])
            resumable = encoding == "utf-8" and self._unpacked_size is None
            offset, number = _resume(stream, cursor) if resumable else (0, 1)
            try:
                for data, size, ended in _split(stream, encoding):
                    after = {
                        "offset": offset + size,
                        "line": number + ended,
                        "seal": _seal(data[-_SEAL_BYTES:]),
                    }
                    too_long = size > MAX_RECORD_BYTES
                    line = oversized(number, size, after) if too_long else parse_line(data, number, after)
                    if line.problem and not ended and not line.over_limit:
                        # Still being written: take what is whole, and come back for the rest.
                        yield replace(line, problem=None, cursor=cursor)
                        break
                    yield line
                    cursor, offset, number = after, offset + size, number + ended
            except _CUT_SHORT as error:
                yield Line(number, 0, [], cursor, f"and what follows cannot be unpacked ({error})")
        yield Line(number, 0, [], cursor | {"complete": version})

    @contextmanager
    def _open(self) -> Iterator[io.BufferedReader]:
        with ExitStack() as stack:
            file = stack.enter_context(self._path.open("rb"))
            magic = file.peek(4)[:4]
            if magic.startswith(_GZIP):
                unpacked: object = stack.enter_context(gzip.open(file))
            elif magic == _ZSTD:
                reader = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True)
                unpacked = stack.enter_context(reader)
            else:
                yield file
                return
            try:
                yield io.BufferedReader(cast(io.RawIOBase, unpacked))
            except _CUT_SHORT as error:
                raise InputError(f"{self.name} cannot be unpacked: {error}") from error

    @cached_property
    def _unpacked_size(self) -> int | None:
        """The unpacked size of a compressed file, measured first so that a bomb is refused at once."""
        with self._open() as stream:
            if isinstance(stream.raw, io.FileIO):
                return None
            size = 0
            try:
                while size <= MAX_DECOMPRESSED_BYTES and (chunk := stream.read(1 << 20)):
                    size += len(chunk)
            except _CUT_SHORT:
                pass  # reported with its line number when the file is read
        if size > MAX_DECOMPRESSED_BYTES:
            limit = MAX_DECOMPRESSED_BYTES >> 20
            raise InputError(f"{self.name} unpacks to more than the limit of {limit} MiB; unpack it first.")
        return size


def _seal(tail: bytes) -> list[object]:
    return [len(tail), fingerprint(tail)]


def _resume(stream: IO[bytes], cursor: Json) -> tuple[int, int]:
    """Go to the cursor, unless the bytes before it are no longer those that were read."""
    if "offset" in cursor:
        length = cursor["seal"][0]
        stream.seek(cursor["offset"] - length)
        tail = stream.read(length)
        if length and _seal(tail) == cursor["seal"]:
            return cursor["offset"], cursor["line"]
    stream.seek(0)
    return 0, 1


def _split(stream: IO[bytes], encoding: str) -> Iterator[tuple[bytes, int, bool]]:
    """Each line as UTF-8, its size, and whether it has a line end. An overlong one keeps only its end."""
    if encoding == "utf-8":
        pieces = iter(lambda: stream.readline(MAX_RECORD_BYTES + 1), b"")
    else:
        text = io.TextIOWrapper(stream, encoding, errors="replace", newline="\n")
        pieces = iter(lambda: text.readline(MAX_RECORD_BYTES + 1).encode(), b"")
    size, piece = 0, b""
    for piece in pieces:
        size += len(piece)
        if piece.endswith(b"\n"):
            yield piece, size, True
            size = 0
    if size:
        yield piece, size, False
