"""Servers differ in the options that they take. Ask for the best, and give way where one objects."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from memflush.models import faults
from memflush.models.chat import Completion, Request
from memflush.models.chat.json_reply import UnfinishedError, without_thinking
from memflush.models.faults import Fault, ModelError
from memflush.tokens import estimate_tokens

_SMALLEST_CAP = 1_024
_ROOM_TO_THINK = 4
"""How many times the usual cap a model gets, once its thinking has used that up."""
_COMMON_WINDOWS = [1_024 << doublings for doublings in range(8)]
_NOT_ABOUT_OPTIONS = (401, 402, 403, 429)
_ABOUT_SCHEMA = re.compile(
    r"response_?format|output_config|json[_ ]schema|structured[_ ]output|grammar", re.I
)
_ABOUT_CAP = re.compile(r"max_(?:\w+_)?tokens|(?:in|for) the (?:completion|output)|output tokens", re.I)
_ABOUT_SIZE = re.compile(r"too (?:large|big|high)|exceed|maximum|at most|less than|<=", re.I)


class RejectedError(Exception):
    """A server's no, in its own words."""

    def __init__(self, status: int | None, complaint: str, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(complaint)
        self.status = status
        self.complaint = complaint
        self.headers = headers


class CutOffError(Exception):
    """The reply ran into its cap."""

    def __init__(self, reply: Completion) -> None:
        try:
            answered = estimate_tokens(without_thinking(reply.text))
        except UnfinishedError:
            answered = 0
        self.by_thinking = answered <= reply.output_tokens / 2


@dataclass(frozen=True)
class Terms:
    max_tokens: int = 0
    with_schema: bool = True
    """The prompt states the format too, so a request can do without."""
    cap_name: str = "max_tokens"
    """A server that wants the newer name says so. Ollama ignores that one without a word."""
    thinks: bool = False

    def eased_for(self, rejection: RejectedError) -> "Terms | None":
        """Terms that meet the complaint, if it is about these."""
        complaint = rejection.complaint
        if rejection.status in _NOT_ABOUT_OPTIONS:
            return None
        if _ABOUT_CAP.search(complaint) and _ABOUT_SIZE.search(complaint):
            # The room for the reply alone can overflow a small context, and no shorter range mends that.
            halved = self.max_tokens // 2
            return replace(self, max_tokens=halved) if halved >= _SMALLEST_CAP else None
        if self.cap_name == "max_tokens" and "max_completion_tokens" in complaint:
            return replace(self, cap_name="max_completion_tokens")
        if self.with_schema and _ABOUT_SCHEMA.search(complaint):
            return replace(self, with_schema=False)
        return None


class Negotiator:
    """Remembers the options that worked. Not the cap, which depends on the request."""

    def __init__(self, model: str) -> None:
        self._model = model
        self._agreed = Terms()

    def call(self, send: Callable[[Terms], Completion], max_tokens: int) -> Completion:
        roomy = max_tokens * _ROOM_TO_THINK
        terms = replace(self._agreed, max_tokens=roomy if self._agreed.thinks else max_tokens)
        while True:
            try:
                answer = send(terms)
            except RejectedError as no:
                if (eased := terms.eased_for(no)) is None:
                    raise faults.failure(self._model, no.status, no.complaint, no.headers) from None
                terms = eased
            except CutOffError as cut:
                if not cut.by_thinking:
                    raise faults.cut_off(self._model) from None
                if terms.thinks:
                    problem = "its thinking leaves no room to reply. Raise its maxTokens, or choose another."
                    raise ModelError(Fault.TOO_LARGE, f"{self._model}: {problem}") from None
                self._agreed = replace(self._agreed, thinks=True)  # now, since the time may run out
                terms = replace(terms, max_tokens=roomy, thinks=True)
            else:
                self._agreed = terms
                return answer


def ensure_read_whole(model: str, request: Request, tokens_read: int) -> None:
    """A local server may cut a prompt to its window, or to half of it. Only the usage gives that away."""
    fills_a_window = any(abs(tokens_read - window) <= 4 for window in _COMMON_WINDOWS)
    if fills_a_window:
        least = estimate_tokens(request.system + request.prompt)
    else:
        # Far fewer than any vocabulary makes, and without the instructions, which a cache may hold.
        least = min(estimate_tokens(request.prompt), len(request.prompt) // 4) * 3 // 5
    if _COMMON_WINDOWS[0] <= tokens_read < least:
        problem = f"the server read only {tokens_read:,} tokens of the request. Raise its context length."
        raise ModelError(Fault.TOO_LARGE, f"{model}: {problem}")


def strict(schema: dict[str, Any]) -> dict[str, Any]:
    """Limits are dropped and every property is required. The full schema is checked on our side."""
    reduced: dict[str, Any] = {key: schema[key] for key in ("type", "enum", "description") if key in schema}
    if "items" in schema:
        reduced["items"] = strict(schema["items"])
    if "properties" in schema:
        reduced["properties"] = {name: strict(part) for name, part in schema["properties"].items()}
        reduced |= {"required": list(schema["properties"]), "additionalProperties": False}
    return reduced


def response_format(request: Request) -> dict[str, Any]:
    """The request's schema in the form that Chat Completions takes."""
    described = {"name": request.schema_name, "strict": True, "schema": strict(request.schema)}
    return {"type": "json_schema", "json_schema": described}
