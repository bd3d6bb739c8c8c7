"""What the gateway's hooks, tools and commands can ask of one workspace."""

from dataclasses import replace
from datetime import datetime

from memflush.audience import UNKNOWN
from memflush.doctor import status
from memflush.errors import InputError
from memflush.flush.remember import remember
from memflush.journal.records import Disposition, FlushResult, Reason
from memflush.models.chat.choice import HOST
from memflush.notes.item import Kind
from memflush.service.answering import answering
from memflush.service.background import Activity, Background
from memflush.service.conversation import ChatStatus, Conversation
from memflush.service.previews import Previews
from memflush.service.recollection import Recollection
from memflush.service.review import Review
from memflush.service.worker import Worker
from memflush.store import Store

_TOLD = "owner_was_told"


class Service:
    def __init__(self, store: Store, started: datetime, worker: type[Worker] = Worker) -> None:
        """What was said before the first start ever is history: searchable, but not flushed."""
        self.store = store
        self._flusher = store.runner.flusher(store.settings.flush.model or HOST, metered=True)
        self.recollection = Recollection(store, self._read)
        self.review = Review(store)
        self.previews = Previews(store, self._flusher, self._read)
        self._background = Background(
            store, self._flusher, started.timestamp(), self.previews.awaits_choice, worker
        )

    @property
    def holds_for_review(self) -> bool:
        return self.store.settings.curation.hold_for_review

    def start(self) -> None:
        self._background.start()

    def stop(self) -> None:
        self._background.stop()

    def hear(self, activity: Activity) -> None:
        """Returns at once."""
        self._background.hear(activity)

    @answering
    def remember(self, conversation: Conversation, text: str, kind: Kind) -> bool:
        """Whether the note is new."""
        if not self._is_on_record(conversation):
            raise InputError("Not saved: this conversation is off the record.")
        session = self._read(conversation) or conversation.session_key
        self.previews.refuse_choice_by_agent(conversation, session)
        finding = remember(
            self.store.writer,
            self.store.journal,
            text,
            kind,
            agent=conversation.agent,
            session=session,
            chat=conversation.chat,
            now=self.store.clock(),
        )
        return finding.verdict is Disposition.WRITTEN

    @answering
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

    @answering
    def status(self, conversation: Conversation) -> ChatStatus:
        session = self._session_of(conversation) or ""
        overall = status.as_journalled(self.store, session) if conversation.is_private else None
        return ChatStatus(
            on_record=self._is_on_record(conversation),
            pending_messages=self.store.ledger.count_pending(session, conversation.chat),
            context_tokens=self.store.schedule.gauge(session).context_tokens,
            overall=overall and replace(overall, error=self._background.fault() or overall.error),
        )

    @answering
    def set_recording(self, conversation: Conversation, on: bool) -> None:
        if not conversation.is_stored:
            raise InputError("Nothing of this conversation is stored, and no command changes that.")
        if conversation.chat == UNKNOWN:
            raise InputError("OpenClaw did not say whose chat this is, so nothing was changed.")
        self.store.receipts.set_recording(conversation.session_key, conversation.chat, on, self.store.clock())

    @answering
    def take_notice(self, conversation: Conversation) -> str | None:
        """A lasting failure or a proposal, the first time that the owner is there in private to hear it."""
        failure = self._take_failure(conversation)
        return failure or (self._background.chores.take_notice() if conversation.is_private else None)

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

    def _is_on_record(self, conversation: Conversation) -> bool:
        key, chat = conversation.session_key, conversation.chat
        return conversation.is_stored and self.store.receipts.was_recording(key, chat, self.store.clock())
