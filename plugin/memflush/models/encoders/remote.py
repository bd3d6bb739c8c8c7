"""An embedder behind OpenAI's protocol: a vendor, or a server of the user's own."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from memflush.config.settings import EmbeddingSettings
from memflush.config.variables import references
from memflush.models import faults
from memflush.models.encoders.embedder import Vectors, normalised
from memflush.models.encoders.vendors import VENDORS
from memflush.models.faults import Fault, ModelError, within
from memflush.redaction import redact
from memflush.text import fingerprint

if TYPE_CHECKING:
    import openai

_TIMEOUT_SECONDS = 30


class RemoteEmbedder:
    batch_size = 256

    def __init__(self, provider: str, settings: EmbeddingSettings, environment: Mapping[str, str]) -> None:
        self._vendor = vendor = VENDORS[provider]
        self._model = settings.model or vendor.model
        self._encoding_format = settings.encoding_format
        own_url = settings.base_url or (environment.get("OPENAI_BASE_URL") if provider == "openai" else None)
        self._url = own_url or vendor.url
        key = settings.api_key or vendor.key_in(environment)
        # The SDK insists on a key, and a server of one's own needs none.
        self._key = key if key and not references(key) else own_url and "none"
        # Two servers may give one name to different models.
        self.name = f"{provider}/{self._model}" + (f"@{fingerprint(own_url, size=4)}" if own_url else "")

    def reads(self, text: str) -> bool:
        return True

    def load(self) -> None:
        """Importing the SDK takes longer than a recall may."""
        _ = self._client

    def embed_query(self, text: str) -> Vectors:
        # Passages come from the index, which holds no secret. A query comes straight from the user.
        return self._embed([self._vendor.query_prefix + redact(text)], "query")

    def embed_passages(self, texts: Sequence[str]) -> Vectors:
        return self._embed([self._vendor.passage_prefix + text for text in texts], "document")

    @cached_property
    def _client(self) -> "openai.OpenAI":
        if not self._key:
            raise ModelError(Fault.MISCONFIGURED, f"{self.name} needs {self._vendor.key_variables[0]}")
        import openai

        return openai.OpenAI(api_key=self._key, base_url=self._url, max_retries=0, timeout=_TIMEOUT_SECONDS)

    def _embed(self, texts: Sequence[str], input_type: str) -> Vectors:
        options: dict[str, Any] = {"model": self._model}
        if self._vendor.takes_input_type:
            options["extra_body"] = {"input_type": input_type}
        if self._encoding_format:
            options["encoding_format"] = self._encoding_format
        return np.concatenate([self._call(call, options) for call in self._vendor.calls(texts)])

    def _call(self, texts: list[str], options: dict[str, Any]) -> Vectors:
        embeddings = self._client.embeddings
        import openai

        try:
            response = within(_TIMEOUT_SECONDS, self.name, lambda: embeddings.create(input=texts, **options))
            return _vectors_in(response.data, len(texts))
        except openai.APIStatusError as error:
            headers = error.response.headers
            raise faults.failure(self.name, error.status_code, error.message, headers) from None
        except openai.APIError as error:
            raise faults.failure(self.name, None, str(error)) from None
        except (ValueError, TypeError, AttributeError):  # the SDK does not validate what it returns
            raise faults.unusable(self.name, "the answer is not one vector for each text") from None


def _vectors_in(data: Sequence["openai.types.Embedding"], count: int) -> Vectors:
    if all(entry.index is not None for entry in data):  # Gemini leaves it out
        data = sorted(data, key=lambda entry: entry.index)
    rows = np.array([entry.embedding for entry in data], dtype=np.float32)
    if rows.ndim != 2 or len(rows) != count or not rows.size or not np.isfinite(rows).all():
        raise ValueError
    return normalised(rows)
