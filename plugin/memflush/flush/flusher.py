"""Carries out one demand: sends its messages to the model in ranges, and copes when that fails."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from memflush.config.settings import Settings
from memflush.errors import MemflushError
from memflush.flush import allowance, copies, digest
from memflush.flush.checks import Checked
from memflush.flush.extractors import Extraction, Extractor
from memflush.flush.prompt import Material
from memflush.flush.reply import Reply
from memflush.flush.writer import Writer, own_chat
from memflush.journal.ledger import Headway, Ledger
from memflush.journal.records import Attempt, Disposition, FlushResult, Outcome
from memflush.journal.schedule import Demand
from memflush.language.terms import subject_words
from memflush.message import Message, Role
from memflush.models.faults import Fault, ModelError
from memflush.notes.item import Item
from memflush.notes.layout import daily_note, inbox_note
from memflush.search.index import Index
from memflush.search.index.retracted import held_items

SUSPECT_RANGE_AFTER = 3
"""After this many failures in a row, find out whether the model or the range is at fault."""
_DEAD_ENDS = 4
"""This many failures in a row of ranges that cannot be split mean that the model is at fault after all."""
_STUBBORN_PER_FLUSH = 3
_KNOWN_ITEMS = 8
_KNOWN_PROJECTS = 30
_PAGE = 5_000

log = logging.getLogger(__name__)


@dataclass
class Run:
    """One try at a demand."""

    demand: Demand
    settles: bool = True
    """False for a second reading, which leaves the messages' states and headway alone."""
    results: list[FlushResult] = field(default_factory=list)
    error: MemflushError | None = None
    """What stopped the run. The demand then stays."""
    model_works: bool = False
    suspects: list[tuple[list[Message], ModelError]] = field(default_factory=list)
    """Ranges that failed and cannot be split, since the model last worked."""
    stubborn_failures: int = 0


