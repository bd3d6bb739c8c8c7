"""Feeding a saved transcript through the live code path."""

import logging
from collections.abc import Iterator, Sequence, Set
from datetime import datetime
from pathlib import Path

from memflush.audience import UNKNOWN, is_direct
from memflush.config.owners import command_to_list
from memflush.flush.extractors import Extractor
from memflush.flush.intake import Tally
from memflush.flush.runner import Patience, Report, Runner
from memflush.journal.records import FlushResult, Reason
from memflush.message import Entry, Role, Session
from memflush.progress import Progress
from memflush.transcripts.source import Batch, Json, Source

_NOBODY = frozenset({"*"})
"""A list of owners that matches no sender. With an empty one, the sender of a direct chat is presumed."""

log = logging.getLogger(__name__)


def replay(
    runner: Runner, paths: Sequence[Path], model: str | Extractor, window: int | None, progress: Progress
) -> Report:
    intake, flusher = runner.intake, runner.flusher(model)
    sources = intake.sources_in(paths)
    patience, tally = Patience(), Tally()
    results: list[FlushResult] = []
    for source in sources:
        session = source.session.id
        for step in intake.follow(_Unpresuming(source), flush_all=True, window=window):
            tally.add(step.new_messages, step.problems)
            results += runner.drain(flusher, patience, session)
            progress(f"Replaying {source.short_name}", step.done, step.total)
        intake.demand(session, Reason.END)
        results += runner.drain(flusher, patience, session)
    tally.refuse_excess()
    pending = sum(runner.ledger.count_pending(session) for session in {s.session.id for s in sources})
    return Report(results, pending, flusher.model, patience.error, tally.new_messages, tally.broken_lines)


class _Unpresuming:
    """A transcript in which nobody is presumed to be the owner if several people could be."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self.name, self.short_name, self.id = source.name, source.short_name, source.id
        self.session = source.session

    def ends_at(self, cursor: Json) -> bool:
        return self._source.ends_at(cursor)

    def read(self, cursor: Json, session: Session, owners: Set[str], now: datetime) -> Iterator[Batch]:
        if not (owners or self.ends_at(cursor)) and self._has_several_senders(session, now):
            log.warning(
                "%s has several senders and no owner is listed, so none of them is taken for the owner. "
                "To name one, run `%s` before you replay.",
                self.name,
                command_to_list(),
            )
            owners = _NOBODY
        return self._source.read(cursor, session, owners, now)

    def _has_several_senders(self, session: Session, now: datetime) -> bool:
        events = (event for batch in self._source.read({}, session, _NOBODY, now) for event in batch.events)
        said = (e.message for e in events if isinstance(e, Entry) and e.message.role is Role.USER)
        # Some envelopes name no channel, and then only the name tells senders apart.
        senders = (
            message.speaker if message.chat == UNKNOWN else message.chat
            for message in said
            if message.chat == UNKNOWN or is_direct(message.chat)
        )
        first = next(senders, None)
        return any(sender != first for sender in senders)
