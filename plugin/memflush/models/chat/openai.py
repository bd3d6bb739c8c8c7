"""Chat Completions: OpenAI, and servers that speak its protocol, such as Ollama and llama.cpp."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import openai

from memflush.models import faults
from memflush.models.chat import Billing, Completion, Request
from memflush.models.chat.json_reply import json_or_none, token_count
from memflush.models.chat.negotiation import (
    CutOffError,
    Negotiator,
    RejectedError,
    Terms,
    ensure_read_whole,
    response_format,
)
from memflush.models.faults import Fault, ModelError, within

_FINISHED = ("stop", "eos", "eos_token")


class OpenAIChat:
    def __init__(self, model: str, environment: Mapping[str, str], billing: Billing) -> None:
        self.name = f"openai/{model}"
        self._model = model
        self._billing = billing
        self._base_url = environment.get("OPENAI_BASE_URL", "").strip() or None
        self._key = environment.get("OPENAI_API_KEY", "").strip()
        self._negotiator = Negotiator(self.name)

    def complete(self, request: Request) -> Completion:
        if not (self._key or self._base_url):
            raise ModelError(Fault.MISCONFIGURED, f"{self.name} needs OPENAI_API_KEY, or OPENAI_BASE_URL.")
        faults.check_access(self.name, self._base_url, self._key)
        # The SDK insists on a key, and a local server needs none. Retries are the flusher's job.
        with openai.OpenAI(
            api_key=self._key or "none", base_url=self._base_url, max_retries=0, timeout=request.timeout
        ) as client:
            send = partial(self._send, client, request)
            return within(request.timeout, self.name, lambda: self._negotiator.call(send, request.max_tokens))

    def _send(self, client: openai.OpenAI, request: Request, terms: Terms) -> Completion:
        options: dict[str, Any] = {terms.cap_name: terms.max_tokens}
        if terms.with_schema:
            options["response_format"] = response_format(request)
        try:
            # Raw, because the SDK does not validate: its objects would hold whatever a proxy sent.
            body = client.chat.completions.with_raw_response.create(
                model=self._model,
                messages=[
                    {"role": "system", "content": request.system},
                    {"role": "user", "content": request.prompt},
                ],
                **options,
            ).http_response.text
        except openai.APIStatusError as error:
            raise RejectedError(error.status_code, error.response.text, error.response.headers) from None
        except openai.APIError as error:
            raise faults.failure(self.name, None, f"{error} ({client.base_url.host})") from None
        return self._read(body, request)

    def _read(self, body: str, request: Request) -> Completion:
        match answer := json_or_none(body):
            case {"choices": [{"message": dict(message)} as choice, *_]}:
                finish = choice.get("finish_reason")
            case _:
                raise faults.failure(self.name, 200, body)
        text, usage = _text_of(message.get("content")), answer.get("usage")
        reply = Completion(text, token_count(usage, "prompt_tokens"), token_count(usage, "completion_tokens"))
        self._billing(request, reply)
        ensure_read_whole(self.name, request, reply.input_tokens + _cached(usage))
        if finish == "length":
            raise CutOffError(reply)
        if message.get("refusal") or finish == "content_filter":
            raise faults.unusable(
                self.name, f"refused: {faults.excerpt(str(message.get('refusal') or finish))}"
            )
        if finish not in _FINISHED or not text:
            raise faults.unusable(self.name, f"no answer (finish reason: {faults.excerpt(str(finish))})")
        return reply


def _cached(usage: object) -> int:
    """Some servers leave these out of `prompt_tokens`."""
    details = usage.get("prompt_tokens_details") if isinstance(usage, dict) else None
    return token_count(details, "cached_tokens") or token_count(usage, "cache_read_input_tokens")


def _text_of(content: object) -> str:
    match content:
        case str(text) | {"type": "text", "text": str(text)}:
            return text
        case list(parts):
            return "".join(map(_text_of, parts))
    return ""