class Flusher:
    def __init__(
        self,
        settings: Settings,
        extractor: Extractor,
        ledger: Ledger,
        writer: Writer,
        index: Index,
        clock: Callable[[], float],
        *,
        metered: bool = False,
    ) -> None:
        self.model = extractor.name
        self.chat_model = extractor.chat_model
        self._settings = settings
        self._extractor = extractor
        self._ledger = ledger
        self._writer = writer
        self._index = index
        self._clock = clock
        self._metered = metered

    def run(self, demand: Demand, after_range: Callable[[], None] = lambda: None) -> Run:
        run = Run(demand)
        part: list[Message] = []
        try:
            with self._writer.exclusive():
                pass  # finishes what a crash left half written, before its messages could be sent again
            for part in self._ranges(run):
                if demand.failures >= SUSPECT_RANGE_AFTER and not run.model_works:
                    self._probe(run, part[0])
                self._flush(run, part)
                after_range()
            if run.suspects and not run.model_works:
                raise run.suspects[-1][1]
            self._set_suspects_aside(run)
        except MemflushError as error:
            run.error = error
            run.results.append(self._result(run, part, Outcome.FAILED, error=str(error)))
        return run

    def again(self, demand: Demand, messages: Sequence[Message]) -> Run:
        """Show the model messages that are settled already. Only what is new is written."""
        run = Run(demand, settles=False)
        try:
            for part in self.split(messages):
                self._flush(run, part)
            if run.suspects:
                raise run.suspects[-1][1]
        except MemflushError as error:
            run.error = error
        return run

    def propose(self, demand: Demand, part: list[Message]) -> tuple[Attempt, Reply, Material]:
        """Ask the model about one range, and write nothing."""
        run, material = Run(demand), self._material(part, ())
        extraction = self._extract(run, material)
        attempt = self._attempt_of(run, part, extraction)
        self._ledger.record_probe(attempt)
        return replace(attempt, input_tokens=0, output_tokens=0), extraction.reply, material

    def split(self, messages: Sequence[Message]) -> Iterator[list[Message]]:
        # Several senders can share a session, and a model must never see two chats at once.
        for chat in dict.fromkeys(message.chat for message in messages):
            in_chat = [message for message in messages if message.chat == chat]
            yield from digest.pack(in_chat, self._settings.flush.max_input_tokens)

    def _ranges(self, run: Run) -> Iterator[list[Message]]:
        demand = run.demand
        session, through = demand.session, demand.through
        stubborn = self._ledger.pending(session, after=0, through=through, limit=_PAGE, stubborn=True)
        after = 0
        while page := self._ledger.pending(
            session, after=after, through=through, limit=_PAGE, stubborn=False
        ):
            after = page[-1].position
            yield from self.split(page)
        # Taken in rotation, so that a few hopeless ones do not keep the others waiting.
        start = demand.id * _STUBBORN_PER_FLUSH % max(len(stubborn), 1)
        for message in stubborn[start:] + stubborn[:start]:
            if run.stubborn_failures < _STUBBORN_PER_FLUSH:
                yield digest.abridged([message])

    def _flush(self, run: Run, part: list[Message]) -> None:
        """Halve the range until its parts get through. Each is committed as it ends."""
        headways = [(self._ledger.headway if run.settles else Headway.at_start_of)(m) for m in part]
        if len(part) == 1:
            self._flush_piece(run, part[0], headways[0], 0, len(part[0].text))
            return
        is_begun = any(headway.done for headway in headways)
        if not is_begun and self._fits(part):
            error = self._attempt(run, part, settles=part)
            if error is None:
                return
        for half in digest.halve(part):
            self._flush(run, half)

    def _flush_piece(self, run: Run, message: Message, headway: Headway, start: int, end: int) -> Headway:
        """The same for one message's text. The piece that leaves no other unfinished settles it."""
        done = headway.done_within(start, end)
        if done and done == end - start:
            return headway
        part = [digest.piece_of(message, start, end)]
        middle = digest.middle_of(part[0])
        if middle is None or (not done and self._fits(part)):
            reached = headway.after(start, end)
            is_last = reached.done_within(0, len(message.text)) == len(message.text)
            before = [digest.piece_of(message, first, last) for first, last in headway.done if last == start]
            error = self._attempt(run, part, settles=part if is_last else [], before=before, headway=reached)
            if error is None:
                return reached
            if middle is None:
                self._give_up_on(run, part, error)
                return headway
        headway = self._flush_piece(run, message, headway, start, start + middle)
        return self._flush_piece(run, message, headway, start + middle, end)

    def _fits(self, part: list[Message]) -> bool:
        return digest.size(part) <= self._settings.flush.max_input_tokens

    def _is_the_ranges_fault(self, run: Run, error: ModelError, part: list[Message]) -> bool:
        if error.fault is Fault.MISCONFIGURED or error.retry_after:
            return False
        suspected = run.model_works and run.demand.failures >= SUSPECT_RANGE_AFTER
        return (
            suspected
            or error.fault is Fault.TOO_LARGE
            or (len(part) == 1 and self._ledger.is_stubborn(part[0]))
        )

    def _give_up_on(self, run: Run, part: list[Message], error: ModelError) -> None:
        if self._ledger.is_stubborn(part[0]):
            run.stubborn_failures += 1
            run.results.append(self._result(run, part, Outcome.FAILED, error=str(error)))
            return
        run.suspects.append((part, error))
        if len(run.suspects) > _DEAD_ENDS:
            raise error

    def _set_suspects_aside(self, run: Run) -> None:
        """The model works on other messages, so these are at fault."""
        for part, error in run.suspects:
            self._ledger.mark_stubborn(part)
            log.warning("The message at %s:%d stays pending: %s", part[0].source, part[0].line, error)
            run.results.append(self._result(run, part, Outcome.FAILED, error=str(error)))
        run.suspects.clear()

    def _attempt(
        self,
        run: Run,
        part: list[Message],
        *,
        settles: Sequence[Message],
        before: Sequence[Message] = (),
        headway: Headway | None = None,
    ) -> ModelError | None:
        """Ask and write. An error that is the range's fault is returned, and any other raised."""
        self._writer.ensure_writable()
        material = self._material(part, before)
        self._writer.ensure_not_forgotten(material)
        try:
            extraction = self._extract(run, material) if digest.size(part) else Extraction()
        except ModelError as error:
            if self._is_the_ranges_fault(run, error, part):
                return error
            raise
        checked = self._writer.write(
            self._attempt_of(run, part, extraction),
            extraction.reply,
            material,
            settles=[message.key for message in settles if run.settles],
            headway=headway if run.settles else None,
        )
        if checked.items:
            today = datetime.fromtimestamp(self._clock(), self._settings.zone).date()
            copies.follow_notes(self._settings.workspace, self._index, self._ledger, self._writer, today)
        outcome = Outcome.WRITTEN if checked.items else Outcome.NO_FLUSH
        run.results.append(self._result(run, part, outcome, checked, extraction.input_tokens))
        return None

    def _material(self, part: list[Message], before: Sequence[Message]) -> Material:
        self._index.refresh_notes()
        text = digest.digest(part, self._settings.zone)
        viewer = own_chat(part[0].chat, part[0].agent)
        known = self._index.related_items(text, viewer, _KNOWN_ITEMS)
        held = [item for item in held_items(self._settings.workspace) if viewer.sees(item.chat, item.agent)]
        known += _nearest(held, text)
        earlier = digest.earlier_part(before or self._ledger.earlier(part[0]))
        return Material(part, earlier, known, self._index.projects(viewer)[:_KNOWN_PROJECTS])

    def _probe(self, run: Run, like: Message) -> None:
        """Ask about next to nothing. In an outage this costs far less than the range would."""
        greeting = replace(like, role=Role.USER, text="Hello.", calls=(), rewinds=False)
        extraction = self._extract(run, Material([greeting]))
        self._ledger.record_probe(self._attempt_of(run, [like], extraction))

    def _extract(self, run: Run, material: Material) -> Extraction:
        cost = self._extractor.cost(material)
        if self._metered:
            allowance.require(cost, self._settings, self._ledger, self._clock())
        try:
            extraction = self._extractor.extract(material)
        except ModelError as error:
            # A reply that was of no use has been paid for all the same.
            paid = Extraction(input_tokens=cost if error.fault in (Fault.UNUSABLE, Fault.TOO_LARGE) else 0)
            self._ledger.record_failure(self._attempt_of(run, material.messages, paid), str(error))
            raise
        run.model_works = True
        self._set_suspects_aside(run)
        return extraction

    def _attempt_of(self, run: Run, part: Sequence[Message], extraction: Extraction) -> Attempt:
        return Attempt(
            session=run.demand.session,
            chat=part[0].chat,
            reason=run.demand.reason,
            at=self._clock(),
            first=part[0].position,
            last=part[-1].position,
            model=self.model,
            input_tokens=extraction.input_tokens,
            output_tokens=extraction.output_tokens,
            metered=self._metered,
        )

    def _result(
        self,
        run: Run,
        part: Sequence[Message],
        outcome: Outcome,
        checked: Checked | None = None,
        input_tokens: int = 0,
        error: str | None = None,
    ) -> FlushResult:
        checked = checked or Checked()
        workspace, zone = self._settings.workspace, self._settings.zone
        place = inbox_note if self._settings.curation.hold_for_review else daily_note
        notes = {place(workspace, item.chat, item.day).relative_to(workspace) for item in checked.items}
        by_verdict = {v: tuple(f for f in checked.findings if f.verdict is v) for v in Disposition}
        return FlushResult(
            reason=run.demand.reason,
            status=outcome,
            session=run.demand.session,
            chat=part[0].chat if part else "",
            at=part[-1].at.astimezone(zone) if part else datetime.fromtimestamp(self._clock(), zone),
            messages=len(part),
            context_tokens=run.demand.context_tokens,
            threshold=run.demand.threshold,
            items=by_verdict[Disposition.WRITTEN],
            repeats=by_verdict[Disposition.REPEAT],
            rejected=by_verdict[Disposition.REJECTED],
            notes=tuple(sorted(note.as_posix() for note in notes)),
            input_tokens=input_tokens,
            error=error,
        )


def _nearest(held: Sequence[Item], text: str) -> list[Item]:
    """So that a correction can replace what still waits for review. Of equals, the newest."""
    replaced, said = {item.replaces for item in held}, subject_words(text) if held else set()
    shared = {
        item: len(said & subject_words(item.text)) for item in reversed(held) if item.id not in replaced
    }
    return sorted(filter(shared.get, shared), key=shared.__getitem__, reverse=True)[:_KNOWN_ITEMS]
