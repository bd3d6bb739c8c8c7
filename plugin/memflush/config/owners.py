"""The host's list of owners, for where the host itself has given no verdict on a sender."""

import json
import shlex
from collections.abc import Set

SETTING = "commands.ownerAllowFrom"
ANY_SENDER = "CHANNEL:ID"


def names_anyone(owners: Set[str]) -> bool:
    """The host passes over a wildcard in this list."""
    return bool(owners - {"*", ""})


def is_listed(channel: str | None, sender: str, owners: Set[str]) -> bool:
    """It knows the common spellings only, and errs towards a guest."""
    spellings = {sender, f"{channel}:{sender}"}
    if channel == "telegram":
        spellings |= {f"tg:{sender}", f"telegram:tg:{sender}"}
    if channel in ("telegram", "slack"):  # elsewhere, as on Matrix, case can tell two people apart
        return not {owner.lower() for owner in owners}.isdisjoint(map(str.lower, spellings))
    return not owners.isdisjoint(spellings)


def command_to_list(sender: str = ANY_SENDER) -> str:
    """The shell command that makes a `channel:id` the one owner."""
    return f"openclaw config set {SETTING} {shlex.quote(json.dumps([sender]))}"
