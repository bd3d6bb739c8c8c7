"""When a flush is due. Pure: a gauge is folded over the transcript, and `due` reads it."""

from dataclasses import dataclass

from memflush.config.settings import FlushSettings
from memflush.journal.records import Gauge, Reason

_HOST_RESERVE = 20_000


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
