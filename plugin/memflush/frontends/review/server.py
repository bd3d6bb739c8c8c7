"""HTTP for the review page: its files by GET, and its calls by POST, all behind the guard."""

import json
import logging
import os
import secrets
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer

import orjson

from memflush.curation.audit import ChangedError
from memflush.errors import InputError, MemflushError
from memflush.frontends.pasting import Invocation
from memflush.frontends.review import guard
from memflush.frontends.review.api import Arguments, calls_on
from memflush.memory import Memory

_ADDRESS = "127.0.0.1"
_LARGEST_BODY = 1024 * 1024
_STATIC = Path(__file__).with_name("static")
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Response:
    status: HTTPStatus
    body: bytes
    media_type: str = "text/plain"
    location: str | None = None


class ReviewServer(ThreadingTCPServer):
    """Each socket has a thread, as browsers open some and send nothing. One thread does all the work."""

    allow_reuse_address = os.name != "nt"  # on Windows it would share a port that is in use
    daemon_threads = True
    request_queue_size = 64

    def __init__(self, memory: Memory, invocation: Invocation, port: int = 0) -> None:
        self.token = secrets.token_urlsafe(24)
        self._calls = calls_on(memory, invocation)
        self._invocation = invocation
        self._files = {path.name: path for path in _STATIC.iterdir() if path.suffix in _MEDIA_TYPES}
        # The databases keep a connection for each thread that has used them.
        self._worker = ThreadPoolExecutor(1, thread_name_prefix="review")
        try:
            super().__init__((_ADDRESS, port), _Handler)
        except OSError as error:
            raise InputError(f"Cannot listen on port {port}: {error.strerror}. Try another --port.") from None

    @property
    def url(self) -> str:
        return f"http://{_ADDRESS}:{self.server_address[1]}/{self.token}/"

    def file(self, name: str) -> Response:
        if path := self._files.get(name or "index.html"):
            return Response(HTTPStatus.OK, path.read_bytes(), _MEDIA_TYPES[path.suffix])
        return _problem(HTTPStatus.NOT_FOUND, "There is no such file.")

    def call(self, name: str, body: bytes) -> Response:
        if name not in self._calls:
            return _problem(HTTPStatus.NOT_FOUND, "There is no such call.")
        try:
            return _json(HTTPStatus.OK, self._worker.submit(self._calls[name], _arguments(body)).result())
        except ChangedError as error:
            return _json(
                HTTPStatus.CONFLICT, {"message": str(error), "now": error.now, "wanted": error.wanted}
            )
        except (MemflushError, OSError) as error:
            status = (
                HTTPStatus.BAD_REQUEST if isinstance(error, InputError) else HTTPStatus.INTERNAL_SERVER_ERROR
            )
            return _problem(status, self._invocation.complete(str(error)))
        except Exception:
            log.exception("The review page's call %r failed.", name)
            return _problem(HTTPStatus.INTERNAL_SERVER_ERROR, "memflush failed. Its terminal says why.")

    def server_close(self) -> None:
        """Returns once a verdict that is being written is whole."""
        super().server_close()
        self._worker.shutdown()


class _Handler(BaseHTTPRequestHandler):
    server: ReviewServer
    timeout = 30
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(ConnectionError):  # the tab was closed
            super().handle()

    def do_GET(self) -> None:
        self._send(self._response())

    def do_POST(self) -> None:
        self._send(self._response())

    def log_message(self, format: str, *arguments: object) -> None:
        """Every path holds the token, so none is logged."""

    def _response(self) -> Response:
        knock = guard.Knock(self.command, self.path, self.headers["Host"], self.headers["Origin"])
        if refusal := guard.refusal(knock, self.server.token):
            return _problem(HTTPStatus.FORBIDDEN, refusal)
        _, name = guard.split(self.path)
        if name is None:  # the page's relative addresses need the slash
            return Response(HTTPStatus.TEMPORARY_REDIRECT, b"", location=f"/{self.server.token}/")
        if self.command == "GET":
            return self.server.file(name)
        length = self.headers.get("Content-Length", "")
        if not (length.isdecimal() and len(length) < 10 and int(length) <= _LARGEST_BODY):
            return _problem(HTTPStatus.BAD_REQUEST, "A call needs a Content-Length of at most 1 MB.")
        return self.server.call(name.removeprefix("api/"), self.rfile.read(int(length)))

    def _send(self, response: Response) -> None:
        self.send_response(response.status)
        headers = guard.HEADERS | {
            "Content-Type": f"{response.media_type}; charset=utf-8",
            "Content-Length": str(len(response.body)),
        }
        if response.location:
            headers["Location"] = response.location
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(response.body)


def _arguments(body: bytes) -> Arguments:
    try:
        return Arguments(json.loads(body))  # orjson would refuse half an emoji, which a browser can send
    except (ValueError, RecursionError):
        raise InputError("The arguments are not JSON.") from None


def _json(status: HTTPStatus, value: object) -> Response:
    return Response(status, orjson.dumps(value), "application/json")


def _problem(status: HTTPStatus, message: str) -> Response:
    return Response(status, message.encode(errors="replace"))
