"""Runs gate, gather, select and brief within one deadline. Nothing that goes wrong here holds up a reply."""

import logging
import sqlite3
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from copy import copy
from dataclasses import replace
from datetime import date, datetime
from functools import cache
from itertools import islice
from typing import TypeVar

from memflush.audience import Viewer
from memflush.config.settings import Settings
from memflush.errors import MemflushError
from memflush.journal import Journal, context
from memflush.language.timeframes import timeframe_in
from memflush.models.chat import ChatModel
from memflush.models.chat.choice import LOCAL
from memflush.notes.format import was_reworded
from memflush.notes.layout import PRIVATE_NOTES
from memflush.recall import brief, expansion, rules
from memflush.recall.agenda import Agenda, Reminders, agenda_of
from memflush.recall.current import dated, still_holding
from memflush.recall.gate import Gate, Signal, gate
from memflush.recall.instructions import Section
from memflush.recall.judges import ChatJudge, CrossEncoderJudge, Judge, KeywordJudge
from memflush.recall.later import later_words, newest_first
from memflush.recall.select import Assessment, chosen, first_few, judged, worth_judging
from memflush.recall.standing import StandingTexts, mark_of
from memflush.recall.timely import days_said, timely
from memflush.recall.trace import Brief, Trace
from memflush.search.hit import Found, Hit
from memflush.search.index import Index
from memflush.search.searcher import Searcher
from memflush.search.weights import CANDIDATES
from memflush.search.workers import Deadline, Workers
from memflush.tokens import count_tokens

_FAILURES = (MemflushError, OSError, sqlite3.Error)
_NO_CHAT_MODEL = {None, LOCAL, KeywordJudge.name}
_LIKELIEST = 3
_STANDING_TEXT_MS = 2_000
"""A turn without its constraints, and without the provider's cache, is worse than a short wait."""

T = TypeVar("T")

log = logging.getLogger(__name__)


