"""Keeps a fault that comes back on every turn from filling the gateway's log."""

import logging

from memflush.service.recent import Recent

QUIET_SECONDS = 600
_KINDS = 200


class Repeats(logging.Filter):
    """Lets a warning through once in a while, and then says how often it was held back."""

    def __init__(self) -> None:
        super().__init__()
        self._logged: Recent[str, tuple[float, int]] = Recent(_KINDS)

    def filter(self, record: logging.LogRecord) -> bool:
        if record.levelno < logging.WARNING:
            return True
        message = record.getMessage()
        logged_at, held_back = self._logged.get(message) or (float("-inf"), 0)
        if record.created - logged_at < QUIET_SECONDS:
            self._logged.put(message, (logged_at, held_back + 1))
            return False
        self._logged.put(message, (record.created, 0))
        if held_back:
            record.msg, record.args = f"{message} ({held_back} more since it was last logged)", None
        return True
