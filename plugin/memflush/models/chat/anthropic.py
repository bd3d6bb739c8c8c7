"""Anthropic's Messages API."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import anthropic

from memflush.models import faults
from memflush.models.chat import Billing, Completion, Request
from memflush.models.chat.json_reply import json_or_none, token_count
from memflush.models.chat.negotiation import CutOffError, Negotiator, RejectedError, Terms, strict
from memflush.models.faults import Fault, ModelError, within

_INPUT = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")


class AnthropicChat:
    def __init__(self, model: str, environment: Mapping[str, str], billing: Billing) -> None:
        self.name = f"anthropic/{model}"
        self._model = model
        self._billing = billing
        self._base_url = environment.get("ANTHROPIC_BASE_URL", "").strip() or None
        self._key = environment.get("ANTHROPIC_API_KEY", "").strip()
        self._token = "" if self._key else environment.get("ANTHROPIC_AUTH_TOKEN", "").strip()
        self._negotiator = Negotiator(self.name)

    def complete(self, request: Request) -> Completion:
        if not (self._key or self._token):
            raise ModelError(Fault.MISCONFIGURED, f"{self.name} needs ANTHROPIC_API_KEY.")
        faults.check_access(self.name, self._base_url, self._key or self._token)
        # No retries here: the SDK would sleep for as long as any Retry-After asks.
        with anthropic.Anthropic(
            api_key=self._key or None,
            auth_token=self._token or None,
            base_url=self._base_url,
            max_retries=0,
            timeout=request.timeout,
        ) as client:
            send = partial(self._send, client, request)
            return within(request.timeout, self.name, lambda: self._negotiator.call(send, request.max_tokens))

    def _send(self, client: anthropic.Anthropic, request: Request, terms: Terms) -> Completion:
        options: dict[str, Any] = {}
        if terms.with_schema:
            options["output_config"] = {"format": {"type": "json_schema", "schema": strict(request.schema)}}
        try:
            # Raw, because the SDK does not validate: its objects would hold whatever a proxy sent.
            body = client.messages.with_raw_response.create(
                model=self._model,
                max_tokens=terms.max_tokens,
                system=request.system,
                messages=[{"role": "user", "content": request.prompt}],
                **options,
            ).http_response.text
        except anthropic.APIStatusError as error:
            raise RejectedError(error.status_code, error.response.text, error.response.headers) from None
        except anthropic.APIError as error:
            raise faults.failure(self.name, None, f"{error} ({client.base_url.host})") from None
        return self._read(body, request)

    def _read(self, body: str, request: Request) -> Completion:
        match answer := json_or_none(body):
            case {"content": list(blocks), "stop_reason": stop}:
                text = "".join(map(_text_of, blocks))
            case _:
                raise faults.failure(self.name, 200, body)
        usage = answer.get("usage")
        reply = Completion(text, token_count(usage, *_INPUT), token_count(usage, "output_tokens"))
        self._billing(request, reply)
        if stop == "max_tokens":
            raise CutOffError(reply)
        if stop == "model_context_window_exceeded":
            raise faults.cut_off(self.name)
        if stop != "end_turn" or not text:
            raise faults.unusable(self.name, f"no answer (stop reason: {faults.excerpt(str(stop))})")
        return reply


def _text_of(block: object) -> str:
    match block:
        case {"type": "text", "text": str(text)}:
            return text
    return ""
