"""The state of memory at a glance."""

from dataclasses import dataclass
from datetime import datetime, time
from pathlib import Path

from memflush.doctor.costs import Costs, costs_of
from memflush.exchange.restore import RESUME, unfinished_restore
from memflush.flush.trigger import limits_for
from memflush.models.chat.choice import HOST
from memflush.notes.item import Item
from memflush.recall.context import rules_of_new_session
from memflush.search.index import Counts
from memflush.store import Store
from memflush.text import count
from memflush.tokens import vocabulary_path

_MANY_WITHOUT_VECTORS = 2_000


@dataclass(frozen=True)
class MemoryStatus:
    workspace: Path
    journal: Path
    agent: str
    model: str
    enabled: bool
    gateway_running: bool
    context_window: int
    threshold: int
    pending_messages: int
    messages: dict[str, int]
    """How many are in each state of the ledger."""
    last_flush: datetime | None
    error: str | None
    """Why a flush that is due has not got through."""
    input_tokens_today: int
    daily_input_tokens: int
    searchable: Counts
    exact_token_counts: bool
    warnings: list[str]
    unfitted_rules: list[Item]
    """Those that the system prompt of a new private session has no room for."""
    costs: Costs


def current(store: Store) -> MemoryStatus:
    if not (
        store.runner.gateway_is_running() and store.index.far_behind()
    ):  # then say how far the gateway has got
        store.intake.read_news()
        store.index.refresh()
    return as_journalled(store)


def as_journalled(store: Store, session: str | None = None) -> MemoryStatus:
    settings, zone = store.settings, store.settings.zone
    window = store.schedule.window(session) or settings.flush.context_window
    limits = limits_for(settings.flush, window)
    midnight = datetime.combine(store.now(), time.min, zone)
    messages = store.ledger.count_by_state()
    last_flush = store.ledger.last_success()
    trouble = store.schedule.trouble()
    warnings = [*settings.warnings, *filter(None, [limits.warning])]
    if stubborn := store.ledger.count_stubborn():
        warnings.append(
            f"The model fails on {stubborn} of the pending messages. Later flushes try them again."
        )
    if unreconciled := store.unreconciled.trouble():
        waiting = count(store.unreconciled.count(), "new item")
        warnings.append(
            f"Not yet compared with the old ones, and tried again: {waiting}. {unreconciled.error}"
        )
    warnings += [f"{each.found} {each.remedy}" for each in store.transcripts.missing()]
    if unfinished := unfinished_restore(store):
        warnings.append(f"{unfinished} {RESUME}")
    warnings += _indexing(store)
    return MemoryStatus(
        workspace=settings.workspace,
        journal=store.folder,
        agent=settings.agent,
        model=settings.flush.model or HOST,
        enabled=settings.flush.enabled,
        gateway_running=store.runner.gateway_is_running(),
        context_window=window,
        threshold=limits.threshold,
        pending_messages=messages["pending"],
        messages=messages,
        last_flush=datetime.fromtimestamp(last_flush, zone) if last_flush else None,
        error=trouble.error if trouble else None,
        input_tokens_today=store.ledger.metered_input_since(midnight.timestamp()),
        daily_input_tokens=settings.flush.daily_input_tokens,
        searchable=store.index.counts(),
        exact_token_counts=vocabulary_path().exists(),
        warnings=warnings,
        unfitted_rules=list(rules_of_new_session(store.recaller, settings).unfitted),
        costs=costs_of(store),
    )


def _indexing(store: Store) -> list[str]:
    """The progress of work that takes minutes or hours, as the first on a long history does."""
    if behind := store.index.far_behind():
        return [f"The history is being indexed: {behind[0]:,} of the {behind[1]:,} messages read so far."]
    if (waiting := store.searcher.status().waiting) > _MANY_WITHOUT_VECTORS:
        return [f"About {waiting:,} passages have no vector yet, and are found by keywords alone."]
    return []
