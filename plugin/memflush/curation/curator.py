"""`Memory.curator`: all that the terminal, the review page and the chat can do to check and mend memory."""

from collections.abc import Collection, Sequence
from datetime import date

from memflush.curation import (
    audit,
    chart,
    docket,
    erasure,
    evidence,
    forgetting,
    omissions,
    promotion,
    reflushing,
    tidying,
    trial,
    verdicts,
    weeks,
)
from memflush.curation.audit import Audit, AuditedItem, Scope
from memflush.curation.docket import Case
from memflush.curation.erasure import Erasure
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

    def overview(self, until: date | None = None) -> weeks.Overview:
        """The week that ends on a day, or else the latest."""
        return self._safely(lambda: weeks.overview(self._store, until))

    def docket(
        self, scope: Scope = EVERYTHING, *, unchecked: bool = False, seen: Collection[str] = ()
    ) -> docket.Docket:
        return self._safely(lambda: docket.docket(self._store, scope, unchecked=unchecked, seen=seen))

    def chain(self, item_id: str) -> list[Case]:
        return self._safely(lambda: docket.chain(self._store, item_id))

    def omissions(self, scope: Scope = EVERYTHING, offset: int = 0) -> omissions.Omissions:
        return self._safely(lambda: omissions.omissions(self._store, scope, offset))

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
        return self._safely(lambda: reflushing.reflush(self._store, flushes, scope, model, prompt, progress))

    def distill(self, *, apply: bool = False) -> promotion.Distillation:
        return self._safely(lambda: promotion.distill(self._store, apply=apply))

    def survey(self) -> tidying.Tidying:
        """What `tidy` would do."""
        return self._safely(lambda: tidying.survey(self._store))

    def tidy(self, plan: tidying.Tidying) -> None:
        self._safely(lambda: tidying.tidy(self._store, plan))

    def erasure(
        self, *, item: str | None = None, session: str | None = None, phrase: str | None = None
    ) -> Erasure:
        """What `forget` would remove."""
        ways = [(erasure.of_item, item), (erasure.of_session, session), (erasure.of_phrase, phrase)]
        given = [(way, name) for way, name in ways if name is not None]
        if len(given) != 1:
            raise InputError("Name one thing to forget: an item's id, a session or a phrase.")
        ((way, name),) = given
        return self._safely(lambda: way(self._store, name))

    def forget(self, plan: Erasure) -> None:
        self._safely(lambda: forgetting.forget(self._store, plan))
