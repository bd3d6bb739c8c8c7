"""What memflush asks of a chat model."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol


@dataclass(frozen=True)
class Request:
    system: str
    prompt: str
    schema_name: str
    schema: dict[str, Any]
    max_tokens: int
    timeout: float
    agent: str = "main"


@dataclass(frozen=True)
class Completion:
    """A reply that the model finished. A refused or cut-off one is a `ModelError`."""

    text: str
    input_tokens: int = 0
    output_tokens: int = 0
    usd: float | None = None
    """Only the host knows prices."""


Billing = Callable[[Request, Completion], None]
"""Hears of every reply that is paid for, also of one that was cut off or refused. It must not wait."""


def unbilled(request: Request, reply: Completion) -> None:
    pass


class ChatModel(Protocol):
    name: str

    def complete(self, request: Request) -> Completion: ...
