"""Showing a range to a model a second time. What was written once is never written again."""

from collections.abc import Sequence
from dataclasses import replace

from memflush.curation.audit import Scope, extent_of, flush_numbered
from memflush.errors import InputError
from memflush.flush import runner
from memflush.flush.extractors import extractor_named
from memflush.journal.records import FlushResult, Reason
from memflush.journal.schedule import Demand
from memflush.message import Message
from memflush.models.chat.choice import HOST, runs_in_gateway
from memflush.progress import Progress
from memflush.store import Store


def reflush(
    store: Store,
    flushes: Sequence[int],
    scope: Scope,
    model: str | None,
    prompt: str | None,
    progress: Progress,
) -> runner.Report:
    messages = _settled(store, flushes, scope)
    name = model or store.settings.flush.model or HOST
    if runs_in_gateway(name) and store.host is None and not (model or prompt):
        store.ledger.make_pending(messages)
        return store.runner.flush_pending(None, None, progress)

    settings = (
        replace(store.settings, flush=replace(store.settings.flush, prompt=prompt))
        if prompt
        else store.settings
    )
    flusher = store.runner.flusher(extractor_named(name, settings, store.meter.model))
    results: list[FlushResult] = []
    error = None
    sessions = list(dict.fromkeys(message.session for message in messages))
    for done, session in enumerate(sessions):
        progress("Flushing again", done, len(sessions))
        run = flusher.again(
            Demand.unscheduled(session, Reason.MANUAL), [m for m in messages if m.session == session]
        )
        results += run.results
        if run.error:
            error = str(run.error)
            break
    return runner.Report(results, store.ledger.count_pending(), name, error)


def _settled(store: Store, flushes: Sequence[int], scope: Scope) -> list[Message]:
    """A kind is no range: messages have none."""
    if not flushes and replace(scope, kind=None) == Scope():
        raise InputError(
            "Name a range: the number of a flush, as `memflush audit` shows it, a day or a session."
        )
    numbers = [flush_numbered(store, number).id for number in flushes]
    return store.reports.settled(extent_of(store, scope), numbers)
