"""Chat Completions: OpenAI, and servers that speak its protocol, such as Ollama and llama.cpp."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import openai

from memflush.models import faults
from memflush.models.chat import Completion, Request
from memflush.models.chat.json_reply import json_or_none, token_count
from memflush.models.chat.negotiation import Negotiator, RejectedError, Terms, response_format
from memflush.models.faults import Fault, ModelError, within
from memflush.tokens import estimate_tokens

_FINISHED = ("stop", "eos", "eos_token")
_COMMON_WINDOWS = (2_048, 4_096, 8_192, 16_384, 32_768)


class OpenAIChat:
    def __init__(self, model: str, environment: Mapping[str, str]) -> None:
        self.name = f"openai/{model}"
        self._model = model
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
            body = within(request.timeout, self.name, lambda: self._negotiator.call(send, request.max_tokens))
        completion = self._read(body)
        if _was_trimmed(request, completion.input_tokens):
            problem = f"the server read only {completion.input_tokens:,} tokens of the request"
            raise ModelError(Fault.TOO_LARGE, f"{self.name}: {problem}")
        return completion

    def _send(self, client: openai.OpenAI, request: Request, terms: Terms) -> str:
        options: dict[str, Any] = {terms.cap_name: terms.max_tokens}
        if terms.with_schema:
            options["response_format"] = response_format(request)
        try:
            # Raw, because the SDK does not validate: its objects would hold whatever a proxy sent.
            return client.chat.completions.with_raw_response.create(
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

    def _read(self, body: str) -> Completion:
        match answer := json_or_none(body):
            case {"choices": [{"message": dict(message)} as choice, *_]}:
                finish = choice.get("finish_reason")
            case _:
                raise faults.failure(self.name, 200, body)
        if finish == "length":
            raise faults.cut_off(self.name)
        if message.get("refusal") or finish == "content_filter":
            raise faults.unusable(
                self.name, f"refused: {faults.excerpt(str(message.get('refusal') or finish))}"
            )
        text = _text_of(message.get("content"))
        if finish not in _FINISHED or not text:
            raise faults.unusable(self.name, f"no answer (finish reason: {faults.excerpt(str(finish))})")
        usage = answer.get("usage")
        return Completion(text, token_count(usage, "prompt_tokens"), token_count(usage, "completion_tokens"))


def _text_of(content: object) -> str:
    match content:
        case str(text) | {"type": "text", "text": str(text)}:
            return text
        case list(parts):
            return "".join(map(_text_of, parts))
    return ""


def _was_trimmed(request: Request, tokens_read: int) -> bool:
    """A local server may cut a prompt to its window without a word. Only the usage gives that away."""
    fills_a_window = any(abs(tokens_read - window) <= 4 for window in _COMMON_WINDOWS)
    return fills_a_window and estimate_tokens(request.system + request.prompt) > tokens_read
