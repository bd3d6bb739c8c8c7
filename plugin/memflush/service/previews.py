"""Previews that wait for the owner's choice. The agent may pass a choice on, but never make it."""

from collections.abc import Callable, Collection
from concurrent.futures import Future, wait
from dataclasses import dataclass

from memflush.curation import preview
from memflush.curation.preview import Preview
from memflush.errors import InputError
from memflush.flush.flusher import Flusher
from memflush.journal.records import Finding
from memflush.search.workers import Workers
from memflush.service.conversation import Conversation
from memflush.service.recent import Recent
from memflush.store import Store, recovers

_PATIENCE_SECONDS = 15
"""The adapter waits a little longer than this for an answer."""
_TIME_TO_CHOOSE_SECONDS = 600
_SESSIONS = 20


@dataclass
class _Open:
    making: Future[Preview]
    asked_at: float
    forgets: int
    was_shown: bool = False
    shown_in_turn: str | None = None
    by_agent: bool = False


class Previews:
    def __init__(
        self, store: Store, flusher: Flusher, catch_up: Callable[[Conversation], str | None]
    ) -> None:
        self.store = store
        self._flusher = flusher
        self._catch_up = catch_up
        self._workers = Workers("preview")
        self._open: Recent[str, _Open] = Recent(_SESSIONS)
        """By session."""
        self._turns: Recent[str, str] = Recent(_SESSIONS)
        """By session key, the last turn that the owner began there."""

    @recovers
    def begin_turn(self, conversation: Conversation, turn: str) -> None:
        if conversation.is_private:
            self._turns.put(conversation.session_key, turn)

    @recovers
    def show(self, conversation: Conversation, *, by_agent: bool) -> list[Finding] | None:
        """What a flush would save. None while the model still reads, and then the next call has it."""
        conversation.require_owner()
        session = self._catch_up(conversation) if conversation.is_stored else None
        if session is None:
            return []
        offer = self._open.get(session)
        if offer is None or offer.was_shown or not self.awaits_choice(session):
            making = self._workers.start(
                lambda: preview.preview(self.store, self._flusher, session, conversation.chat)
            )
            offer = _Open(making, self.store.clock(), len(self.store.receipts.debts()))
            self._open.put(session, offer)
        if not wait([offer.making], _PATIENCE_SECONDS).done:
            return None
        if offer.making.exception() or not offer.making.result().findings:
            self._open.discard(session)
        if len(self.store.receipts.debts()) != offer.forgets:
            self._open.discard(session)  # it may have words that were forgotten since
            return None
        offer.was_shown, offer.by_agent = True, by_agent
        offer.shown_in_turn = self._turns.get(conversation.session_key)
        return offer.making.result().findings

    @recovers
    def save(self, conversation: Conversation, numbers: Collection[int], *, by_agent: bool) -> list[Finding]:
        conversation.require_owner()
        session = self._catch_up(conversation) or ""
        offer = self._open.get(session)
        if offer is None or not offer.was_shown:
            raise InputError("There is no preview to choose from. /memflush preview makes one.")
        if by_agent:
            self.refuse_choice_by_agent(conversation, session)
        saved = preview.save(self.store, offer.making.result(), numbers, was_retold=offer.by_agent)
        self._open.discard(session)
        return saved

    def refuse_choice_by_agent(self, conversation: Conversation, session: str) -> None:
        """Until the owner has spoken again, whatever the agent saves would be its own choice."""
        offer = self._open.get(session)
        is_unanswered = (
            offer and offer.was_shown and offer.shown_in_turn == self._turns.get(conversation.session_key)
        )
        if is_unanswered and conversation.is_private:
            raise InputError("Not saved: the user has not chosen yet. Show the preview, and end your turn.")

    def awaits_choice(self, session: str) -> bool:
        offer = self._open.get(session)
        return offer is not None and self.store.clock() - offer.asked_at < _TIME_TO_CHOOSE_SECONDS
