"""The two ways in which memflush fails. Their messages are written for the user."""

from datetime import date
from enum import StrEnum
from typing import TypeVar

E = TypeVar("E", bound=StrEnum)


class MemflushError(Exception):
    """Work failed. Nothing is lost, and the work stays pending."""


class InputError(MemflushError):
    """A file, an argument or a setting is wrong. The message names it."""


def member_of(choices: type[E], value: object, name: str) -> E:
    """A caller's string as the member that it equals, which the code inside compares by identity."""
    try:
        return choices(str(value))
    except ValueError:
        raise InputError(f"Unknown {name} {value!r}. Allowed: {', '.join(choices)}.") from None


def require_days(**days: object) -> None:
    """Those that are given. A string would be written into a note as it is, and a `datetime` is no day."""
    for name, day in days.items():
        if day and type(day) is not date:
            raise InputError(f"`{name}` must be a datetime.date, and not {day!r}.")
