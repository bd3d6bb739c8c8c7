"""Flushing on request, from outside the gateway."""

from dataclasses import dataclass
from datetime import date, datetime, time
from functools import partial

from filelock import FileLock, Timeout

from memflush.flush import digest
from memflush.flush.extractors import Extractor, extractor_named, request_tokens
from memflush.flush.flusher import Flusher
from memflush.flush.prompt import Material, build_request
from memflush.flush.runner import Patience, Runner
from memflush.journal.ledger import FlushResult, results_after
from memflush.journal.records import Reason
from memflush.models.chat.choice import HOST, runs_in_gateway
from memflush.operations.intake import Tally, read_host
from memflush.progress import Progress
from memflush.store import Store

_PAGE = 2_000
_POLL_SECONDS = 0.5


@dataclass(frozen=True)
class Report:
    flushes: list[FlushResult]
    pending_messages: int
    model: str
    error: str | None = None
    """Why messages are still pending."""
    new_messages: int = 0
    broken_lines: int = 0


@dataclass(frozen=True)
class Estimate:
    messages: int
    calls: int
    input_tokens: int


def flusher_for(store: Store, extractor: Extractor, *, metered: bool = False) -> Flusher:
    return Flusher(
        store.settings, extractor, store.ledger, store.writer, store.index, store.clock, metered=metered
    )


def runner_for(store: Store, extractor: Extractor, *, metered: bool = False) -> Runner:
    flusher = flusher_for(store, extractor, metered=metered)
    return Runner(flusher, store.schedule, store.folder, store.clock, store.sleep)


def gateway_lock(store: Store) -> FileLock:
    """Held by a gateway for as long as it serves the workspace."""
    return FileLock(store.folder / "gateway.lock", timeout=0, thread_local=False)


def gateway_is_running(store: Store) -> bool:
    try:
        with gateway_lock(store):
            return False
    except Timeout:
        return True


def flush(store: Store, model: str | None, since: date | None, progress: Progress) -> Report:
    name = model or store.settings.flush.model or HOST
    by_gateway = model is None and runs_in_gateway(name)
    runner = None if by_gateway else runner_for(store, extractor_named(name, store.settings, store.host))
    tally = Tally()
    read_host(store, tally, progress)
    if since:
        store.ledger.revive_history(_start_of(since, store))
    last_flush = store.ledger.last_flush()
    for session in store.ledger.sessions_with_pending():
        store.watcher.demand(session, Reason.MANUAL)

    report = partial(_report_flushing, store, progress, store.ledger.count_pending())
    if runner:
        patience = Patience()
        results, error = runner.drain(patience, after_range=report), patience.error
    else:
        error = _wait_for_gateway(store, report)
        results = results_after(store.journal, store.ledger, store.settings, last_flush)
    return Report(results, store.ledger.count_pending(), name, error, tally.new_messages, tally.broken_lines)


def estimate(store: Store, since: date, progress: Progress) -> Estimate:
    read_host(store, Tally(), progress)
    settings = store.settings
    messages = calls = tokens = after = 0
    while page := store.ledger.history_since(_start_of(since, store), after=after, limit=_PAGE):
        after = page[-1].position
        messages += len(page)
        for session in {message.session for message in page}:
            in_session = [message for message in page if message.session == session]
            for part in digest.pack(in_session, settings.flush.max_input_tokens):
                calls += 1
                tokens += request_tokens(build_request(Material(part), settings.flush, settings.zone))
    return Estimate(messages, calls, tokens)


def _wait_for_gateway(store: Store, report: partial[None]) -> str | None:
    """Only the gateway can reach the host's model. It sees the demands in the journal, and meets them."""
    asked_at = store.clock()
    store.schedule.hasten(asked_at, gap=0)
    while store.schedule.demands():
        if not gateway_is_running(store):
            return (
                "The host's model can be reached only through the gateway, which is not running memflush. "
                "It will flush these messages when it starts. To do it now, pass --model."
            )
        if (trouble := store.schedule.trouble()) and trouble.retry_at > store.clock() + _POLL_SECONDS:
            return trouble.error
        report()
        store.sleep(_POLL_SECONDS)
    return None


def _report_flushing(store: Store, progress: Progress, total: int) -> None:
    progress("Flushing", max(total - store.ledger.count_pending(), 0), total)


def _start_of(day: date, store: Store) -> float:
    return datetime.combine(day, time.min, store.settings.zone).timestamp()
