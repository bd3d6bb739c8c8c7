"""Removes secrets from text, and keeps their names."""

import re

REDACTED = "[redacted]"

_SECRET = re.compile(
    r"((?:TOKEN|SECRET|PASSWORD|API_KEY)=|Bearer )[\w.+/=-]{6,}|\b(?:sk-|ghp_|xox[bp]-)[\w-]{20,}", re.ASCII
)


def redact(text: str) -> str:
    return _SECRET.sub(lambda match: (match[1] or "") + REDACTED, text)
