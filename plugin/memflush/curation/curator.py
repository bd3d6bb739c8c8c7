"""`Memory.curator`: all that the terminal, the review page and the chat can do to check and mend memory."""

from collections.abc import Collection, Sequence
from datetime import date

from memflush.curation import (
    adding,
    audit,
    chart,
    cueing,
    evidence,
    forget,
    promotion,
    queue,
    reflush,
    tidy,
    trial,
    undoing,
    verdicts,
)
from memflush.curation.audit import Audit, AuditedItem, Scope
from memflush.curation.forget import Erasure
from memflush.curation.inventory import ItemState, Sieve
from memflush.curation.items import Shelf
from memflush.curation.queue import QueuedItem
from memflush.curation.remains import Remains
from memflush.curation.trial import Briefing
from memflush.curation.verdicts import Action, Ruling
from memflush.errors import InputError, member_of
from memflush.flush.allowance import ModelCost
from memflush.flush.reconciler import Reconciled
from memflush.flush.runner import Report
from memflush.journal.records import Finding
from memflush.models.proposal import Proposal
from memflush.notes.edit import NewDay, Revision
from memflush.notes.item import Kind
from memflush.progress import Progress, unreported
from memflush.store import Store, recovers

EVERYTHING = Scope()

Names = str | Sequence[str] | None


