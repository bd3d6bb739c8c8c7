"""`Memory.curator`: all that the terminal, the review page and the chat can do to check and mend memory."""

from collections.abc import Collection, Sequence
from datetime import date

from memflush.curation import audit, chart, evidence, forget, promotion, queue, reflush, tidy, trial, verdicts
from memflush.curation.audit import Audit, AuditedItem, Scope
from memflush.curation.forget import Erasure
from memflush.curation.queue import QueuedItem
from memflush.curation.verdicts import Action, Ruling
from memflush.errors import InputError
from memflush.operations.flushing import Report
from memflush.progress import Progress, unreported
from memflush.store import Store

EVERYTHING = Scope()


class Curator:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._safely = store.recovering

    def audit(self, scope: Scope = EVERYTHING) -> Audit:
        return self._safely(lambda: audit.audit(self._store, scope))

    def overview(self, until: date | None = None) -> queue.Overview:
        """The week that ends on a day, or else the latest."""
        return self._safely(lambda: queue.overview(self._store, until))

    def docket(
        self, scope: Scope = EVERYTHING, *, unchecked: bool = False, seen: Collection[str] = ()
    ) -> queue.Docket:
        return self._safely(lambda: queue.docket(self._store, scope, unchecked=unchecked, seen=seen))

    def chain(self, item_id: str) -> list[QueuedItem]:
        return self._safely(lambda: queue.chain(self._store, item_id))

    def omissions(self, scope: Scope = EVERYTHING, offset: int = 0) -> queue.Omissions:
        return self._safely(lambda: queue.omissions(self._store, scope, offset))

    def source(self, message_key: str, quote: str) -> evidence.Evidence:
        return self._safely(lambda: evidence.around(self._store, message_key, quote))

    def range_of(self, flush: int) -> evidence.Evidence:
        return self._safely(lambda: evidence.of_flush(self._store, flush))

    def chart(self, session: str, position: int | None = None) -> chart.Chart:
        return self._safely(lambda: chart.chart(self._store, session, position))

    def trial(self, prompt: str) -> trial.Trial:
        return self._safely(lambda: trial.trial(self._store, prompt))

    def questions(self) -> list[AuditedItem]:
        return self._safely(lambda: audit.open_questions(self._store))

    def history(self, item_id: str) -> list[AuditedItem]:
        return self._safely(lambda: audit.history(self._store, item_id))

    def judge(self, item_id: str, action: Action, text: str | None = None) -> Ruling:
        return self._safely(lambda: verdicts.judge(self._store, item_id, action, text))

    def judge_all(self, item_ids: Sequence[str], action: Action) -> list[Ruling]:
        return self._safely(lambda: verdicts.judge_all(self._store, item_ids, action))

    def undo(self, item_id: str | None = None) -> Ruling:
        return self._safely(lambda: verdicts.undo(self._store, item_id))

    def reflush(
        self,
        flushes: Sequence[int] = (),
        scope: Scope = EVERYTHING,
        *,
        model: str | None = None,
        prompt: str | None = None,
        progress: Progress = unreported,
    ) -> Report:
        return self._safely(lambda: reflush.reflush(self._store, flushes, scope, model, prompt, progress))

    def distill(self, *, apply: bool = False) -> promotion.Distillation:
        return self._safely(lambda: promotion.distill(self._store, apply=apply))

    def survey(self) -> tidy.Tidying:
        """What `tidy` would do."""
        return self._safely(lambda: tidy.survey(self._store))

    def tidy(self, plan: tidy.Tidying) -> None:
        self._safely(lambda: tidy.tidy(self._store, plan))

    def erasure(
        self, *, item: str | None = None, session: str | None = None, phrase: str | None = None
    ) -> Erasure:
        """What `forget` would remove."""
        ways = [(forget.of_item, item), (forget.of_session, session), (forget.of_phrase, phrase)]
        given = [(way, name) for way, name in ways if name is not None]
        if len(given) != 1:
            raise InputError("Name one thing to forget: an item's id, a session or a phrase.")
        ((way, name),) = given
        return self._safely(lambda: way(self._store, name))

    def forget(self, plan: Erasure) -> None:
        self._safely(lambda: forget.forget(self._store, plan))
