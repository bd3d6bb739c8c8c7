"""When a flush is due. Pure: a gauge is folded over the transcript, and `due` reads it."""

from dataclasses import dataclass, replace
from enum import StrEnum

from memflush.config.settings import FlushSettings
from memflush.message import Boundary, Entry, Role
from memflush.phrases import asks_to_remember, is_small_talk

_HOST_RESERVE = 20_000
_NEW_CYCLE_BELOW = 0.75
"""A context that shrinks to this share of what it was has been compacted, even if no event says so."""


class Reason(StrEnum):
    THRESHOLD = "threshold"
    BYTES = "bytes"
    COMPACTION = "compaction"
    RESET = "reset"
    IDLE = "idle"
    REMEMBER = "remember"
    MANUAL = "manual"
    END = "end"


@dataclass(frozen=True)
class Limits:
    threshold: int
    bytes: int
    """0 turns this trigger off, and so does an `idle_seconds` of 0."""
    idle_seconds: float
    warning: str | None = None


def limits_for(settings: FlushSettings, window: int) -> Limits:
    host_reserve = settings.host_reserve_tokens
    if host_reserve is None:
        host_reserve = min(_HOST_RESERVE, window // 4)
    threshold = window - max(host_reserve, settings.reserve_tokens_floor) - settings.soft_threshold_tokens
    warning = None
    if threshold < window // 4:
        warning = (
            f"softThresholdTokens ({settings.soft_threshold_tokens:,}) and reserveTokensFloor "
            f"({settings.reserve_tokens_floor:,}) would put the flush threshold at {threshold:,} tokens in a "
            f"window of {window:,}, so {window // 4:,} is used. "
            "Both are headroom below the window, not counts."
        )
    return Limits(
        max(threshold, window // 4), settings.force_flush_bytes, settings.idle_minutes * 60, warning
    )


@dataclass(frozen=True)
class Gauge:
    """All that the trigger needs to know of a session, in constant space."""

    context_tokens: int = 0
    fired_at_tokens: int = 0
    """The context size at which the threshold fired in this compaction cycle; 0 if it has not."""
    last_at: float = 0
    # The rest describes what has come since a flush was last demanded.
    bytes: int = 0
    has_pending: bool = False
    worth_flushing: bool = False
    asked_to_remember: bool = False

    def after_entry(self, entry: Entry, *, pending: bool) -> "Gauge":
        message = entry.message
        shrank = 0 < entry.usage < self.fired_at_tokens * _NEW_CYCLE_BELOW
        gauge = replace(
            self,
            context_tokens=entry.usage or self.context_tokens + entry.tokens,
            fired_at_tokens=0 if shrank else self.fired_at_tokens,
        )
        if not pending:
            return gauge
        spoken = message.role in (Role.USER, Role.ASSISTANT) and message.text != ""
        return replace(
            gauge,
            last_at=message.at.timestamp(),
            bytes=self.bytes + entry.size,
            has_pending=True,
            worth_flushing=self.worth_flushing or (spoken and not is_small_talk(message.text)),
            asked_to_remember=self.asked_to_remember
            or (message.role is Role.USER and asks_to_remember(message.text)),
        )

    def after_boundary(self, boundary: Boundary) -> "Gauge":
        return replace(self, context_tokens=boundary.tokens_after, fired_at_tokens=0)

    def after_demand(self, reason: Reason) -> "Gauge":
        fired_at = self.context_tokens if reason is Reason.THRESHOLD else self.fired_at_tokens
        return Gauge(self.context_tokens, fired_at, self.last_at)


def due(gauge: Gauge, limits: Limits, now: float) -> Reason | None:
    if not gauge.has_pending:
        return None
    if gauge.context_tokens >= limits.threshold and not gauge.fired_at_tokens:
        return Reason.THRESHOLD
    if gauge.asked_to_remember:
        return Reason.REMEMBER
    if 0 < limits.bytes <= gauge.bytes:
        return Reason.BYTES
    if gauge.worth_flushing and 0 < limits.idle_seconds <= now - gauge.last_at:
        return Reason.IDLE
    return None
