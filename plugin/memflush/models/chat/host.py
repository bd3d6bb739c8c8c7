"""The gateway's own model, reached through the adapter, so that no second key is needed."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from memflush.models import faults
from memflush.models.chat import Completion, Request
from memflush.models.chat.json_reply import token_count
from memflush.models.chat.negotiation import Negotiator, RejectedError, Terms, response_format
from memflush.models.faults import Fault, ModelError

HostCall = Callable[[dict[str, Any], float], dict[str, Any]]
"""Runs the host's `api.runtime.llm.complete` with these parameters, within this many seconds."""

_NEEDS_SETUP = ("LLM_COMPLETION_NOT_AUTHORIZED", "AGENT_SELECTION_REQUIRED")


class HostError(Exception):
    def __init__(self, message: str, code: str | None = None) -> None:
        super().__init__(message)
        self.code = code


class HostChat:
    def __init__(self, model: str | None, call: HostCall) -> None:
        """`model` is the host's `provider/model`, or None for that of the agent."""
        self.name = f"host/{model}" if model else "host"
        self._model = model
        self._call = call
        self._negotiator = Negotiator(self.name)

    def complete(self, request: Request) -> Completion:
        return self._negotiator.call(partial(self._send, request), request.max_tokens)

    def _send(self, request: Request, terms: Terms) -> Completion:
        parameters: dict[str, Any] = {
            "systemPrompt": request.system,
            "messages": [{"role": "user", "content": request.prompt}],
            "maxTokens": terms.max_tokens,
            "agentId": request.agent,
            "purpose": f"memflush.{request.schema_name}",
        }
        if self._model:
            parameters["model"] = self._model
        if terms.with_schema:
            parameters["responseFormat"] = response_format(request)
        try:
            return self._read(self._call(parameters, request.timeout))
        except HostError as error:
            if error.code in _NEEDS_SETUP:
                advice = "run `memflush install` again to grant it"
                raise ModelError(Fault.MISCONFIGURED, f"{self.name}: {error}; {advice}") from None
            raise _rejection(str(error)) from None

    def _read(self, result: dict[str, Any]) -> Completion:
        stop = result.get("stopReason", "stop")
        if stop == "length":
            raise faults.cut_off(self.name)
        if stop != "stop":
            raise _rejection(result.get("errorMessage") or f"the call ended ({stop}); see the gateway's log")
        usage = result.get("usage")
        sent = token_count(usage, "inputTokens", "cacheReadTokens", "cacheWriteTokens")
        return Completion(result.get("text") or "", sent, token_count(usage, "outputTokens"))


def _rejection(message: str) -> RejectedError:
    """The host passes on a provider's error as text, with the status in front."""
    status = re.match(r"(?:HTTP )?([45]\d\d)\b[: ]*", message)
    return RejectedError(int(status[1]), message[status.end() :]) if status else RejectedError(None, message)
