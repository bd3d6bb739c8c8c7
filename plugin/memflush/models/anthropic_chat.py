"""Anthropic's Messages API."""

from collections.abc import Mapping
from typing import Any

import anthropic
from anthropic.types import Message

from memflush.models import faults
from memflush.models.chat import Completion, Fault, ModelError, Request
from memflush.models.deadline import within
from memflush.models.strict_schema import strict


class AnthropicChat:
    def __init__(self, model: str, environment: Mapping[str, str]) -> None:
        self.name = f"anthropic/{model}"
        self._model = model
        self._base_url = environment.get("ANTHROPIC_BASE_URL") or None
        self._key = environment.get("ANTHROPIC_API_KEY") or None
        self._token = environment.get("ANTHROPIC_AUTH_TOKEN") or None
        self._takes_schema = True

    def complete(self, request: Request) -> Completion:
        if not (self._key or self._token):
            raise ModelError(Fault.MISCONFIGURED, f"{self.name} needs ANTHROPIC_API_KEY.")
        # No retries here: the SDK would sleep for as long as any Retry-After asks.
        client = anthropic.Anthropic(
            api_key=self._key,
            auth_token=self._token,
            base_url=self._base_url,
            max_retries=0,
            timeout=request.timeout,
        )
        with client:
            return self._read(within(request.timeout, self.name, lambda: self._send(client, request)))

    def _send(self, client: anthropic.Anthropic, request: Request) -> object:
        options: dict[str, Any] = {}
        if self._takes_schema:
            options["output_config"] = {"format": {"type": "json_schema", "schema": strict(request.schema)}}
        try:
            return client.messages.create(
                model=self._model,
                max_tokens=request.max_tokens,
                system=request.system,
                messages=[{"role": "user", "content": request.prompt}],
                **options,
            )
        except anthropic.APIStatusError as error:
            if self._takes_schema and faults.refuses_format(error.message):
                self._takes_schema = False
                return self._send(client, request)
            raise faults.failure(self.name, error.status_code, error.message, error.response.headers) from None
        except anthropic.APIError as error:
            raise faults.failure(self.name, None, f"{error} ({client.base_url.host})") from None
        except ValueError:
            raise faults.unusable(self.name, "the server's answer is not JSON") from None

    def _read(self, response: object) -> Completion:
        if not isinstance(response, Message) or not isinstance(response.content, list):
            raise faults.unusable(self.name, f"the answer is no message: {faults.excerpt(str(response))}")
        if response.stop_reason in ("max_tokens", "model_context_window_exceeded"):
            raise faults.cut_off(self.name)
        if response.stop_reason != "end_turn":
            raise faults.unusable(self.name, f"stopped with no answer (stop reason: {response.stop_reason})")
        text = "".join(block.text for block in response.content if block.type == "text")
        usage = response.usage
        return Completion(text, *((usage.input_tokens or 0, usage.output_tokens or 0) if usage else (0, 0)))
