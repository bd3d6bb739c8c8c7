"""The slash commands."""

import logging
import re
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any

from memflush.errors import InputError
from memflush.frontends import display
from memflush.frontends.gateway import replies
from memflush.service import Caller, Service

_PATIENCE_SECONDS = 3
_USAGE = (
    "/flush saves what matters in this conversation now.\n"
    "/memflush shows the state of memory.\n"
    "/memflush why shows what was recalled for your last message.\n"
    "/memflush last lists the last flush, and /memflush questions what is still open.\n"
    "/memflush drop ID removes an item, and /memflush undo brings it back.\n"
    "/memflush preview lists what is worth saving, and /memflush save 1 2 saves your choice.\n"
    "/memflush off takes this conversation off the record, and /memflush on puts it back."
)

log = logging.getLogger(__name__)
_flushes = ThreadPoolExecutor(4, "flush-command")


def run(service: Service, caller: Caller, name: str, arguments: str) -> str:
    """The reply to `/<name> <arguments>`."""
    line = " ".join([name, *arguments.lower().replace(",", " ").split()])
    for pattern, command in _COMMANDS.items():
        if match := re.fullmatch(pattern, line):
            return command(service, caller, *match.groups())
    raise InputError(_USAGE)


def _flush(service: Service, caller: Caller) -> str:
    flushing = _flushes.submit(service.flush, caller)
    if wait([flushing], _PATIENCE_SECONDS).done:
        return display.flushes(flushing.result(), held=service.holds_for_review)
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


def _why(service: Service, caller: Caller) -> str:
    return replies.why(service.recollection.last_brief(caller))


def _last(service: Service, caller: Caller) -> str:
    return replies.last_flush(service.review.last_flush(caller))


def _questions(service: Service, caller: Caller) -> str:
    return replies.questions(service.review.questions(caller))


def _drop(service: Service, caller: Caller, item_id: str) -> str:
    return replies.dropped(service.review.drop(caller, item_id))


def _undo(service: Service, caller: Caller, item_id: str | None) -> str:
    return replies.undone(service.review.undo(caller, item_id))


def _preview(service: Service, caller: Caller) -> str:
    findings = service.previews.show(caller, by_agent=False)
    if findings is None:
        return "The conversation is still being read. Send /memflush preview again in a moment."
    return replies.preview_for_owner(findings) if findings else replies.NOTHING_TO_PREVIEW


def _save(service: Service, caller: Caller, numbers: str | None) -> str:
    chosen = {int(number) for number in (numbers or "").split()}
    return replies.chosen(service.previews.save(caller, chosen, by_agent=False))


_COMMANDS: dict[str, Callable[..., str]] = {
    r"flush": _flush,
    r"memflush(?: status)?": _status,
    r"memflush off": _off,
    r"memflush on": _on,
    r"memflush why": _why,
    r"memflush last": _last,
    r"memflush questions": _questions,
    r"memflush drop \^?(\w+)": _drop,
    r"memflush undo(?: \^?(\w+))?": _undo,
    r"memflush preview": _preview,
    r"memflush save(?: none|((?: \d{1,4})+))": _save,
}
"""A pattern's groups are its command's further arguments."""
