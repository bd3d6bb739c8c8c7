"""Feeding a saved transcript through the live code path."""

import shutil
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from memflush.config.settings import Settings
from memflush.flush.extractors import Extractor, PromptRecorder, extractor_named
from memflush.flush.runner import Patience
from memflush.journal import receipts
from memflush.journal.ledger import FlushResult
from memflush.journal.records import Reason
from memflush.models.chat import Request
from memflush.models.chat.choice import LOCAL
from memflush.operations.flushing import Report, runner_for
from memflush.operations.intake import Tally, sources_in
from memflush.progress import Progress
from memflush.store import Store


@dataclass(frozen=True)
class Rehearsal:
    report: Report
    requests: list[Request]


def replay(
    store: Store, paths: Sequence[Path], model: str | None, window: int | None, progress: Progress
) -> Report:
    name = model or store.settings.flush.model or LOCAL
    return _replay(store, paths, extractor_named(name, store.settings, store.host), window, progress)


def rehearse(settings: Settings, paths: Sequence[Path], window: int | None, progress: Progress) -> Rehearsal:
    """The requests that a replay would send. It runs on a copy, so it writes nothing and calls nobody."""
    with TemporaryDirectory(prefix="memflush-") as scratch:
        copy = replace(settings, state_dir=Path(scratch))
        copied_receipts = Path(scratch, receipts.FILE_NAME)
        with suppress(FileNotFoundError):
            shutil.copyfile(settings.workspace / receipts.FILE_NAME, copied_receipts)
        with closing(Store(copy)) as store:
            store.receipts.path = copied_receipts
            recorder = PromptRecorder(settings)
            return Rehearsal(_replay(store, paths, recorder, window, progress), recorder.requests)


def _replay(
    store: Store, paths: Sequence[Path], extractor: Extractor, window: int | None, progress: Progress
) -> Report:
    sources = sources_in(store, paths)
    runner, patience, tally = runner_for(store, extractor), Patience(), Tally()
    results: list[FlushResult] = []
    for source in sources:
        session = source.session.id
        for step in store.watcher.follow(source, flush_all=True, window=window):
            tally.add(step.new_messages, step.problems)
            results += runner.drain(patience, session)
            progress(f"Replaying {source.short_name}", step.done, step.total)
        store.watcher.demand(session, Reason.END)
        results += runner.drain(patience, session)
    tally.refuse_excess()
    pending = sum(store.ledger.count_pending(session) for session in {s.session.id for s in sources})
    return Report(results, pending, extractor.name, patience.error, tally.new_messages, tally.broken_lines)