class Curator:
    def __init__(self, store: Store) -> None:
        self.store = store

    @recovers
    def audit(self, scope: Scope = EVERYTHING) -> Audit:
        return audit.audit(self.store, scope)

    @recovers
    def overview(self, until: date | None = None) -> queue.Overview:
        """The week that ends on a day, or else the latest."""
        return queue.overview(self.store, until)

    @recovers
    def docket(
        self,
        scope: Scope = EVERYTHING,
        *,
        unchecked: bool = False,
        seen: Collection[str] = (),
        project: str | None = None,
        status: ItemState | str | None = None,
    ) -> queue.Docket:
        _refuse_string(seen, "seen")
        return queue.docket(
            self.store, scope, Sieve.of(None, project, status), unchecked=unchecked, seen=seen
        )

    @recovers
    def cases(self, item_ids: Sequence[str]) -> list[QueuedItem]:
        """Those of the items that are still in the notes, each with what can be done to it."""
        _refuse_string(item_ids, "item_ids")
        return queue.cases(self.store, item_ids)

    @recovers
    def chain(self, item_id: str) -> list[QueuedItem]:
        return queue.chain(self.store, item_id)

    @recovers
    def omissions(self, scope: Scope = EVERYTHING, offset: int = 0) -> queue.Omissions:
        if offset < 0:
            raise InputError(f"The offset is {offset}, and must be 0 or more.")
        return queue.omissions(self.store, scope, offset)

    @recovers
    def source(self, message_key: str, quote: str) -> evidence.Evidence:
        return evidence.around(self.store, message_key, quote)

    @recovers
    def range_of(self, flush: int) -> evidence.Evidence:
        return evidence.of_flush(self.store, flush)

    @recovers
    def chart(self, session: str, position: int | None = None) -> chart.Chart:
        return chart.chart(self.store, session, position)

    @recovers
    def trial(self, prompt: str) -> trial.Trial:
        return trial.trial(self.store, prompt)

    @recovers
    def briefing(self, prompt: str = "") -> Briefing:
        """The standing rules against their budget, and all else that a new private session is given."""
        return trial.briefing(self.store, prompt)

    @recovers
    def questions(self) -> list[AuditedItem]:
        return audit.open_questions(self.store)

    @recovers
    def history(self, item_id: str) -> list[AuditedItem]:
        return audit.history(self.store, item_id)

    @recovers
    def add(
        self,
        text: str,
        kind: Kind | str = Kind.FACT,
        *,
        message: str | None = None,
        project: str = "",
        until: date | None = None,
        due: date | None = None,
    ) -> Finding:
        """Save a person's own words as a kept item, which rests on the `message` with that key, if any."""
        proposal = Proposal(member_of(Kind, kind, "kind"), text, text, until=until, project=project, due=due)
        return adding.add(self.store, proposal, message)

    @recovers
    def judge(
        self,
        item_id: str,
        action: Action | str,
        text: str | None = None,
        *,
        project: str | None = None,
        kind: Kind | str | None = None,
        due: NewDay = None,
        until: NewDay = None,
        version: str | None = None,
    ) -> Ruling:
        """An edit changes what is not None, and "" takes a project or a date away.

        If the item is no longer at the `version` that was shown, it raises `ChangedError`.
        """
        action = member_of(Action, action, "action")
        kind = None if kind is None else member_of(Kind, kind, "kind")
        edit = Revision(text, project, kind, due, until) if action is Action.EDIT else Revision()
        return verdicts.judge(self.store, item_id, action, edit, version)

    @recovers
    def resolve(self, item_id: str, answer: str | None = None, *, version: str | None = None) -> Ruling:
        """Close a task or a question. The answer becomes an item, and an undo takes back both."""
        return verdicts.judge(self.store, item_id, Action.RESOLVE, Revision(answer), version)

    @recovers
    def has_item(self, item_id: str) -> bool:
        return Shelf(self.store).lookup(item_id) is not None

    @recovers
    def judge_all(self, item_ids: Sequence[str], action: Action | str) -> list[Ruling]:
        _refuse_string(item_ids, "item_ids")
        return verdicts.judge_all(self.store, item_ids, member_of(Action, action, "action"))

    @recovers
    def undo(
        self, item_id: str | None = None, version: str | None = None, *, action: Action | str | None = None
    ) -> Ruling:
        """The last verdict: on that item and of that kind, if they are named.

        Where that would overwrite what a person has typed since, it raises `ChangedError`.
        """
        named = None if action is None else member_of(Action, action, "action")
        return undoing.undo(self.store, item_id, version, named)

    @recovers
    def revision(self) -> str:
        """Changes when a note, the inbox or the ledger does. It is cheap enough to poll."""
        return audit.revision(self.store)

    @recovers
    def reflush(
        self,
        flushes: Sequence[int] = (),
        scope: Scope = EVERYTHING,
        *,
        model: str | None = None,
        prompt: str | None = None,
        progress: Progress = unreported,
    ) -> Report:
        _refuse_string(flushes, "flushes")
        return reflush.reflush(self.store, flushes, scope, model, prompt, progress)

    @recovers
    def estimate_cues(self) -> ModelCost:
        """What `add_cues` would send."""
        return cueing.estimate(self.store)

    @recovers
    def add_cues(self, *, model: str | None = None, progress: Progress = unreported) -> cueing.Cued:
        """Have a model say to which requests each rule applies, for the rules that do not say so yet."""
        return cueing.add_cues(self.store, model, progress)

    @recovers
    def estimate_reconcile(self) -> ModelCost:
        """What `reconcile` would send."""
        return self.store.reconciler.estimate()

    @recovers
    def reconcile(self, *, model: str | None = None, progress: Progress = unreported) -> Reconciled:
        """Have a model say which of the items in the notes replace earlier ones, as it does after a flush."""
        return self.store.reconciler.run_over_all(self.store.chat_model(model, "reconcile"), progress)

    @recovers
    def distill(self, *, apply: bool = False, only: Sequence[str] | None = None) -> promotion.Distillation:
        """`only` takes part of the plan, by the items' ids."""
        _refuse_string(only, "only")
        return promotion.distill(self.store, apply=apply, only=only, is_undoable=True)

    @recovers
    def survey(self) -> tidy.Tidying:
        """What `tidy` would do."""
        return tidy.survey(self.store)

    @recovers
    def tidy(self, plan: tidy.Tidying) -> None:
        tidy.tidy(self.store, plan)

    @recovers
    def erasure(
        self, *, item: Names = None, session: Names = None, phrase: Names = None, project: Names = None
    ) -> Erasure:
        """What `forget` would remove. Each argument takes one name, or several."""
        return forget.erasure(self.store, forget.Named(*map(_listed, (item, session, phrase, project))))

    @recovers
    def forget(self, plan: Erasure) -> Remains:
        """Carry it out, and then search our files for the words."""
        return forget.forget(self.store, plan)


def _listed(names: Names) -> Sequence[str]:
    return [names] if isinstance(names, str) else names or ()


def _refuse_string(several: object, name: str) -> None:
    """It would be read as a list of its letters."""
    if isinstance(several, str):
        raise InputError(f"{name} must be a list, and not the string {several!r}.")
