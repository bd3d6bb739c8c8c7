"""The slash commands. The adapter passes arguments through, so a new subcommand is one entry here."""

import logging
import re
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any

from memflush.curation.cueing import Cued
from memflush.curation.verdicts import Action
from memflush.errors import InputError, MemflushError
from memflush.frontends import display
from memflush.frontends.gateway import replies, welcome
from memflush.service import Service
from memflush.service.conversation import Conversation

_PATIENCE_SECONDS = 3
_USAGE = (
    "/flush saves what matters in this conversation now.\n"
    "/memflush shows the state of memory.\n"
    "/memflush setup, /memflush learn and /memflush models are the first steps, and each asks first.\n"
    "/memflush why shows what was recalled for your last message.\n"
    "/memflush last lists the last flush, and /memflush questions what is still open.\n"
    "/memflush agenda shows what is due, and /memflush recap [PROJECT] where things stand.\n"
    "/memflush done ID [ANSWER] closes a task or a question.\n"
    "/memflush drop ID removes an item, and /memflush undo brings it back.\n"
    "/memflush forget ID, WORDS or project NAME erases for good, and shows what first.\n"
    "/memflush pin ID puts an item first among the standing rules, and /memflush unpin ID ends that.\n"
    "/memflush cues helps recall to find your older rules, and shows the cost first.\n"
    "/memflush reconcile finds older items that later ones replace, and /memflush reinstate ID undoes one.\n"
    "/memflush preview lists what is worth saving, and /memflush save 1 2 saves your choice.\n"
    "/memflush off takes this conversation off the record, and /memflush on puts it back."
)

log = logging.getLogger(__name__)
_slow_work = ThreadPoolExecutor(4, "command")


def run(service: Service, conversation: Conversation, name: str, arguments: str) -> str:
    """The reply to `/<name> <arguments>`."""
    line = " ".join([name, *arguments.split()])
    for pattern, command in _COMMANDS.items():
        if match := re.fullmatch(pattern, line, re.IGNORECASE):
            return command(service, conversation, *match.groups())
    raise InputError(_USAGE)


def _flush(service: Service, conversation: Conversation) -> str:
    def flush() -> str:
        return display.flushes(service.flush(conversation), held=service.holds_for_review)

    return _if_quick(flush) or "The flush goes on in the background. /memflush shows how it went."


def _paid_work(service: Service, conversation: Conversation, name: str, agreed: str | None) -> str:
    curator, name = service.curator_for(conversation), name.lower()

    def show_cost() -> str:
        estimate = curator.estimate_cues() if name == "cues" else curator.estimate_reconcile()
        return replies.cost(estimate) + (f" /memflush {name} yes goes ahead." if estimate.items else "")

    def work() -> str:
        result = curator.add_cues() if name == "cues" else curator.reconcile()
        told = replies.cued(result) if isinstance(result, Cued) else replies.reconciled(result)
        if result.error:
            raise MemflushError(f"{told} The model failed: {result.error}")
        return told

    later = f"That goes on in the background. Send /memflush {name} in a while to see what is left."
    return _if_quick(work if agreed else show_cost) or later


def _if_quick(work: Callable[[], str]) -> str | None:
    """Work that takes longer goes on in the background."""
    running = _slow_work.submit(work)
    if wait([running], _PATIENCE_SECONDS).done:
        return running.result()
    running.add_done_callback(_log_failure)
    return None


def _log_failure(running: Future[Any]) -> None:
    if error := running.exception():
        log.error("a command failed in the background: %s", error)


def _status(service: Service, conversation: Conversation) -> str:
    return display.chat_status(service.status(conversation))


def _off(service: Service, conversation: Conversation) -> str:
    service.set_recording(conversation, False)
    reply = "This conversation is off the record until /memflush on. OpenClaw still keeps its own transcript."
    if conversation.unlisted_sender:
        reply += " If you become the owner, send /memflush off again: the owner's chat has its own switch."
    return reply


