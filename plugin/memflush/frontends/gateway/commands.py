"""The slash commands."""

import logging
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any

from memflush.errors import InputError
from memflush.frontends import display
from memflush.service import Caller, Service

_PATIENCE_SECONDS = 3
_USAGE = (
    "/flush saves what matters in this conversation now.\n"
    "/memflush shows the state of memory.\n"
    "/memflush off takes this conversation off the record, and /memflush on puts it back."
)

log = logging.getLogger(__name__)
_flushes = ThreadPoolExecutor(4, "flush-command")


def run(service: Service, caller: Caller, name: str, arguments: str) -> str:
    """The reply to `/<name> <arguments>`."""
    command = _COMMANDS.get(" ".join([name, *arguments.lower().split()]))
    if command is None:
        raise InputError(_USAGE)
    return command(service, caller)


def _flush(service: Service, caller: Caller) -> str:
    flushing = _flushes.submit(service.flush, caller)
    if wait([flushing], _PATIENCE_SECONDS).done:
        return display.flushes(flushing.result())
    flushing.add_done_callback(_log_failure)
    return "The flush goes on in the background. /memflush shows how it went."


def _log_failure(flushing: Future[Any]) -> None:
    if error := flushing.exception():
        log.error("/flush failed: %s", error)


def _status(service: Service, caller: Caller) -> str:
    return display.chat_status(service.status(caller))


def _off(service: Service, caller: Caller) -> str:
    service.set_recording(caller, False)
    return "This conversation is off the record until /memflush on. OpenClaw still keeps its own transcript."


def _on(service: Service, caller: Caller) -> str:
    service.set_recording(caller, True)
    return "This conversation is on the record from here on."


_COMMANDS: dict[str, Callable[[Service, Caller], str]] = {
    "flush": _flush,
    "memflush": _status,
    "memflush status": _status,
    "memflush off": _off,
    "memflush on": _on,
}
