"""Servers differ in the options that they take. Ask for the best, and give way where one objects."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from memflush.models import faults
from memflush.models.chat import Request

T = TypeVar("T")

_SMALLEST_CAP = 1_024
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


@dataclass(frozen=True)
class Terms:
    max_tokens: int = 0
    with_schema: bool = True
    """The prompt states the format too, so a request can do without."""
    cap_name: str = "max_completion_tokens"

    def eased_for(self, rejection: RejectedError) -> "Terms | None":
        """Terms that meet the complaint, if it is about these."""
        complaint = rejection.complaint
        if rejection.status in _NOT_ABOUT_OPTIONS:
            return None
        if _ABOUT_CAP.search(complaint) and _ABOUT_SIZE.search(complaint):
            # The room for the reply alone can overflow a small context, and no shorter range mends that.
            halved = self.max_tokens // 2
            return replace(self, max_tokens=halved) if halved >= _SMALLEST_CAP else None
        if self.cap_name != "max_tokens" and self.cap_name in complaint:
            return replace(self, cap_name="max_tokens")
        if self.with_schema and _ABOUT_SCHEMA.search(complaint):
            return replace(self, with_schema=False)
        return None


class Negotiator:
    """Remembers the options that worked. Not the cap, which depends on the request."""

    def __init__(self, model: str) -> None:
        self._model = model
        self._agreed = Terms()

    def call(self, send: Callable[[Terms], T], max_tokens: int) -> T:
        terms = replace(self._agreed, max_tokens=max_tokens)
        while True:
            try:
                answer = send(terms)
            except RejectedError as no:
                if (eased := terms.eased_for(no)) is None:
                    raise faults.failure(self._model, no.status, no.complaint, no.headers) from None
                terms = eased
            else:
                self._agreed = terms
                return answer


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
