"""Feeding a saved transcript through the live code path."""

from collections.abc import Sequence
from pathlib import Path

from memflush.flush.extractors import Extractor
from memflush.flush.intake import Tally
from memflush.flush.runner import Patience, Report, Runner
from memflush.journal.records import FlushResult, Reason
from memflush.progress import Progress


def replay(
    runner: Runner, paths: Sequence[Path], model: str | Extractor, window: int | None, progress: Progress
) -> Report:
    intake, flusher = runner.intake, runner.flusher(model)
    sources = intake.sources_in(paths)
    patience, tally = Patience(), Tally()
    results: list[FlushResult] = []
    for source in sources:
        session = source.session.id
        for step in intake.follow(source, flush_all=True, window=window):
            tally.add(step.new_messages, step.problems)
            results += runner.drain(flusher, patience, session)
            progress(f"Replaying {source.short_name}", step.done, step.total)
        intake.demand(session, Reason.END)
        results += runner.drain(flusher, patience, session)
    runner.reconcile(flusher, patience)
    tally.refuse_excess()
    pending = sum(runner.ledger.count_pending(session) for session in {s.session.id for s in sources})
    return Report(results, pending, flusher.model, patience.error, tally.new_messages, tally.broken_lines)
