"""Checking and mending memory from the chat."""

from memflush.curation.audit import AuditedItem, describe
from memflush.curation.curator import Curator
from memflush.curation.items import Shelf
from memflush.curation.verdicts import Action, Ruling
from memflush.service.answering import answering_the_owner
from memflush.service.conversation import Conversation
from memflush.store import Store

_OF_LAST_FLUSH = """verdict = 'written' AND flush = (
    SELECT max(f.id) FROM flushes f LEFT JOIN sessions s ON s.id = f.session
    WHERE f.status = 'written' AND coalesce(s.agent, ?1) = ?1)"""


class Review:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._curator = Curator(store)

    @answering_the_owner
    def last_flush(self, conversation: Conversation) -> list[AuditedItem]:
        """The items of the agent's latest flush that wrote any, as they stand now."""
        shelf = Shelf(self.store)
        written = self.store.ledger.findings(_OF_LAST_FLUSH, conversation.agent)
        return [describe(self.store, shelf, placed) for each in written if (placed := shelf.lookup(each.id))]

    @answering_the_owner
    def questions(self, conversation: Conversation) -> list[AuditedItem]:
        return self._curator.questions()

    @answering_the_owner
    def drop(self, conversation: Conversation, item_id: str) -> Ruling:
        return self._curator.judge(item_id, Action.DROP)

    @answering_the_owner
    def undo(self, conversation: Conversation, item_id: str | None) -> Ruling:
        return self._curator.undo(item_id)
