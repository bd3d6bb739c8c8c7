"""What the doctor found at one link of the chain, and what to do about it."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum


class Level(StrEnum):
    OK = "ok"
    ADVICE = "advice"
    FAULT = "fault"


@dataclass(frozen=True)
class Check:
    name: str
    level: Level
    found: str
    fix: str = ""


@dataclass(frozen=True)
class Diagnosis:
    ok: bool
    """Whether it found no fault. There may be advice."""
    checks: list[Check]

    @property
    def has_bad_settings(self) -> bool:
        return any(check.name == "settings" and check.level is Level.FAULT for check in self.checks)

    @classmethod
    def of(cls, checks: Iterable[Check]) -> "Diagnosis":
        listed = list(checks)
        return cls(all(check.level is not Level.FAULT for check in listed), listed)


def ok(name: str, found: str) -> Check:
    return Check(name, Level.OK, found)


def advice(name: str, found: str, fix: str) -> Check:
    return Check(name, Level.ADVICE, found, fix)


def fault(name: str, found: str, fix: str) -> Check:
    return Check(name, Level.FAULT, found, fix)


def sentence(text: object) -> str:
    return f"{str(text).rstrip('.')}."
