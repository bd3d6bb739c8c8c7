"""Removes secrets from text, and keeps their names.

This runs on every message, so each finder looks for a cheap cue first, and none reads a stretch of
text more than a fixed number of times.
"""

from collections.abc import Iterable

from memflush.redaction import assignments, prose, shapes
from memflush.redaction.values import REDACTED, Span

_FINDERS = (
    shapes.vendor_keys,
    shapes.private_keys,
    shapes.protocol_fields,
    shapes.cookies,
    assignments.assigned_secrets,
    prose.told_secrets,
    prose.login_pairs,
)
_MAX_PASSES = 4


def redact(text: str) -> str:
    """The text with each secret replaced by `[redacted]`, on the same number of lines."""
    # Removing one secret can expose another that was glued to it.
    for _ in range(_MAX_PASSES):
        spans = find_secrets(text)
        if not spans:
            break
        text = _blank(text, spans)
    return text


def find_secrets(text: str) -> list[Span]:
    """Where the secrets are, in order. No span overlaps another or holds a line end."""
    # İ is the one letter that grows in lower case, and offsets must hold in both texts.
    lowered = text.replace("İ", "I").lower()
    return _merged(span for finder in _FINDERS for span in finder(text, lowered))


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def _blank(text: str, spans: list[Span]) -> str:
    kept = []
    position = 0
    for start, end in spans:
        kept.append(text[position:start])
        position = end
    return REDACTED.join([*kept, text[position:]])
