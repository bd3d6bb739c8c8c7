"""JSON-RPC 2.0 in both directions over a pair of streams, one message a line."""

import itertools
import json
import logging
import threading
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Executor, Future
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, BinaryIO

from memflush.errors import MemflushError
from memflush.text import whole_characters

Json = dict[str, Any]

_FAILED = -32000
_NO_SUCH_METHOD = -32601

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Method:
    handle: Callable[[Json], object]
    lane: Executor
    """Where it runs. The reading thread must stay free, to hear answers and the end of the input."""


class RemoteError(Exception):
    """The other side answered with an error, or is gone."""

    def __init__(self, message: str, code: str | None = None, cause: Json | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.cause = cause


class Peer:
    def __init__(self, output: BinaryIO) -> None:
        self._output = output
        self._writing = threading.Lock()
        self._ids = itertools.count(1)
        self._waiting: dict[int, Future[Any]] = {}
        self._is_closed = False

    def serve(self, lines: Iterable[bytes], methods: Mapping[str, Method]) -> None:
        """Returns at the end of the input, having failed the calls that still wait."""
        for line in lines:
            try:
                self._receive(_parsed(line), methods)
            except (ValueError, TypeError, KeyError, RecursionError):
                log.warning("ignored %d bytes from the adapter that are no JSON-RPC message", len(line))
        self._is_closed = True
        while self._waiting:
            with suppress(KeyError):  # its caller has just given up
                self._waiting.popitem()[1].set_exception(RemoteError("the gateway has stopped"))

    def call(self, method: str, params: Json, timeout: float) -> Any:
        """The other side's result. Raises `RemoteError` or `TimeoutError`."""
        id_ = next(self._ids)
        answer: Future[Any] = Future()
        self._waiting[id_] = answer
        try:
            if self._is_closed:
                raise RemoteError("the gateway has stopped")
            self._send(id=id_, method=method, params=params)
            return answer.result(timeout)
        finally:
            self._waiting.pop(id_, None)

    def _receive(self, message: Json, methods: Mapping[str, Method]) -> None:
        if "method" not in message:
            self._settle(message)
        elif method := methods.get(message["method"]):
            method.lane.submit(self._answer, method, message)
        else:
            self._refuse(message, _NO_SUCH_METHOD, f"there is no method {message['method']}")

    def _settle(self, reply: Json) -> None:
        answer = self._waiting.pop(reply["id"], None)
        if answer and (error := reply.get("error")):
            data = error.get("data", {})
            answer.set_exception(RemoteError(error["message"], data.get("code"), data.get("cause")))
        elif answer:
            answer.set_result(reply.get("result"))

    def _answer(self, method: Method, request: Json) -> None:
        try:
            result = method.handle(request.get("params", {}))
            if "id" in request:
                self._send(id=request["id"], result=result)
        except MemflushError as error:
            self._refuse(request, _FAILED, str(error))
        except Exception as error:
            log.exception("%s failed", request["method"])
            self._refuse(request, _FAILED, f"an unexpected {type(error).__name__}; see the gateway's log")

    def _refuse(self, request: Json, code: int, message: str) -> None:
        if "id" in request:
            self._send(id=request["id"], error={"code": code, "message": message})
        else:
            log.warning("%s failed: %s", request["method"], message)

    def _send(self, **message: object) -> None:
        line = json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n"
        # A broken pipe (EINVAL on Windows) means that the gateway is gone, and the end of the input follows.
        with self._writing, suppress(OSError):
            self._output.write(line)
            self._output.flush()


def _parsed(line: bytes) -> Json:
    """JavaScript can send half an emoji, which orjson refuses and UTF-8 cannot hold."""
    whole = whole_characters(json.dumps(json.loads(line), ensure_ascii=False))
    message = json.loads(whole)
    if not isinstance(message, dict):
        raise TypeError("a message is an object")
    return message
