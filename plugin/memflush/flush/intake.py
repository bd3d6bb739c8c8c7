"""Brings transcripts into the journal and the index, and notes each flush that falls due on the way."""

import logging
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cache, partial
from pathlib import Path

from memflush.config.options import DAY_SECONDS
from memflush.config.settings import Settings
from memflush.errors import InputError, MemflushError
from memflush.flush.trigger import Limits, due, limits_for
from memflush.journal import Journal
from memflush.journal.branches import Aftermath, Branches, Held
from memflush.journal.charges import CONVERSATION, Charge, Charges
from memflush.journal.ledger import Ledger
from memflush.journal.receipts import FORGOTTEN, Receipts
from memflush.journal.records import Gauge, Reason
from memflush.journal.schedule import Schedule
from memflush.message import Boundary, BoundaryKind, Entry, Message, Role, Session, Skip, is_excluded
from memflush.progress import Progress, unreported
from memflush.search.index import Counts, Index
from memflush.text import fingerprint
from memflush.transcripts import Transcripts
from memflush.transcripts.source import Problem, Reach, Source

_NAMED_PROBLEMS = 20

log = logging.getLogger(__name__)


@dataclass
class Tally:
    """What reading some transcripts came to."""

    new_messages: int = 0
    broken_lines: int = 0
    over_limit: Problem | None = field(default=None, repr=False)

    def add(self, new_messages: int, problems: Iterable[Problem]) -> None:
        self.new_messages += new_messages
        for problem in problems:
            self.broken_lines += 1
            if problem.over_limit:
                self.over_limit = self.over_limit or problem
            if self.broken_lines <= _NAMED_PROBLEMS:
                log.warning("%s. It is left out, and the rest is read.", problem)

    def refuse_excess(self) -> None:
        if self.over_limit:
            raise InputError(f"{self.over_limit}.")


@dataclass(frozen=True)
class Indexed:
    new_messages: int
    broken_lines: int
    searchable: Counts


@dataclass(frozen=True)
class Step:
    """One committed batch of a transcript."""

    new_messages: int
    problems: list[Problem]
    done: int
    total: int


