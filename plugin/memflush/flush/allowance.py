"""What the model's work would cost, and whether it may go ahead."""

from dataclasses import dataclass
from datetime import datetime, time, timedelta

from memflush.config.options import DAILY_CAP
from memflush.config.settings import Settings
from memflush.errors import MemflushError
from memflush.journal.ledger import Ledger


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
