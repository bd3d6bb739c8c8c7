"""Showing a range to a model a second time. What was written once is never written again."""

from collections.abc import Sequence
from dataclasses import replace

from memflush.curation.audit import Scope, moments, sessions_named
from memflush.errors import InputError
from memflush.flush import runner
from memflush.flush.extractors import extractor_named
from memflush.journal.records import FlushResult, Reason
from memflush.journal.schedule import Demand
from memflush.message import Message
from memflush.models.chat.choice import HOST, runs_in_gateway
from memflush.progress import Progress
from memflush.search.index.schema import as_json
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
        for message in messages:
            store.journal.db.execute("UPDATE messages SET state = 'pending' WHERE key = ?", [message.key])
        return store.runner.flush_pending(None, None, progress)

    settings = (
        replace(store.settings, flush=replace(store.settings.flush, prompt=prompt))
        if prompt
        else store.settings
    )
    flusher = store.runner.flusher(extractor_named(name, settings, store.host))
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
    if not flushes and scope == Scope():
        raise InputError(
            "Name a range: the number of a flush, as `memflush audit` shows it, a day or a session."
        )
    for flush in flushes:
        if not store.journal.db.value("SELECT 1 FROM flushes WHERE id = ?", [flush]):
            raise InputError(f"There is no flush {flush}. `memflush audit` shows their numbers.")
    return store.journal.select(
        """state IN ('flushed', 'empty') AND (text != '' OR calls != '') AND at >= ?1 AND at < ?2
           AND (?3 = '[]' OR session IN (SELECT value FROM json_each(?3)))
           AND (?4 = '[]' OR EXISTS (
               SELECT 1 FROM flushes f WHERE f.id IN (SELECT value FROM json_each(?4))
               AND f.session = messages.session AND f.chat = messages.chat
               AND position BETWEEN f.first AND f.last))
           ORDER BY position""",
        *moments(store, scope).values(),
        as_json(sessions_named(store, scope.session)),
        as_json(list(flushes)),
    )