class Recaller:
    def __init__(
        self,
        settings: Settings,
        journal: Journal,
        index: Index,
        searcher: Searcher,
        chat_model: Callable[[str], ChatModel],
        clock: Callable[[], float],
    ) -> None:
        self._settings = settings
        self._journal = journal
        self._index = index
        self._searcher = searcher
        self._clock = clock
        self._workers = Workers("recall")
        self._retracted = searcher.retracted
        self.standing = StandingTexts(settings.recall, journal, index, self._retracted, self._today)
        self._chat_model: Callable[[str], ChatModel] = cache(chat_model)

    def recall(
        self,
        prompt: str,
        viewer: Viewer,
        *,
        session: str | None = None,
        previous_turn: str | None = None,
        loaded: Collection[str] = (),
        given: Collection[str] = (),
        is_trial: bool = False,
    ) -> Brief:
        """The brief for a prompt.

        `previous_turn` defaults to the user's last in the session. `loaded` are the paths of the notes that
        the host has put in the prompt, and `given` the ids of the items that are there.
        A trial does not count as a recall of its items.
        """
        started, options = time.monotonic(), self._settings.recall
        if not options.enabled:
            return Brief("", [], Trace(Gate(Signal.OFF)))
        deadline = Deadline.after(options.deadline_ms)
        running = Trace(gate(prompt, previous_turn or ""))

        def steps() -> None:
            cycle = context.cycle_of(self._journal, session) if session else None
            if cycle and previous_turn is None:
                running.gate = gate(prompt, context.last_user_turn(self._journal, cycle, viewer))
            self._gather(running, viewer, cycle, loaded, given, deadline)
            self._select(running, viewer, deadline)

        if running.gate.is_open or session:
            self._attempt(steps, running, deadline)
        # A copy, as steps that are late go on writing.
        trace = replace(running, verdicts=copy(running.verdicts), notices=copy(running.notices))
        text, hits = self._brief(trace, viewer, deadline)
        if items := [hit.item for hit in hits if hit.item and not is_trial]:
            self._workers.start(lambda: self._index.count_recalls(items, self._today()))
        trace.milliseconds = round(1000 * (time.monotonic() - started))
        return Brief(text, hits, trace)

    def agenda(self, viewer: Viewer) -> Agenda:
        self._index.refresh_notes()
        return agenda_of(self._index.items(viewer), self._today())

    def reminder(self, viewer: Viewer, turn: str | None, besides: Collection[str]) -> Section:
        """What is due, for the owner's first turn of a day."""
        options = self._settings.recall
        reminders = Reminders(self._journal, options.agenda_tokens if options.enabled else 0)
        return reminders.for_turn(self._index.items, viewer, self._today(), turn, besides)

    def expand(self, reference: str, viewer: Viewer, reach: int = expansion.REACH) -> expansion.Expansion:
        self._index.refresh_notes()
        return expansion.expand(reference, viewer, reach, self._journal, self._index, self._settings.zone)

    def warm_up(self) -> None:
        """Do now whatever would make the first recall miss its deadline. It may take seconds."""
        self._searcher.warm_up()
        self._retracted.on(self._today())
        count_tokens("")
        for name in {self._settings.recall.selector, self._settings.recall.reteller} - _NO_CHAT_MODEL:
            with suppress(MemflushError):  # each recall that misses the model says why
                self._chat_model(str(name))

    def close(self) -> None:
        self._workers.close()

    def _gather(
        self,
        trace: Trace,
        viewer: Viewer,
        cycle: context.Cycle | None,
        loaded: Collection[str],
        given: Collection[str],
        deadline: Deadline,
    ) -> None:
        marks = self.standing.marks_in_prompt(cycle, viewer) if cycle else []
        if trace.gate.is_open:
            self._index.refresh_notes(glance=True)
        elif not marks:
            return
        messages = context.message_keys(self._journal, cycle.session, cycle.kept_from) if cycle else set()
        corrections = self.standing.corrections(marks, viewer)
        trace.corrections = [hit for hit in corrections if hit.message not in messages]
        known = {*marks, *given, *map(mark_of, corrections)}

        def is_in_context(hit: Hit) -> bool:
            # The context has what was said, and not what a person has since made of it.
            is_said = hit.message in messages and not (
                hit.item and was_reworded(hit.item, hit.message or "", hit.text)
            )
            return is_said or hit.path in loaded or mark_of(hit) in known

        def leave_out(hit: Hit) -> bool:
            trace.in_context += (is_left_out := is_in_context(hit))
            return is_left_out

        if trace.gate.is_open and not self._answer_by_dates(trace, viewer, is_in_context):
            close = self._searcher.near(trace.gate.query, viewer, deadline.halfway(), trace.notices)
            trace.rules = list(islice(rules.applying(close, self._today(), is_in_context), CANDIDATES))
            gathered = self._searcher.gather(trace.gate.query, viewer, CANDIDATES, deadline, leave_out)
            trace.notices += gathered.notices
            holding = still_holding(gathered.found, trace.gate.query, self._retracted.on(self._today()))
            trace.gathered = worth_judging(list(holding))
            likeliest = [*trace.gathered[:_LIKELIEST], *(rule.found for rule in trace.rules[:_LIKELIEST])]
            hits = (found.hit for found in likeliest)
            trace.later = later_words(hits, self._searcher.matcher, self._today(), is_in_context)

    def _answer_by_dates(self, trace: Trace, viewer: Viewer, is_in_context: Callable[[Hit], bool]) -> bool:
        """Whether that is all there is to say. A list that left out what is in view would seem complete."""
        today = self._today()
        if not (asked := timeframe_in(trace.gate.query, today)):
            return False
        written = self._index.daily_notes(PRIVATE_NOTES, days_said(asked, today), viewer)
        prose = [unit for unit in written if not (unit.item or unit.speaker)]
        found = timely(asked, trace.gate.asks, self._index.items(viewer), prose, today)
        trace.timely = [hit for hit in found.hits if trace.gate.cue is Signal.TIME or not is_in_context(hit)]
        return found.is_all

    def _select(self, trace: Trace, viewer: Viewer, deadline: Deadline) -> None:
        def hear(judge: Judge) -> None:
            trace.judge, trace.verdicts = judge.name, []
            most = self._settings.recall.max_hits
            for assessment in judged(judge, trace.gate, trace.gathered, most, deadline):
                trace.verdicts.append(assessment)

        if not trace.gathered:
            return
        try:
            hear(self._judge(trace, viewer, deadline))
        except MemflushError as error:
            trace.notices.append(f"The selector failed: {str(error).rstrip('.')}.")
            if not (trace.verdicts or deadline.has_passed):
                hear(KeywordJudge())

    def _judge(self, trace: Trace, viewer: Viewer, deadline: Deadline) -> Judge:
        name = self._settings.recall.selector
        if name not in _NO_CHAT_MODEL:
            return ChatJudge(self._chat_model(name), viewer.agent or self._settings.agent)
        model = name == LOCAL and self._searcher.cross_encoder_for(trace.gate.query, deadline, trace.notices)
        return CrossEncoderJudge(model) if model else KeywordJudge()

    def _brief(self, trace: Trace, viewer: Viewer, deadline: Deadline) -> tuple[str, list[Hit]]:
        options, query = self._settings.recall, trace.gate.query
        taken = [Assessment(Found(hit), 0) for hit in trace.corrections[: options.max_hits]]
        answers = chosen(trace.verdicts, options.max_hits - len(taken))
        taken += rules.in_turns(answers, trace.rules, trace.candidates)
        taken = first_few(newest_first(taken, trace.later), options.max_hits)
        listed = trace.timely if trace.gate.cue is Signal.TIME else trace.timely[: options.max_hits]
        taken = [*(Assessment(Found(hit), 0) for hit in listed), *taken]
        taken = [replace(each, found=dated(each.found, self._today())) for each in taken]
        quoted = brief.quoted(taken, query, options.max_tokens, listed)
        if not (options.reteller and quoted.hits and query) or deadline.has_passed:
            return quoted.text, quoted.hits
        name, agent = options.reteller, viewer.agent or self._settings.agent

        def retell() -> str:
            return brief.retold(
                self._chat_model(name), agent, quoted.hits, query, options.max_tokens, deadline
            )

        return self._attempt(retell, trace, deadline) or quoted.text, quoted.hits

    def in_time(self, work: Callable[[], T]) -> T | None:
        """What is chosen for the system prompt, or None if it fails or comes too late."""
        deadline = Deadline.after(max(self._settings.recall.deadline_ms, _STANDING_TEXT_MS))
        try:
            return self._workers.run(work, deadline)
        except _FAILURES as error:
            log.warning("This turn's system prompt goes without memory: %s", str(error) or "it came too late")
            return None

    def _attempt(self, work: Callable[[], str | None], trace: Trace, deadline: Deadline) -> str | None:
        try:
            return self._workers.run(work, deadline)
        except TimeoutError:
            trace.timed_out = True
        except _FAILURES as error:
            trace.notices.append(str(error))
        return None

    def _today(self) -> date:
        return datetime.fromtimestamp(self._clock(), self._settings.zone).date()
