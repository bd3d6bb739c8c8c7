"""What the model's work costs, and whether it may go ahead."""

import logging
import sqlite3
import threading
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from functools import partial

from memflush.config.options import DAILY_CAP, MONTHLY_BUDGET
from memflush.config.settings import Settings
from memflush.errors import MemflushError
from memflush.flush.extractors import request_tokens
from memflush.journal.charges import ADDED, Charge, Charges, model_work
from memflush.journal.ledger import Ledger
from memflush.message import Usage
from memflush.models.chat import ChatModel, Completion, Request
from memflush.models.chat.choice import chat_model
from memflush.models.chat.host import HostCall
from memflush.search.workers import Workers
from memflush.tokens import count_tokens, estimate_tokens

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ModelCost:
    items: int
    calls: int
    input_tokens: int
    output_tokens: int


class CapReachedError(MemflushError):
    def __init__(self, message: str, retry_after: float) -> None:
        super().__init__(message)
        self.retry_after = retry_after


def require(tokens: int, settings: Settings, ledger: Ledger, now: float) -> None:
    """Raises unless the background may still send so many."""
    cap = settings.flush.daily_input_tokens
    if not (cap and tokens):
        return
    midnight = datetime.combine(datetime.fromtimestamp(now, settings.zone).date(), time.min, settings.zone)
    if ledger.metered_input_since(midnight.timestamp()) + tokens > cap:
        raise CapReachedError(
            f"today's cap of {cap:,} input tokens ({DAILY_CAP.name}) is reached",
            retry_after=(midnight + timedelta(days=1)).timestamp() - now,
        )


class Meter:
    """A workspace gets its chat models here, so that each call is counted and keeps to the monthly budget."""

    def __init__(
        self, settings: Settings, charges: Charges, host: HostCall | None, clock: Callable[[], float]
    ) -> None:
        self._settings = settings
        self._charges = charges
        self._host = host
        self._clock = clock
        self._unsaved: deque[Callable[[], Charge]] = deque()
        """Even the counting of tokens is left to whoever saves them."""
        self._saving = threading.Lock()
        self._workers = Workers("meter")

    def model(self, name: str, *, in_a_turn: bool = False) -> ChatModel:
        """A turn has no time for a fallback, nor for the journal."""
        fallbacks = None if in_a_turn else self._settings.fallback_models
        model = chat_model(name, self._settings.environment, self._host, fallbacks, self._bill)
        return _Metered(model, self.pause, self._save_soon if in_a_turn else self.save)

    def note_added(self, parts: Mapping[str, str]) -> None:
        """The texts that a prompt was given. It returns at once."""
        self._unsaved.extend(partial(_added, self._clock(), *part) for part in parts.items() if part[1])
        self._save_soon()

    def tokens_this_month(self) -> int:
        start, end = self._month()
        work = model_work(self._charges.between(start.timestamp(), end.timestamp()))
        return sum(usage.input_tokens + usage.output_tokens for usage in work.values())

    def pause(self) -> CapReachedError | None:
        """The call that passes the budget is the month's last."""
        budget = self._settings.flush.monthly_tokens
        if not budget or self.tokens_this_month() < budget:
            return None
        end = self._month()[1]
        return CapReachedError(
            f"this month's budget of {budget:,} tokens ({MONTHLY_BUDGET.name}) is spent, "
            f"so no model is called until {end.date()}",
            retry_after=end.timestamp() - self._clock(),
        )

    def save(self) -> None:
        """A reply that is paid for must not be lost to a fault here, so the charges wait for the next try."""
        with self._saving:
            if not (due := self._unsaved.copy()):
                return
            try:
                self._charges.add([charge() for charge in due])
            except sqlite3.Error as error:
                log.warning("What was just spent is not recorded yet: %s", error)
                return
            for _ in due:
                self._unsaved.popleft()

    def close(self) -> None:
        self._workers.close()
        self.save()

    def _save_soon(self) -> None:
        if self._unsaved:
            self._workers.start(self.save)

    def _bill(self, request: Request, reply: Completion) -> None:
        self._unsaved.append(partial(_called, self._clock(), request, reply))

    def _month(self) -> tuple[datetime, datetime]:
        zone = self._settings.zone
        start = datetime.combine(datetime.fromtimestamp(self._clock(), zone).replace(day=1), time.min, zone)
        return start, (start + timedelta(days=31)).replace(day=1)


class _Metered:
    def __init__(
        self, model: ChatModel, pause: Callable[[], CapReachedError | None], save: Callable[[], None]
    ) -> None:
        self.name = model.name
        self._model = model
        self._pause = pause
        self._save = save

    def complete(self, request: Request) -> Completion:
        if pause := self._pause():
            raise pause
        try:
            return self._model.complete(request)
        finally:
            self._save()


def _called(at: float, request: Request, reply: Completion) -> Charge:
    usage = Usage(
        calls=1,
        input_tokens=reply.input_tokens or request_tokens(request),
        output_tokens=reply.output_tokens or estimate_tokens(reply.text),
        estimated_calls=not (reply.input_tokens and (reply.output_tokens or not reply.text)),
        priced_calls=reply.usd is not None,
        usd=reply.usd or 0,
    )
    return Charge(at, request.schema_name, usage)


def _added(at: float, part: str, text: str) -> Charge:
    return Charge(at, ADDED + part, Usage(input_tokens=count_tokens(text)))
