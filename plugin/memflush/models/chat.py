"""What memflush asks of a chat model, and the ways in which that fails."""

from dataclasses import dataclass
from enum import Enum
from typing import Any, Protocol

from memflush.errors import MemflushError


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


class Fault(Enum):
    UNAVAILABLE = "the model cannot be reached now"
    MISCONFIGURED = "a key or a name is wrong, so trying again at once is no use"
    TOO_LARGE = "the request or its reply does not fit"
    UNUSABLE = "the model answered, but refused or did not follow the format"


class ModelError(MemflushError):
    def __init__(self, fault: Fault, message: str, *, retry_after: float = 0) -> None:
        super().__init__(message)
        self.fault = fault
        self.retry_after = retry_after


class ChatModel(Protocol):
    name: str

    def complete(self, request: Request) -> Completion: ...
