"""What memory costs, beside the conversation itself."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from memflush.journal.charges import ADDED, CONVERSATION, model_work
from memflush.message import Usage
from memflush.recall.context import PARTS
from memflush.store import Store

_ALWAYS_SHOWN = ("flush", "reconcile")
_DAYS = 30


@dataclass(frozen=True)
class Spending:
    work: dict[str, Usage]
    """Our own calls: `flush`, `reconcile`, and if there were any, `cues`, `selection` and `retelling`."""
    added_tokens: dict[str, int]
    """By part of the prompt. They are our own counts, once a turn, and are among the conversation's input."""
    conversation: Usage


@dataclass(frozen=True)
class Costs:
    today: Spending
    last_30_days: Spending
    tokens_this_month: int
    monthly_tokens: int
    """The budget for those; 0 if there is none."""
    paused: str | None
    """Why no model is called, if the budget is spent."""


def costs_of(store: Store) -> Costs:
    meter, today = store.meter, store.now().date()
    meter.save()
    pause = meter.pause()
    return Costs(
        today=_spending(store, today, days=1),
        last_30_days=_spending(store, today, days=_DAYS),
        tokens_this_month=meter.tokens_this_month(),
        monthly_tokens=store.settings.flush.monthly_tokens,
        paused=str(pause) if pause else None,
    )


def _spending(store: Store, last: date, days: int) -> Spending:
    end = datetime.combine(last + timedelta(days=1), time.min, store.settings.zone)
    spent = store.charges.between((end - timedelta(days=days)).timestamp(), end.timestamp())
    return Spending(
        work=dict.fromkeys(_ALWAYS_SHOWN, Usage()) | model_work(spent),
        added_tokens={part: spent.get(ADDED + part, Usage()).input_tokens for part in PARTS},
        conversation=spent.get(CONVERSATION, Usage()),
    )
