"""The gateway's own model, reached through the adapter, so that no second key is needed."""

import re
from collections.abc import Callable
from typing import Any

from memflush.models import faults
from memflush.models.chat import Completion, Fault, ModelError, Request
from memflush.models.strict_schema import response_format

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

    def complete(self, request: Request) -> Completion:
        parameters: dict[str, Any] = {
            "systemPrompt": request.system,
            "messages": [{"role": "user", "content": request.prompt}],
            "maxTokens": request.max_tokens,
            "agentId": request.agent,
            "purpose": f"memflush.{request.schema_name}",
        }
        if self._model:
            parameters["model"] = self._model
        try:
            return self._ask(parameters | {"responseFormat": response_format(request)}, request.timeout)
        except ModelError as error:
            if not faults.refuses_format(str(error)):
                raise
        return self._ask(parameters, request.timeout)

    def _ask(self, parameters: dict[str, Any], timeout: float) -> Completion:
        try:
            result = self._call(parameters, timeout)
        except HostError as error:
            if error.code in _NEEDS_SETUP:
                advice = "run `memflush install` again to grant it"
                raise ModelError(Fault.MISCONFIGURED, f"{self.name}: {error}; {advice}") from None
            status = re.match(r"(?:HTTP )?([45]\d\d)\b", str(error))
            raise faults.failure(self.name, int(status[1]) if status else None, str(error)) from None
        stop = result.get("stopReason", "stop")
        if stop == "length":
            raise faults.cut_off(self.name)
        if stop != "stop":
            raise faults.failure(self.name, None, result.get("errorMessage") or f"the call ended with: {stop}")
        usage = result.get("usage") or {}
        sent = sum(usage.get(part) or 0 for part in ("inputTokens", "cacheReadTokens", "cacheWriteTokens"))
        return Completion(result.get("text") or "", sent, usage.get("outputTokens") or 0)