class Intake:
    def __init__(
        self,
        settings: Settings,
        journal: Journal,
        receipts: Receipts,
        transcripts: Transcripts,
        index: Index,
        clock: Callable[[], float],
    ) -> None:
        self._settings = settings
        self._journal = journal
        self._receipts = receipts
        self._ledger = Ledger(journal)
        self._schedule = Schedule(journal)
        self._transcripts = transcripts
        self._index = index
        self._clock = clock
        self._branches = Branches(journal)
        self._charges = Charges(journal)
        self.after_reading: Callable[[], None] = lambda: None
        """For a door to set: the notes must follow a rewind before the next flush or recall."""

    def index(self, transcripts: Sequence[Path], progress: Progress) -> Indexed:
        """Make the host's sessions and these files searchable by keywords."""
        tally = Tally()
        for source in self.sources_in(transcripts):
            self._read(source, tally, progress)
        self.read_host(tally, progress)
        self._index.refresh(partial(progress, "Indexing"))
        self.unindex_taken_back()
        tally.refuse_excess()
        return Indexed(tally.new_messages, tally.broken_lines, self._index.counts())

    def catch_up(self) -> None:
        """Before a question is answered. An unreadable host does not keep the notes from answering."""
        try:
            self.read_news()
        except MemflushError as error:
            log.warning("%s", error)
        self._index.refresh()
        self.unindex_taken_back()

    def unindex_taken_back(self) -> None:
        """It can take seconds, so no turn waits for it."""
        if owed := self._branches.owed(Aftermath.INDEX):
            self._index.purge(list(owed))
            self._branches.discharge(Aftermath.INDEX, owed)

    def sources_in(self, paths: Sequence[Path]) -> list[Source]:
        """All of them up front, so that a wrong file is refused before any work is done."""
        return [source for path in paths for source in self._transcripts.in_file(path)]

    def read_host(
        self, tally: Tally | None = None, progress: Progress = unreported, *, changed_only: bool = False
    ) -> None:
        """Looks at every session of the host.

        It opens only those with news, and unless `changed_only`, those in which a flush may have come due.
        """
        self._receipts.catch_up()
        waiting = set() if changed_only else set(self._ledger.sessions_with_pending())
        self._read_within(Reach.EVERYTHING, tally or Tally(), progress, waiting)

    def read_news(self, *, audit: bool = False) -> None:
        """Looks only where the host has written since the last look; with `audit`, at a few old sessions."""
        self._receipts.catch_up()
        self._read_within(Reach.AUDIT if audit else Reach.NEWS, Tally(), unreported, ())

    def read_session(self, agent: str, session_id: str, window: int | None = None) -> None:
        tally = Tally()
        for source in self._transcripts.of_host(agent, session_id):
            self._read(source, tally, window=window)
        self._transcripts.note_talk(agent)
        self.after_reading()

    def follow(self, source: Source, *, flush_all: bool = False, window: int | None = None) -> Iterator[Step]:
        """Journal what is new in a transcript. With `flush_all`, none of it counts as history."""
        session = replace(source.session, key=source.session.key or self._schedule.key_of(source.session.id))
        if is_excluded(session, self._settings.excluded_chats):
            return
        self._receipts.catch_up()
        # A replay has its own cursor, since it must see again what was only indexed before.
        cursor_id = f"replay:{source.id}" if flush_all else source.id
        now = datetime.fromtimestamp(self._clock(), UTC)
        # Parsing and redacting come before the transaction, so that other writers hardly wait.
        for batch in source.read(self._journal.cursor(cursor_id), session, self._settings.owners, now):
            with self._journal.transaction():
                self._schedule.register(session)
                if window:
                    self._schedule.set_window(session.id, window)
                added = self._record(session, batch.events, flush_all=flush_all)
                self._journal.save_cursor(cursor_id, batch.cursor)
            if flush_all:
                self.after_reading()
            yield Step(added, batch.problems, batch.done, batch.total)
        # Also with nothing new: the window may have changed, or a crash may have come just before this.
        self._review(session.id, window)

    def has_read(self, source: Source) -> bool:
        return source.ends_at(self._journal.cursor(source.id))

    def demand(self, session: str, reason: Reason) -> None:
        """Ask for a flush of what is pending in a session."""
        with self._journal.transaction():
            self._schedule.save_gauge(session, self._demand(session, self._schedule.gauge(session), reason))

    def note_compaction(self, session: str) -> None:
        """One that the transcript does not record. It comes after all that has been read."""
        key = fingerprint(session, BoundaryKind.COMPACTION, self._journal.last_position(session))
        boundary = Boundary(key, BoundaryKind.COMPACTION, datetime.fromtimestamp(self._clock(), UTC))
        with self._journal.transaction():
            self._record(Session(session), [boundary], flush_all=False)

    def demand_idle(self) -> None:
        idle_seconds = self._settings.flush.idle_minutes * 60
        if idle_seconds and self._settings.flush.enabled:
            for session in self._schedule.quiet_since(self._clock() - idle_seconds):
                self.demand(session, Reason.IDLE)

    def review_waiting(self) -> None:
        """At a start: other settings, or a crash just after a read, can leave a due flush undemanded."""
        if not self._settings.flush.enabled:
            return
        for session in self._ledger.sessions_with_pending():
            known = Session(session, self._schedule.key_of(session))
            if not is_excluded(known, self._settings.excluded_chats):
                self._review(session, None)

    def limits(self, session: str) -> Limits:
        flush = self._settings.flush
        limits = limits_for(flush, self._schedule.window(session) or flush.context_window)
        if limits.warning:
            _warn_once(limits.warning)
        return limits

    def _read_within(self, reach: Reach, tally: Tally, progress: Progress, waiting: Collection[str]) -> None:
        with self._transcripts.look(reach, self._clock()) as seen:
            sources = [each for each in seen.sources if each.session.id in waiting or not self.has_read(each)]
            for done, source in enumerate(sources, 1):
                try:
                    self._read(source, tally)
                except (InputError, FileNotFoundError) as error:
                    # One bad archive, or one that the host has just removed, must not hide the others.
                    tally.add(0, [Problem(source.name, 0, str(error).rstrip("."))])
                    seen.unread.add(source)
                progress("Reading OpenClaw's sessions", done, len(sources))
        self.after_reading()

    def _read(
        self, source: Source, tally: Tally, progress: Progress = unreported, window: int | None = None
    ) -> None:
        for step in self.follow(source, window=window):
            tally.add(step.new_messages, step.problems)
            progress(f"Reading {source.short_name}", step.done, step.total)

    def _review(self, session: str, window: int | None) -> None:
        if window and window != self._schedule.window(session):
            self._schedule.set_window(session, window)
        gauge = self._schedule.gauge(session)
        if self._settings.flush.enabled and (reason := due(gauge, self.limits(session), gauge.last_at)):
            self.demand(session, reason)

    def _record(self, session: Session, events: list[Entry | Boundary], *, flush_all: bool) -> int:
        gauge = self._schedule.gauge(session.id)
        limits = self.limits(session.id)
        enabled = self._settings.flush.enabled
        added = 0
        for event in map(self._as_first_read, events):
            if isinstance(event, Boundary):
                if self._journal.add_boundary(session.id, event) or (flush_all and gauge.has_pending):
                    if enabled:
                        reason = due(gauge, limits, gauge.last_at)
                        reason = reason if reason is Reason.THRESHOLD else Reason(event.kind)
                        gauge = self._demand(session.id, gauge, reason)
                    gauge = gauge.after_boundary(event)
                continue
            message = event.message
            if is_excluded(session, self._settings.excluded_chats, message.chat):
                continue
            # A backlog is judged at the end of each turn, as it would have been live.
            if (
                enabled
                and message.role is Role.USER
                and (reason := due(gauge, limits, message.at.timestamp()))
            ):
                gauge = self._demand(session.id, gauge, reason)
            before = self._branches.held(message.key)
            is_new = self._add(session, event, gauge, before, flush_all=flush_all)
            added += is_new
            now = self._branches.held(message.key)
            # The gauge counts a message when it joins this session's active path.
            if now and now != before and now.session == session.id and not now.is_taken_back:
                gauge = gauge.after_entry(event, pending=now.state == "pending")
        self._schedule.save_gauge(session.id, gauge)
        return added

    def _as_first_read(self, event: Entry | Boundary) -> Entry | Boundary:
        """A record that was once taken whole stays whole, because receipts and notes name that key."""
        if isinstance(event, Entry) and (whole := event.part_of):
            key = whole.message.key
            if self._receipts.settled_state(key) or self._journal.message(key):
                return whole
        return event

    def _add(
        self, session: Session, entry: Entry, gauge: Gauge, held: Held | None, *, flush_all: bool
    ) -> bool:
        """Whether the message is new, or was history and is now pending. `held` is the journal's copy."""
        message, skip = entry.message, entry.skip
        at = message.at.timestamp()
        state = self._receipts.settled_state(message.key)
        left = message if held else self._left_of(message)
        if state == FORGOTTEN or (left != message and not (left.text or left.calls)):
            message, skip = replace(message, text="", calls=()), Skip.FORGOTTEN
        elif not self._receipts.was_recording(session.key, message.chat, at):
            message, skip = replace(message, text="", calls=()), Skip.OFF_RECORD
        elif not (
            skip or state or flush_all or (self._receipts.was_watching(at) and not session.named_by_user)
        ):
            skip = Skip.HISTORY
        if message.text or message.calls:
            message = left
        if (skip or state) and self._is_too_old(at):
            message, skip = (
                replace(message, text="", calls=()),
                Skip.EXPIRED if skip is Skip.HISTORY else skip,
            )
        state = "skipped" if skip else state or "pending"
        tokens = entry.usage or gauge.context_tokens + entry.tokens
        if held is None:
            self._journal.add(message, state=state, reason=skip, host_id=entry.host_id, context_tokens=tokens)
            if entry.paid:
                self._charges.add([Charge(at, CONVERSATION, entry.paid)])
        if entry.moves or (held and held.session != session.id):
            self._follow_branch(session, entry, held, state, skip)
        if held and held.state == "pending" and held.conversation != session.key and not flush_all:
            self._flush_at_fork(held.session)
        return held is None or (
            flush_all and state == "pending" and self._ledger.revive(message.key, session.id)
        )

    def _left_of(self, message: Message) -> Message:
        """What a forget took does not come back when its transcript is read again."""
        for oblivion in self._receipts.oblivions():
            message = oblivion.left_of(message, self._journal.opener_of)
        return message

    def _follow_branch(
        self, session: Session, entry: Entry, before: Held | None, state: str, skip: Skip | None
    ) -> None:
        """`state` and `skip` are what the message has while it stands."""
        branches, key = self._branches, entry.message.key
        held = before or Held(session.id, session.key, state, skip)
        taken_back = branches.hear(session, entry, held)
        has_moved = taken_back != held.is_taken_back
        if has_moved and taken_back:
            branches.take_back(key, held)
            if before:
                branches.owe(Aftermath.INDEX, key)
        elif has_moved:
            branches.restore(key, state, skip)
        # A new journal cannot tell which branch the notes stand at.
        if has_moved or (before is None and state == "flushed"):
            branches.owe(Aftermath.NOTES, key)

    def _flush_at_fork(self, origin: str) -> None:
        """What a fork shares stays with its origin, where the fork's compaction would not reach it."""
        if self._settings.flush.enabled and self._schedule.gauge(origin).has_pending:
            self.demand(origin, Reason.IDLE)

    def _is_too_old(self, at: float) -> bool:
        days = self._settings.curation.keep_transcript_days
        return 0 < days < (self._clock() - at) / DAY_SECONDS

    def _demand(self, session: str, gauge: Gauge, reason: Reason) -> Gauge:
        self._schedule.add(session, reason, gauge.context_tokens, self.limits(session).threshold)
        return gauge.after_demand(reason)


@cache
def _warn_once(warning: str) -> None:
    log.warning(warning)
