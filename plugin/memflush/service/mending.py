"""Changing memory from a chat: through the agent, which can be undone, and by forgetting, which cannot."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

from memflush.curation.curator import Curator
from memflush.curation.forget import Erasure
from memflush.curation.remains import Remains
from memflush.curation.verdicts import Action, Ruling
from memflush.errors import InputError
from memflush.flush.remember import is_hearsay
from memflush.service.conversation import Conversation
from memflush.service.recent import Recent
from memflush.store import Store, recovers

_TIME_TO_AGREE_SECONDS = 600
_CHATS = 20


@dataclass(frozen=True)
class _Asked:
    plan: Erasure
    at: float


class Mending:
    def __init__(self, store: Store, catch_up: Callable[[Conversation], str | None]) -> None:
        self.store = store
        self._catch_up = catch_up
        self._curator = Curator(store)
        self._asked: Recent[tuple[str, str], _Asked] = Recent(_CHATS)

    @recovers
    def judge(
        self, conversation: Conversation, item_id: str, action: Action, text: str | None, due: date | None
    ) -> Ruling:
        conversation.require_owners_turn()
        session = self._catch_up(conversation) or conversation.session_key
        if text and is_hearsay(text, self.store.journal, session, conversation.chat):
            raise InputError("Nothing was changed: those words came from a tool or an agent, not the user.")
        if action is Action.RESOLVE:
            return self._curator.resolve(item_id, text)
        return self._curator.judge(item_id, action, text, due=due)

    def undo(self, conversation: Conversation, item_id: str) -> Ruling:
        conversation.require_owners_turn()
        return self._curator.undo(item_id)

    @recovers
    def ask_to_forget(self, conversation: Conversation, name: str, *, is_project: bool) -> Erasure:
        """`name` is an item's id if there is such an item, and a phrase otherwise."""
        conversation.require_owner()
        self._asked.discard(conversation.place)
        way = "project" if is_project else "item" if self._curator.has_item(name) else "phrase"
        plan = self._curator.erasure(**{way: name})
        if not plan.is_empty:
            self._asked.put(conversation.place, _Asked(plan, self.store.clock()))
        return plan

    def answer(self, conversation: Conversation, *, agrees: bool) -> tuple[Erasure, Remains] | None:
        """Only what was shown in this very chat, and not long ago, is forgotten."""
        conversation.require_owner()
        asked = self._asked.get(conversation.place)
        self._asked.discard(conversation.place)
        if asked is None or self.store.clock() - asked.at > _TIME_TO_AGREE_SECONDS:
            raise InputError("No forget waits for an answer. /memflush forget WORDS shows what would go.")
        return (asked.plan, self._curator.forget(asked.plan)) if agrees else None
