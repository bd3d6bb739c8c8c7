"""The gateway's own model, reached through the adapter, so that no second key is needed.

The host has two kinds of call. A direct one takes a schema and says how the reply ended, but gives no
cause for a failure. An isolated one gives the cause, and alone reaches a CLI or a harness.
"""

import json
import logging
import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from memflush.models import faults
from memflush.models.chat import Billing, Completion, Request
from memflush.models.chat.json_reply import token_count
from memflush.models.chat.negotiation import (
    CutOffError,
    Negotiator,
    RejectedError,
    Terms,
    ensure_read_whole,
    response_format,
)
from memflush.models.faults import Fault, ModelError

HostCall = Callable[[dict[str, Any], float], dict[str, Any]]
"""Runs the host's `api.runtime.llm.complete` with these parameters, within this many seconds."""

TIMEOUT = "LLM_COMPLETION_TIMEOUT"

_GRANT = "Run `memflush install` again to grant it, and see plugins.entries.memflush.llm."
_REMEDIES = {
    "LLM_COMPLETION_NOT_AUTHORIZED": _GRANT,
    "AGENT_SELECTION_REQUIRED": _GRANT,
    "LLM_ISOLATED_UNSUPPORTED": "Set compaction.memoryFlush.model to a model of another runtime.",
}
_NOT_SET_UP = re.compile(r"preparation failed|No model configured|\bENOENT\b")
_STATUS = re.compile(r"(?:HTTP |API Error: )?([45]\d\d)\b[: ]*")
_WHOLE_ENDING = re.compile(r"(?:[}\]]|\A\W*NO_FLUSH)[\s`*.]*\Z")

log = logging.getLogger(__name__)


class HostError(Exception):
    def __init__(self, message: str, code: str | None = None, cause: Mapping[str, Any] | None = None) -> None:
        """`cause` is the provider's or the CLI's own `message`, `status`, `code` and `retryAfterMs`."""
        self.code = code
        self.cause = cause or {}
        super().__init__(self.cause.get("message") or message)


class HostChat:
    def __init__(
        self, model: str | None, call: HostCall, fallbacks: Mapping[str, Sequence[str]], billing: Billing
    ) -> None:
        """`model` is the host's `provider/model`. None means the agent's own, and then its `fallbacks`."""
        self.name = _name_of(model)
        self._model = model
        self._call = call
        self._billing = billing
        self._fallbacks = {} if model else fallbacks
        self._routes: dict[tuple[str, str | None], _Route] = {}

    def complete(self, request: Request) -> Completion:
        failures: list[ModelError] = []
        for model in (self._model, *self._fallbacks.get(request.agent, ())):
            route = self._routes.setdefault((request.agent, model), _Route(model, self._call, self._billing))
            try:
                completion = route.complete(request)
            except ModelError as error:
                if error.fault not in (Fault.UNAVAILABLE, Fault.MISCONFIGURED):
                    raise
                failures.append(error)
            else:
                if failures:
                    log.warning("the fallback %s answered in place of %s", model, failures[0])
                return completion
        raise failures[0]


class _Route:
    """The calls to one model."""

    def __init__(self, model: str | None, call: HostCall, billing: Billing) -> None:
        self._name = _name_of(model)
        self._model = model
        self._call = call
        self._billing = billing
        self._negotiator = Negotiator(self._name)

    def complete(self, request: Request) -> Completion:
        completion = self._negotiator.call(partial(self._send, request), request.max_tokens)
        ensure_read_whole(self._name, request, completion.input_tokens)
        return completion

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
        if terms.thinks:  # not from the start, since on some models any level turns thinking on
            parameters["reasoning"] = "low"
        try:
            return self._direct(parameters, request) or self._isolated(parameters, request)
        except HostError as error:
            raise self._refusal(error) from None

    def _direct(self, parameters: dict[str, Any], request: Request) -> Completion | None:
        """None if it fails. A refused schema looks like an outage here, so it is offered every time."""
        for options in ({"responseFormat": response_format(request)}, {}):
            try:
                result = self._ask(parameters | options, request)
            except HostError as error:
                if error.code == TIMEOUT:
                    raise
                return None
            completion = _completion(result)
            match result.get("stopReason", "stop"):
                case "stop":
                    return completion
                case "length":
                    raise CutOffError(completion)
                case "aborted":
                    raise HostError(f"the model gave no answer in {request.timeout:g} s", TIMEOUT)
        return None

    def _isolated(self, parameters: dict[str, Any], request: Request) -> Completion:
        execution = {"mode": "isolated-agent-runtime", "timeoutMs": max(round(request.timeout * 1000), 1)}
        try:
            result = self._ask(parameters | {"execution": execution}, request)
        except HostError as error:
            if error.code == "LLM_ISOLATED_INPUT_REJECTED" and "reasoning" in parameters:
                return self._isolated({k: v for k, v in parameters.items() if k != "reasoning"}, request)
            if "returned empty output" in str(error):
                self._billing(request, Completion(""))
                raise CutOffError(Completion("")) from None
            raise
        completion = _completion(result)
        is_capped = result.get("execution", {}).get("owner", {}).get("kind") != "cli"
        if _may_be_cut(completion, parameters["maxTokens"] if is_capped else None):
            raise CutOffError(completion)
        return completion

    def _ask(self, parameters: dict[str, Any], request: Request) -> dict[str, Any]:
        result = self._call(parameters, request.timeout)
        reply = _completion(result)
        if reply.text or reply.input_tokens or result.get("stopReason") not in ("error", "aborted"):
            self._billing(request, reply)
        return result

    def _refusal(self, error: HostError) -> Exception:
        said = str(error)
        if remedy := _REMEDIES.get(error.code or ""):
            return faults.needs_a_person(self._name, faults.excerpt(said), remedy)
        if _NOT_SET_UP.search(said):
            return faults.needs_a_person(self._name, faults.excerpt(said), "See `openclaw models status`.")
        status = error.cause.get("status")
        if stated := _STATUS.match(said):
            status, said = int(stated[1]), said[stated.end() :]
        complaint = json.dumps({"message": said, "code": error.cause.get("code")})
        return RejectedError(
            status, complaint, {"retry-after": str(error.cause.get("retryAfterMs", 0) / 1000)}
        )


def _name_of(model: str | None) -> str:
    return f"host/{model}" if model else "host"


def _completion(result: dict[str, Any]) -> Completion:
    usage = result.get("usage")
    sent = token_count(usage, "inputTokens", "cacheReadTokens", "cacheWriteTokens")
    usd = usage.get("costUsd") if isinstance(usage, dict) else None
    return Completion(result.get("text") or "", sent, token_count(usage, "outputTokens"), usd)


def _may_be_cut(reply: Completion, cap: int | None) -> bool:
    """An isolated call returns a cut-off reply as a success. A false alarm costs one more call."""
    if not (spent := reply.output_tokens):
        return not _WHOLE_ENDING.search(reply.text)
    # The host lowers our cap to the model's own, which it does not name. Such limits are round numbers.
    return (cap is not None and spent >= cap) or spent % 512 == 0 or spent % 500 == 0
