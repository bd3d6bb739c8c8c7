"""Works off the items that wait to be reconciled. They are in the notes, so a failure loses nothing."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from itertools import groupby

from filelock import FileLock

from memflush.audience import OWNER
from memflush.config.settings import Settings
from memflush.errors import MemflushError
from memflush.flush import allowance, copies
from memflush.flush.allowance import ModelCost
from memflush.flush.extractors import request_tokens
from memflush.flush.reconcile import Comparison, may_replace, replacements_in
from memflush.flush.writer import Writer
from memflush.journal.ledger import Ledger
from memflush.journal.records import Attempt, Reason
from memflush.journal.unreconciled import Unreconciled
from memflush.models import faults
from memflush.models.chat import ChatModel
from memflush.models.chat.json_reply import UnfinishedError
from memflush.models.faults import Fault, ModelError
from memflush.notes.format import with_replacements
from memflush.notes.item import Item, Replacement
from memflush.notes.write import amend
from memflush.progress import Progress, unreported
from memflush.search import weights
from memflush.search.index import Index
from memflush.search.matcher import Matcher
from memflush.search.units import IndexedItem

_NEW_A_CALL = 12
_OUTPUT_TOKENS_A_CALL = 60

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Reconciled:
    replacements: list[Replacement]
    left: int
    """How many items still wait."""
    error: str | None = None


@dataclass(frozen=True)
class Reconciler:
    settings: Settings
    waiting: Unreconciled
    ledger: Ledger
    writer: Writer
    index: Index
    matcher: Matcher
    lock: FileLock
    """Keeps two processes from paying for the same items."""
    clock: Callable[[], float]

    def estimate(self) -> ModelCost:
        """Of `run_over_all`."""
        comparisons = [each for _, each in self._comparisons(self._all()) if each]
        sent = sum(request_tokens(each.request(0)) for each in comparisons)
        items = sum(len(each.new) for each in comparisons)
        return ModelCost(items, len(comparisons), sent, len(comparisons) * _OUTPUT_TOKENS_A_CALL)

    def run_over_all(self, model: ChatModel, progress: Progress) -> Reconciled:
        self.waiting.add(self._all())
        return self.run(model, progress=progress)

    def run(
        self,
        model: ChatModel,
        *,
        metered: bool = False,
        most: int | None = None,
        progress: Progress = unreported,
    ) -> Reconciled:
        """`most` limits the calls, for a caller who has more urgent work between them."""
        made: list[Replacement] = []
        calls, failure = 0, None
        with self.lock:
            ids = self.waiting.ids()
            for done, comparison in self._comparisons(ids):
                try:
                    made += self._write(self._ask(model, comparison, metered)) if comparison else []
                except MemflushError as error:
                    # One reply of no use must not hold up the other items. A second is the model's fault.
                    goes_on = (
                        failure is None and isinstance(error, ModelError) and error.fault is Fault.UNUSABLE
                    )
                    failure = error
                    if goes_on:
                        continue
                    break
                self.waiting.complete(done)
                progress("Reconciling", len(ids) - self.waiting.count(), len(ids))
                if (calls := calls + bool(comparison)) == most:
                    break
            if failure:
                self.waiting.postpone(str(failure), self.clock(), getattr(failure, "retry_after", 0))
                log.warning("New items are saved, and will be compared with the old ones later: %s", failure)
        return Reconciled(made, self.waiting.count(), str(failure) if failure else None)

    def _all(self) -> list[str]:
        """Those that wait, if an earlier run was cut short, so that it is not paid for again."""
        self.index.refresh_notes()
        return self.waiting.ids() or [
            entry.item.id for entry in self.index.items(OWNER) if not entry.successor
        ]

    def _comparisons(self, ids: Sequence[str]) -> Iterator[tuple[list[str], Comparison | None]]:
        """Each with the ids that it settles. Those with nothing near them need none."""
        if not ids:
            return
        self.index.refresh_notes()
        self._embed()
        wanted = set(ids)
        entries = self._as_they_were_said(self.index.items(OWNER), wanted)
        order = {entry.item.id: place for place, entry in enumerate(entries)}
        yield [id_ for id_ in ids if id_ not in order], None  # a held item comes back when it is kept
        new = sorted((entry for entry in entries if entry.item.id in wanted), key=_audience)
        for _, group in groupby(new, key=_audience):
            done: list[str] = []
            near: dict[Item, list[Item]] = {}
            for entry in group:
                done.append(entry.item.id)
                if found := self._near(entry, order):
                    near[entry.item] = found
                if len(near) == _NEW_A_CALL:
                    yield done, _comparison(near, order)
                    done, near = [], {}
            yield done, _comparison(near, order) if near else None

    def _as_they_were_said(self, entries: list[IndexedItem], new: set[str]) -> list[IndexedItem]:
        """A note has the items of a flush by kind, so a correction stands below a later decision."""
        days = {entry.item.day for entry in entries if entry.item.id in new}
        moments = self.ledger.moments_of([entry.item.message for entry in entries if entry.item.day in days])
        return sorted(entries, key=lambda entry: (entry.item.day, moments.get(entry.item.message, (0, 0))))

    def _embed(self) -> None:
        try:
            while self.matcher.embed_some():
                pass
        except MemflushError as error:
            log.warning("Items are compared by keywords only: %s", error)

    def _near(self, new: IndexedItem, order: dict[str, int]) -> list[Item]:
        def is_rival(old: IndexedItem, likeness: float) -> bool:
            is_earlier = order.get(old.item.id, len(order)) < order[new.item.id]
            return is_earlier and old.holds(new.item.day) and may_replace(new.item, old.item)

        alike = self.matcher.alike(new, is_rival, weights.RIVALS, weights.LIKENESS_OF_A_RIVAL)
        return [entry.item for entry in alike]

    def _ask(self, model: ChatModel, comparison: Comparison, metered: bool) -> list[tuple[Item, Item]]:
        request = comparison.request(self.settings.flush.timeout_seconds)
        cost = request_tokens(request)
        if metered:
            allowance.require(cost, self.settings, self.ledger, self.clock())
        try:
            reply = model.complete(request)
        except ModelError as error:
            if error.fault is not Fault.TOO_LARGE or len(comparison.earlier) <= weights.RIVALS:
                raise
            return [pair for half in comparison.halves() for pair in self._ask(model, half, metered)]
        paid = Attempt("", comparison.new[0].chat, Reason.RECONCILE, self.clock(), 0, 0, model.name,
                       reply.input_tokens or cost, reply.output_tokens, metered)  # fmt: skip
        self.ledger.record_probe(paid)
        try:
            return list(comparison.allowed(replacements_in(reply.text)))
        except UnfinishedError:
            raise faults.cut_off(model.name) from None
        except ValueError as error:
            raise faults.unusable(model.name, f"{error}: {faults.excerpt(reply.text)!r}") from None

    def _write(self, pairs: Sequence[tuple[Item, Item]]) -> list[Replacement]:
        """Only what the model saw counts: a person may have changed either item while it read."""
        made = []
        with self.writer.exclusive():
            self.index.refresh_notes()
            for old, new in pairs:
                was, now = self.index.item(old.id), self.index.item(new.id)
                is_unchanged = was and now and (was.item.text, now.item.text) == (old.text, new.text)
                if was and now and is_unchanged and not was.successor and may_replace(now.item, was.item):
                    path = self.settings.workspace / now.path
                    amend(path, partial(with_replacements, pairs=[(old, new)]))
                    made.append(Replacement(old.id, new.id))
            self.index.refresh_notes()
        if made:
            today = datetime.fromtimestamp(self.clock(), self.settings.zone).date()
            copies.follow_notes(self.settings.workspace, self.index, self.ledger, self.writer, today)
        return made


def _comparison(near: dict[Item, list[Item]], order: dict[str, int]) -> Comparison:
    earlier = {old for rivals in near.values() for old in rivals} - near.keys()
    return Comparison(sorted(earlier, key=lambda item: order[item.id]), list(near))


def _audience(entry: IndexedItem) -> tuple[str, str]:
    return entry.item.chat, entry.item.agent