def _on(service: Service, conversation: Conversation) -> str:
    service.set_recording(conversation, True)
    return "This conversation is on the record from here on."


def _why(service: Service, conversation: Conversation) -> str:
    return replies.why(service.last_brief(conversation))


def _last(service: Service, conversation: Conversation) -> str:
    return replies.last_flush(service.last_flush(conversation))


def _questions(service: Service, conversation: Conversation) -> str:
    return replies.questions(service.curator_for(conversation).questions())


def _drop(service: Service, conversation: Conversation, item_id: str) -> str:
    return replies.changed(service.curator_for(conversation).judge(item_id, Action.DROP))


def _done(service: Service, conversation: Conversation, item_id: str, answer: str | None) -> str:
    return replies.changed(service.curator_for(conversation).resolve(item_id, answer))


def _agenda(service: Service, conversation: Conversation) -> str:
    return replies.agenda(service.agenda(conversation))


def _recap(service: Service, conversation: Conversation, project: str | None) -> str:
    return service.recap(conversation, project, None).markdown


def _ask_to_forget(service: Service, conversation: Conversation, project: str | None, name: str) -> str:
    plan = service.mending.ask_to_forget(conversation, name.strip('"“”«»'), is_project=bool(project))
    return replies.erasure(plan)


def _forget(service: Service, conversation: Conversation, yes: str | None) -> str:
    def forget() -> str:
        done = service.mending.answer(conversation, agrees=bool(yes))
        return replies.forgotten(*done) if done else "Nothing was changed."

    return _if_quick(forget) or "It is being forgotten. In a while, the same request shows if any is left."


def _pin(service: Service, conversation: Conversation, action: str, item_id: str) -> str:
    return replies.pinned(service.curator_for(conversation).judge(item_id, action.lower()))


def _reinstate(service: Service, conversation: Conversation, item_id: str) -> str:
    return replies.undone(service.curator_for(conversation).judge(item_id, Action.REINSTATE))


def _undo(service: Service, conversation: Conversation, item_id: str | None) -> str:
    return replies.undone(service.curator_for(conversation).undo(item_id))


def _preview(service: Service, conversation: Conversation) -> str:
    findings = service.previews.show(conversation, by_agent=False)
    if findings is None:
        return "The conversation is still being read. Send /memflush preview again in a moment."
    return replies.preview_for_owner(findings) if findings else replies.NOTHING_TO_PREVIEW


def _save(service: Service, conversation: Conversation, numbers: str | None) -> str:
    chosen = {int(number) for number in re.findall(r"\d+", numbers or "")}
    return replies.chosen(service.previews.save(conversation, chosen, by_agent=False))


_COMMANDS: dict[str, Callable[..., str]] = {
    r"flush": _flush,
    r"memflush(?: status)?": _status,
    r"memflush setup( yes)?": welcome.set_up,
    r"memflush learn(?: (\d{1,4}))?( yes)?": welcome.learn,
    r"memflush models( yes)?": welcome.models,
    r"memflush off": _off,
    r"memflush on": _on,
    r"memflush why": _why,
    r"memflush last": _last,
    r"memflush questions": _questions,
    r"memflush agenda": _agenda,
    r"memflush recap(?: (.+))?": _recap,
    r"memflush (?:done|resolve) \^?(\w+)(?: (.+))?": _done,
    r"memflush forget (?:(yes)|no)": _forget,
    r"memflush forget (project )?(.+)": _ask_to_forget,
    r"memflush drop \^?(\w+)": _drop,
    r"memflush (pin|unpin) \^?(\w+)": _pin,
    r"memflush (cues|reconcile)( yes)?": _paid_work,
    r"memflush reinstate \^?(\w+)": _reinstate,
    r"memflush undo(?: \^?(\w+))?": _undo,
    r"memflush preview": _preview,
    r"memflush save(?: none|((?:,? ?\b\d{1,4})+))": _save,
}
"""A pattern's groups are its command's further arguments."""
