"""Chat Completions: OpenAI, and servers that speak its protocol, such as Ollama and llama.cpp."""

from collections.abc import Mapping
from typing import Any

import openai
from openai.types.chat import ChatCompletion

from memflush.models import faults
from memflush.models.chat import Completion, Fault, ModelError, Request
from memflush.models.deadline import within
from memflush.models.strict_schema import response_format


class OpenAIChat:
    def __init__(self, model: str, environment: Mapping[str, str]) -> None:
        self.name = f"openai/{model}"
        self._model = model
        self._base_url = environment.get("OPENAI_BASE_URL") or None
        self._key = environment.get("OPENAI_API_KEY")
        # What this server has turned out not to take.
        self._takes_schema = True
        self._cap_name = "max_completion_tokens"

    def complete(self, request: Request) -> Completion:
        if not (self._key or self._base_url):
            raise ModelError(Fault.MISCONFIGURED, f"{self.name} needs OPENAI_API_KEY, or OPENAI_BASE_URL.")
        # The SDK insists on a key, and a local server needs none. Retries are the flusher's job.
        client = openai.OpenAI(
            api_key=self._key or "none", base_url=self._base_url, max_retries=0, timeout=request.timeout
        )
        with client:
            return self._read(within(request.timeout, self.name, lambda: self._send(client, request)))

    def _send(self, client: openai.OpenAI, request: Request) -> object:
        options: dict[str, Any] = {self._cap_name: request.max_tokens}
        if self._takes_schema:
            options["response_format"] = response_format(request)
        try:
            return client.chat.completions.create(
                model=self._model,
                messages=[
                    {"role": "system", "content": request.system},
                    {"role": "user", "content": request.prompt},
                ],
                **options,
            )
        except openai.APIStatusError as error:
            if self._adapt_to(error.message):
                return self._send(client, request)
            raise faults.failure(self.name, error.status_code, error.message, error.response.headers) from None
        except openai.APIError as error:
            raise faults.failure(self.name, None, f"{error} ({client.base_url.host})") from None
        except ValueError:
            raise faults.unusable(self.name, "the server's answer is not JSON") from None

    def _adapt_to(self, complaint: str) -> bool:
        """Drop an option that the server rejects. The prompt states the format too."""
        if self._takes_schema and faults.refuses_format(complaint):
            self._takes_schema = False
        elif self._cap_name == "max_completion_tokens" and self._cap_name in complaint:
            self._cap_name = "max_tokens"
        else:
            return False
        return True

    def _read(self, response: object) -> Completion:
        # The SDK does not validate: a proxy's page with status 200 arrives as a string, or with fields missing.
        if not isinstance(response, ChatCompletion) or not response.choices or not response.choices[0].message:
            raise faults.unusable(self.name, f"the answer is no completion: {faults.excerpt(str(response))}")
        choice = response.choices[0]
        if choice.finish_reason == "length":
            raise faults.cut_off(self.name)
        if choice.message.refusal or choice.finish_reason == "content_filter":
            raise faults.unusable(self.name, f"refused: {faults.excerpt(choice.message.refusal or 'filtered')}")
        if choice.finish_reason != "stop" or not isinstance(choice.message.content, str):
            raise faults.unusable(self.name, f"stopped with no text (finish reason: {choice.finish_reason})")
        usage = response.usage
        tokens = (usage.prompt_tokens or 0, usage.completion_tokens or 0) if usage else (0, 0)
        return Completion(choice.message.content, *tokens)
