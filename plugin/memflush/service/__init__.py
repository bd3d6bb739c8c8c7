"""`Service`: one workspace as a host's hooks, tools and commands see it, where it matters who is asking."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime

from memflush.audience import PRIVATE, UNKNOWN, is_direct, viewer_in
from memflush.curation.audit import AuditedItem, describe
from memflush.curation.curator import Curator
from memflush.curation.inventory import Sieve, inventory
from memflush.curation.items import Shelf
from memflush.curation.recap import Recap, recap
from memflush.doctor import status
from memflush.errors import InputError, MemflushError
from memflush.flush.remember import remember
from memflush.journal.chats import has_spoken
from memflush.journal.records import Finding, FlushResult, Reason
from memflush.models.chat.choice import HOST
from memflush.notes.item import Kind
from memflush.recall.agenda import Agenda
from memflush.recall.context import TASK_FILES, Additions, Context, context_for, loaded_by_host
from memflush.recall.expansion import Expansion
from memflush.recall.trace import Brief, Trace
from memflush.search.searcher import Results
from memflush.service.background import Activity, Background
from memflush.service.conversation import ChatStatus, Conversation
from memflush.service.mending import Mending
from memflush.service.previews import Previews
from memflush.service.recent import Recent
from memflush.service.worker import Worker
from memflush.store import Store, recovers

_TOLD = "owner_was_told"
_ADVISED = "was_told_of_no_owner"
_CONVERSATIONS = 100
_DISCREET_NOTICE = "Search had to do without a model. The owner can see why."

log = logging.getLogger(__name__)


class Service:
    def __init__(self, store: Store, started: datetime, worker: type[Worker] = Worker) -> None:
        """What was said before the first start ever is history: searchable, but not flushed."""
        self.store = store
        self._flusher = store.runner.flusher(store.settings.flush.model or HOST, metered=True)
        self._curator = Curator(store)
        self._briefs: Recent[tuple[object, ...], Brief] = Recent(_CONVERSATIONS)
        self.previews = Previews(store, self._flusher, self._read)
        self.mending = Mending(store, self._read)
        self._background = Background(
            store, self._flusher, started.timestamp(), self.previews.awaits_choice, worker
        )

    @property
    def holds_for_review(self) -> bool:
        return self.store.settings.curation.hold_for_review

    def start(self) -> None:
        self._background.start()

    def await_consent(self) -> None:
        """In place of `start`. Nothing is read, but what is said meanwhile will not count as history."""
        self._background.start_watching()

    def stop(self) -> None:
        self._background.stop()

    def hear(self, activity: Activity) -> None:
        """Returns at once."""
        self._background.hear(activity)

    @recovers
    def before_turn(
        self, conversation: Conversation, prompt: str, bootstrap_limit: int, turn: str = ""
    ) -> Additions:
        """`bootstrap_limit` is how many characters of a file such as MEMORY.md the host loads."""
        if not conversation.is_stored:
            return Additions()  # incognito, or mail and webhooks, which anyone can write
        session = conversation.session_id
        # A compaction or a reset may have come just before this turn.
        with suppress(MemflushError):  # the background meets the same fault, and tells the owner
            session = self._read(conversation)
        loaded = loaded_by_host(self.store.settings.workspace, prompt, bootstrap_limit)
        session = session or conversation.session_key
        context = context_for(self.store.recaller, prompt, conversation.viewer, loaded, session, turn=turn)
        self._briefs.put(self._place_of(conversation), context.brief)
        return self._given(context)

    @recovers
    def before_task(
        self, task: Conversation, audience: Sequence[Conversation], prompt: str, bootstrap_limit: int
    ) -> Additions:
        """For a subagent or a scheduled job. It gets nothing unless all its audience is the owner alone."""
        if not (task.is_stored and audience and all(each.is_private and each.is_stored for each in audience)):
            return Additions()
        loaded = loaded_by_host(self.store.settings.workspace, prompt, bootstrap_limit, TASK_FILES)
        context = context_for(
            self.store.recaller, prompt, viewer_in(PRIVATE, task.agent), loaded, is_task=True
        )
        return self._given(context)

    @recovers
    def last_brief(self, conversation: Conversation) -> Brief | None:
        brief = self._briefs.get(self._place_of(conversation))
        if brief is None:
            return None
        return replace(brief, trace=replace(brief.trace, notices=_for(conversation, brief.trace.notices)))

    @recovers
    def search(self, conversation: Conversation, query: str, limit: int | None) -> Results:
        self.store.index.refresh_notes()
        most = limit or self.store.settings.search.max_results
        results = self.store.searcher.search(query, conversation.viewer, limit=most)
        hits = [replace(hit, notice="") for hit in results.hits]
        return replace(results, hits=hits, notices=_for(conversation, results.notices))

    @recovers
    def expand(self, conversation: Conversation, reference: str) -> Expansion:
        return self.store.recaller.expand(reference, conversation.viewer)

    @recovers
    def items(
        self, conversation: Conversation, sieve: Sieve, since: date | None, until: date | None
    ) -> list[AuditedItem]:
        self.store.index.refresh_notes()
        seen = {(entry.item.chat, entry.item.id) for entry in self.store.index.items(conversation.viewer)}
        return [item for item in inventory(self.store, sieve, since, until) if (item.chat, item.id) in seen]

    @recovers
    def agenda(self, conversation: Conversation) -> Agenda:
        return self.store.recaller.agenda(conversation.viewer)

    @recovers
    def recap(self, conversation: Conversation, project: str | None, since: date | None) -> Recap:
        return recap(self.store, conversation.viewer, project, since)

    @recovers
    def remember(self, conversation: Conversation, text: str, kind: Kind) -> Finding:
        if not self._is_on_record(conversation):
            raise InputError("Not saved: this conversation is off the record.")
        session = self._read(conversation) or conversation.session_key
        self.previews.refuse_choice_by_agent(conversation, session)
        return remember(
            self.store.writer,
            self.store.journal,
            text,
            kind,
            agent=conversation.agent,
            session=session,
            chat=conversation.chat,
            now=self.store.clock(),
        )

    @recovers
    def flush(self, conversation: Conversation) -> list[FlushResult]:
        """One try, at once. Returns the results that the caller may see."""
        if not conversation.is_stored:
            raise InputError("Nothing of this conversation is stored, so there is nothing to flush.")
        session = self._read(conversation)
        if session is None:
            return []
        self.store.intake.demand(session, Reason.MANUAL)
        results: list[FlushResult] = []
        while demands := self.store.schedule.demands(session):
            run = self.store.runner.attempt(self._flusher, demands[0])
            results += run.results
            if run.error:
                break
        if conversation.is_private:
            return results
        return [
            replace(result, notes=(), error=result.error and "the owner can see why")
            for result in results
            if conversation.viewer.sees(result.chat, conversation.agent)
        ]

    @recovers
    def status(self, conversation: Conversation) -> ChatStatus:
        session = self._session_of(conversation) or ""
        overall = status.as_journalled(self.store, session) if conversation.is_private else None
        return ChatStatus(
            on_record=self._is_on_record(conversation),
            pending_messages=self.store.ledger.count_pending(session, conversation.chat),
            context_tokens=self.store.schedule.gauge(session).context_tokens,
            overall=overall and replace(overall, error=self._background.fault() or overall.error),
            owner_advice=conversation.owner_advice,
        )

    @recovers
    def set_recording(self, conversation: Conversation, on: bool) -> None:
        if not conversation.is_stored:
            raise InputError("Nothing of this conversation is stored, and no command changes that.")
        if conversation.chat == UNKNOWN:
            raise InputError("OpenClaw did not say whose chat this is, so nothing was changed.")
        if not on and is_direct(conversation.chat):
            # The host may store this sender as the owner, or under another id, and the switch would miss.
            self._read(conversation)
            if not has_spoken(self.store.journal, conversation.chat):
                raise InputError(
                    "This conversation is still on the record: memflush cannot tell yet which messages are "
                    "yours. Send a harmless one, and then /memflush off again."
                )
        for chat in filter(None, [conversation.chat, conversation.chat_as_guest]):
            self.store.receipts.set_recording(conversation.session_key, chat, on, self.store.clock())

    @recovers
    def last_flush(self, conversation: Conversation) -> list[AuditedItem]:
        """The items of the agent's latest flush that wrote any, as they stand now."""
        conversation.require_owner()
        shelf, written = Shelf(self.store), self.store.ledger.last_written(conversation.agent)
        return [describe(self.store, shelf, placed) for each in written if (placed := shelf.lookup(each.id))]

    def curator_for(self, conversation: Conversation) -> Curator:
        conversation.require_owner()
        return self._curator

    @recovers
    def take_notice(self, conversation: Conversation) -> str | None:
        """A lasting failure or a proposal, the first time that the owner is there in private to hear it.

        While there is no owner, each direct chat is told that, once.
        """
        if failure := self._take_failure(conversation):
            return failure
        return (
            self._background.chores.take_notice()
            if conversation.is_private
            else self._take_advice(conversation)
        )

    def _given(self, context: Context) -> Additions:
        _log_shortfall(context.brief.trace)
        self.store.meter.note_added(context.parts)
        return Additions(context.standing, context.brief.text)

    def _take_advice(self, conversation: Conversation) -> str | None:
        journal, advised = self.store.journal, f"{_ADVISED} {conversation.chat}"
        if not (conversation.owner_advice and conversation.is_stored) or journal.recall(advised):
            return None
        journal.note(advised, self.store.clock())
        return conversation.owner_advice

    def _take_failure(self, conversation: Conversation) -> str | None:
        journal, trouble = self.store.journal, self.store.schedule.trouble()
        fault = self._background.fault() or (trouble.error if trouble and trouble.lasting else None)
        was_told = journal.recall(_TOLD)
        if was_told and not (fault or trouble):
            journal.note(_TOLD, None)
        if was_told or not (fault and conversation.is_private):
            return None
        journal.note(_TOLD, self.store.clock())
        return f"memflush cannot save notes: {fault.rstrip('.')}. The messages stay pending; see /memflush."

    def _read(self, conversation: Conversation) -> str | None:
        """Journal the conversation up to now. Returns the id of its session."""
        self._background.read(Activity(conversation.agent, conversation.session_id))
        return self._session_of(conversation)

    def _session_of(self, conversation: Conversation) -> str | None:
        return conversation.session_id or self.store.schedule.session_with_key(conversation.session_key)

    def _place_of(self, conversation: Conversation) -> tuple[object, ...]:
        """A brief from before a forget is not shown again."""
        return *conversation.place, len(self.store.receipts.debts())

    def _is_on_record(self, conversation: Conversation) -> bool:
        key, chat = conversation.session_key, conversation.chat
        return conversation.is_stored and self.store.receipts.was_recording(key, chat, self.store.clock())


def _for(conversation: Conversation, notices: list[str]) -> list[str]:
    """A notice can name the owner's folders and servers."""
    return [_DISCREET_NOTICE] if notices and not conversation.is_private else notices


def _log_shortfall(trace: Trace) -> None:
    if trace.timed_out:
        log.warning("a recall was cut short at recall.deadlineMs")
    for notice in trace.notices:
        log.warning("a recall fell short. %s", notice)
